#!/bin/sh
# Lints all Python, JavaScript and TypeScript in the repository, and strictly
# type-checks all but tests. The tools are installed under .cache/.
# With --fix it first formats, and mends what the linters can.
set -eu
cd "$(dirname "$0")/.."
tools=$PWD/.cache/lint

scripts/install-recipes.sh # the recipes are checked against their frameworks' types
mkdir -p "$tools"
.cache/uv/bin/uv pip install --quiet --python python3 --target "$tools/python" --requirement scripts/lint/requirements.txt
cp scripts/lint/package.json "$tools"
npm install --silent --no-package-lock --no-audit --no-fund --ignore-scripts --prefix "$tools"

files() { git ls-files --cached --others --exclude-standard -- "$@"; }
sources() { files "$@" | grep -Ev '(^|/)(testdata/|tests/|test_)|[._]test\.'; }
status=0
check() { "$@" || status=1; }

ruff_check=check ruff_format="format --diff" biome_check=check
if [ "${1:-}" = --fix ]; then
	ruff_check="check --fix" ruff_format=format biome_check="check --write"
fi

for job in "$ruff_check" "$ruff_format"; do
	# shellcheck disable=SC2046,SC2086 # no path here has a space
	check "$tools/python/bin/ruff" $job --quiet --no-cache --config scripts/lint/ruff.toml $(files '*.py')
done
# shellcheck disable=SC2046
check env PYTHONPATH="$tools/python" python3 -m mypy --strict --explicit-package-bases --no-error-summary \
	--cache-dir "$tools/mypy" --python-executable examples/recipes/.venv/bin/python $(sources '*.py')

# shellcheck disable=SC2046,SC2086
check "$tools/node_modules/.bin/biome" $biome_check --colors off --error-on-warnings --config-path scripts/lint/biome.json $(files '*.js' '*.mjs' '*.cjs' '*.ts')
# shellcheck disable=SC2046
check "$tools/node_modules/.bin/tsc" --noEmit --strict --allowJs --checkJs --skipLibCheck --target es2023 --module nodenext \
	--types node --typeRoots "$tools/node_modules/@types" $(sources '*.js' '*.mjs' '*.cjs' '*.ts')
exit $status
