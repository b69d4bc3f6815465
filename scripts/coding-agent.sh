#!/bin/sh
# Runs mini-swe-agent on examples/coder, confined and observed, against a scripted
# model. It is installed in .cache/coding-agent.
set -eu
cd "$(dirname "$0")/.."
venv=$PWD/.cache/coding-agent
uv=$PWD/.cache/uv/bin/uv

if [ ! -x "$uv" ]; then
	python3 -m pip install --quiet --disable-pip-version-check --target .cache/uv uv==0.14.0
fi
[ -d "$venv" ] || "$uv" venv --quiet --no-python-downloads --python python3 "$venv"
"$uv" pip install --quiet --python "$venv" mini-swe-agent==2.4.6 litellm==1.115.1

OCENA_TEST_MINI=$venv/bin go test -count=1 -v -run TestMini ./examples/coder
