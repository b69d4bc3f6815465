#!/bin/sh
# Times every command and page on inputs of three sizes, and prints a Markdown table.
#
#   bench/sweep.sh               every input
#   bench/sweep.sh -all turns    one input, with a line for each command; -h lists them
set -eu

cd "$(dirname "$0")/.."
CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o .cache/bench/ocena ./cmd/ocena
exec go run ./bench -ocena "$PWD/.cache/bench/ocena" -sweep "$@"
