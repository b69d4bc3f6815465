#!/usr/bin/env bash
# Builds every target and the .deb into dist/, and publishes nothing. Then tries
# the .deb, and `go install` in a fresh clone, on a suite outside the checkout.
# It needs Linux, goreleaser and dpkg-deb. A tagged commit is built as that version.
set -euo pipefail
cd "$(dirname "$0")/.."
repository=$PWD
commit=$(git rev-parse HEAD)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() { echo "release: $1" >&2; exit 1; }

flags=(--clean --parallelism 1 --timeout 2h)
git describe --tags --exact-match >/dev/null 2>&1 || flags+=(--snapshot)
goreleaser release "${flags[@]}"
for target in {linux,darwin,windows}_{amd64,arm64}; do
  compgen -G "dist/ocena_*_$target.[tz]*" >/dev/null || fail "there is no archive for $target"
  [[ $(go version -m dist/ocena_"$target"*/ocena*) == *CGO_ENABLED=0* ]] || fail "$target is not static"
done

# try BINARY requires the commit in its version, a pass and a failure.
try() (
  ocena() { env -i PATH="$PATH" "$binary" "$@"; }
  binary=$1
  cd "$(mktemp -d "$scratch/project.XXXXXX")"
  [[ $(ocena --version) == *"$commit"* ]] || fail "$binary does not name commit $commit"
  printf '#!/bin/sh\necho %s\n' "'{\"output\": \"Hello there\"}'" >agent
  chmod +x agent
  ocena init --command ./agent >/dev/null
  echo '{"id": "greets", "input": "Hi", "must_include": ["hello"]}' >evals/cases.jsonl
  ocena run
  echo '{"id": "refunds", "input": "Refund me", "must_include": ["refunded"]}' >>evals/cases.jsonl
  code=0
  ocena run >/dev/null || code=$?
  ((code == 1)) || fail "a failing case gave exit code $code"
)

echo "== the .deb"
dpkg-deb --extract dist/ocena_*_linux_"$(go env GOHOSTARCH)".deb "$scratch/deb"
for file in bash-completion/completions/ocena zsh/vendor-completions/_ocena fish/vendor_completions.d/ocena.fish man/man1/ocena{,-run}.1.gz; do
  [ -s "$scratch/deb/usr/share/$file" ] || fail "the .deb lacks $file"
done
try "$scratch/deb/usr/bin/ocena"

echo "== go install in a clone"
git clone --quiet "file://$repository" "$scratch/clone"
git -C "$scratch/clone" checkout --quiet "$commit"
(cd "$scratch/clone" && GOFLAGS=-buildvcs=auto GOBIN="$scratch/bin" go install ./cmd/ocena)
try "$scratch/bin/ocena"

echo "== the generated CI jobs, building this commit"
OCENA_TEST_SOURCE="file://$scratch/clone" go test -count=1 -run 'TestGitHub|TestGitLab' ./internal/tools/install

echo "dist/ holds the release of $commit"
