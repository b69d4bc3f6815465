#!/usr/bin/env bash
# Builds archives, .deb files, wheels and npm packages into dist/, checks them, and publishes nothing.
# Then it installs this machine's, and from a fresh clone, and tries each on a suite outside the checkout.
# It needs Linux, goreleaser, dpkg-deb, Python and Node.js. A tagged commit is built as that version.
#
#   scripts/release.sh                  every platform
#   scripts/release.sh darwin_arm64     those named, and this machine's
set -euo pipefail
cd "$(dirname "$0")/.."
repository=$PWD
commit=$(git rev-parse HEAD)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() { echo "release: $1" >&2; exit 1; }

known=$(sed -n 's/^ *targets: \[\(.*\)\]/\1/p' .goreleaser.yaml | tr -d ,)
for target in "$@"; do
  [[ " $known " == *" $target "* ]] || fail "there is no platform $target; there are: $known"
done
# shellcheck disable=SC2086 # known is a list of words
mapfile -t targets < <(printf '%s\n' "linux_$(go env GOHOSTARCH)" ${*:-$known} | sort -u)
# goreleaser has no flag that selects targets.
sed "s/targets: \[.*/targets: [$(IFS=,; echo "${targets[*]}")]/" .goreleaser.yaml >"$scratch/goreleaser.yaml"

OCENA_VERSION=$(python3 packages/version.py)
export OCENA_VERSION
flags=(--config "$scratch/goreleaser.yaml" --clean --parallelism 1 --timeout 2h)
[[ $OCENA_VERSION != *-dev.* ]] || flags+=(--snapshot)
goreleaser release "${flags[@]}"
binaries=()
for target in "${targets[@]}"; do
  compgen -G "dist/ocena_*_$target.[tz]*" >/dev/null || fail "there is no archive for $target"
  binaries+=("$target=$(echo dist/ocena_"$target"*/ocena*)")
done

echo "== wheels and npm packages"
python3 -m venv .cache/release
python=.cache/release/bin/python
$python -m pip install --quiet --disable-pip-version-check -r packages/requirements.txt -r packages/validators.txt
$python packages/build.py dist "${binaries[@]}"
$python packages/check.py dist "${binaries[@]}"
(cd dist && sha256sum -- *.whl *.tgz >>checksums.txt && sha256sum --check --quiet --strict checksums.txt)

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

echo "== pip, uv and npm, from the files and from the clone"
OCENA_TEST_DIST=$PWD/dist OCENA_TEST_SOURCE="file://$scratch/clone" scripts/test-packages.sh

echo "== the generated CI jobs, with each of these and building this commit"
OCENA_TEST_DIST=$PWD/dist OCENA_TEST_SOURCE="file://$scratch/clone" go test -count=1 -timeout 30m ./internal/tools/install

echo "dist/ holds the release of $commit"
