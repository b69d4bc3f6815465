#!/bin/sh
# Measures ocena beside promptfoo and Pydantic Evals, and prints a Markdown table.
#
#   bench/run.sh              every row
#   bench/run.sh one judged   only those; -h lists them
#   bench/run.sh -alone bulk  without the other tools
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
cache=$root/.cache/bench
mkdir -p "$cache"
cd "$root"
CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o "$cache/ocena" ./cmd/ocena
go build -o "$cache/bench" ./bench

PATH=$cache/node/bin:$PATH
case " $* " in
*" -alone "* | *" -h "*) ;;
*)
	if ! node -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a * 100 + b < 2222 ? 1 : 0)' 2>/dev/null; then
		command -v micromamba >/dev/null || { echo "promptfoo needs Node 22.22 or later: install that, or micromamba" >&2; exit 2; }
		micromamba create -q -y -p "$cache/node" -c conda-forge 'nodejs>=22.22,<23' >&2
		hash -r
	fi
	[ -x "$cache/promptfoo/node_modules/.bin/promptfoo" ] ||
		npm install --prefix "$cache/promptfoo" --no-audit --no-fund promptfoo@0.126.0 >&2
	scripts/install-recipes.sh >&2
	;;
esac

# promptfoo reports usage even with telemetry off, so it gets no network but loopback.
exec unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' bench \
	"$cache/bench" -ocena "$cache/ocena" -promptfoo "$cache/promptfoo/node_modules/.bin/promptfoo" "$@"
