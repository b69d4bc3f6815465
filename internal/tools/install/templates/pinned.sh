[[- if .Pin]]
[[- if ne .Pin.Folder "."]]
cd [[quote (print "./" .Pin.Folder)]]
[[- end]]
[[- range .Pin.Install]]
[[.]]
[[- end]]
[[- if ne .Pin.Folder "."]]
cd "$OLDPWD"
[[- end]]
[[- else]]
mkdir -p "$OCENA_WORK/bin"
curl --fail --silent --show-error --location --retry 3 --output "$OCENA_WORK/ocena.tar.gz" [[quote .Archive]]
echo "[[.SHA256]]  $OCENA_WORK/ocena.tar.gz" | sha256sum -c
tar -xzf "$OCENA_WORK/ocena.tar.gz" -C "$OCENA_WORK/bin" ocena
[[- end]]
