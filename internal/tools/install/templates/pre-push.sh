#!/bin/sh
[[- with .Path]]
[[.]]
[[- end]]
if ! command -v ocena >/dev/null; then
  echo "pre-push: ocena is not on PATH, so the push is blocked; install it, or use git push --no-verify" >&2
  exit 1
fi
exec [[sh .Command]] "$@"
