#!/bin/sh
# Installs the frameworks that examples/recipes is tested with, where a user's
# would be: in its .venv and node_modules, which git ignores. The benchmark's
# Pydantic Evals goes there too, and so do the libraries that packages/ is type-checked against.
set -eu
cd "$(dirname "$0")/.."
uv=$PWD/.cache/uv/bin/uv

if [ ! -x "$uv" ]; then
	python3 -m pip install --quiet --disable-pip-version-check --target .cache/uv uv==0.14.0
fi
cd examples/recipes
[ -d .venv ] || "$uv" venv --quiet --no-python-downloads --python python3 .venv
"$uv" pip install --quiet --python .venv --requirement requirements.txt --requirement ../../bench/requirements.txt \
	--requirement ../../packages/requirements.txt
npm install --silent --no-package-lock --no-audit --no-fund --ignore-scripts
