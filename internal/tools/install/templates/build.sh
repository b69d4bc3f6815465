GOTOOLCHAIN=auto GOWORK=off go build -C "$OCENA_WORK/source" -buildvcs=true -o "$OCENA_WORK/bin/ocena" ./cmd/ocena
