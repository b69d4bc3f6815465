source=[[index .Origin 0]]
git clone --quiet -- "${OCENA_SOURCE:-$source}" "$OCENA_WORK/source"
git -C "$OCENA_WORK/source" checkout --quiet [[index .Origin 1]] --
commit=$(git -C "$OCENA_WORK/source" rev-parse HEAD)
