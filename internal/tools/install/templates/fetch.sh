[[- if .Source]]
source=[[quote .Source]]
git clone --quiet -- "${OCENA_SOURCE:-$source}" "$OCENA_WORK/source"
[[- else]]
if [ -z "${OCENA_SOURCE:-}" ]; then
  echo "ocena is built from its source: set the CI variable or secret OCENA_SOURCE to a git URL of ocena's repository" >&2
  exit 2
fi
git clone --quiet -- "$OCENA_SOURCE" "$OCENA_WORK/source"
[[- end]]
git -C "$OCENA_WORK/source" checkout --quiet [[quote .Revision]] --
commit=$(git -C "$OCENA_WORK/source" rev-parse HEAD)
