#!/bin/sh
# Makes docs/images/trend.png: gives a copy of examples/refunds a short history,
# runs its suite at every commit, and takes a picture of the trend.
# Needs go, git and chromium. With a folder as its argument it only makes the
# history, there, for looking at the pages with `ocena -C FOLDER serve`.
set -eu
cd "$(dirname "$0")/.."
root=$PWD
work=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; rm -rf "$work"' EXIT
unset OCENA_DB OCENA_TOKEN

project=${1:-$work/refunds}
go build -o "$work/ocena" ./cmd/ocena
mkdir "$project"
git -C examples/refunds archive HEAD | tar -x -C "$project"
sed 's/^module .*/module refunds/' go.mod >"$project/go.mod"
cp go.sum "$project"
cd "$project"
git init -q

# edit FILE SED-EXPRESSION
edit() { sed "$2" "$1" >"$work/edited" && cat "$work/edited" >"$1"; }

# commit MESSAGE: commits, and runs the suite. A gate that fails is part of the story.
commit() {
	git add -A
	git -c user.name=ocena -c user.email=ocena@example.invalid commit -q --allow-empty -m "$1"
	"$work/ocena" run --checks-only >"$work/log" 2>&1 || [ $? -eq 1 ] || { cat "$work/log" >&2 && exit 1; }
}

commit "Start"
commit "Nothing that the agent reads"
edit policy.yaml 's/^window_days: 30/window_days: 14/'
commit "Shorten the return window"
commit "Nothing that the agent reads"
edit policy.yaml 's/^window_days: 14/window_days: 30/'
commit "Restore the return window"
echo '{"id": "shipping-label", "input": "Who pays the postage?", "must_include": ["free", "label"]}' >>evals/cases.jsonl
commit "Add a case"
edit policy.yaml 's/^restocking_percent: 10/restocking_percent: 15/'
commit "Raise the restocking fee"
commit "Nothing that the agent reads"
edit policy.yaml 's/^restocking_percent: 15/restocking_percent: 10/'
commit "Restore the restocking fee"
edit evals/ocena.yaml 's/model: rules$/model: rules-2/'
commit "Name a new model"
commit "Nothing that the agent reads"
edit policy.yaml 's/^approval_limit: 200/approval_limit: 500/; s/Return shipping is free\./Return shipping is free below your approval_limit./'
commit "Raise the approval limit"
[ $# -eq 0 ] || exit 0

"$work/ocena" serve --addr 127.0.0.1:0 >"$work/address" &
server=$!
until url=$(grep -o 'http://[^ ]*' "$work/address"); do
	kill -0 "$server"
	sleep 0.1
done
# Chromium does not start as root with its sandbox.
[ "$(id -u)" -ne 0 ] || set -- --no-sandbox
mkdir -p "$root/docs/images"
"${CHROMIUM:-chromium}" --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
	--disable-component-update --disable-sync --user-data-dir="$work/browser" "$@" \
	--hide-scrollbars --window-size=1100,1100 --screenshot="$root/docs/images/trend.png" "$url" 2>"$work/log"
echo "wrote docs/images/trend.png"
