#!/usr/bin/env bash
# Runs every test, with any flags given (such as -race), and says what was skipped.
set -uo pipefail
cd "$(dirname "$0")/.."

# No test may reach a real model, agent, database or webhook.
for name in $(compgen -e | grep -E '^(ANTHROPIC_|OPENAI_|AWS_|AZURE_|GOOGLE_|CLOUD_ML_|AGENT_|LANGFUSE_|LF_|OCENA_(DB|WEBHOOK|TOKEN)$)'); do unset "$name"; done

OCENA_TEST_SKIPS=$(mktemp)
export OCENA_TEST_SKIPS
trap 'rm -f "$OCENA_TEST_SKIPS"' EXIT
# The race detector otherwise holds up every process that a test starts for a second.
GORACE=atexit_sleep_ms=0 go test -timeout 30m "$@" ./...
status=$?
sort "$OCENA_TEST_SKIPS" | uniq -c | sed -E 's/^ *([0-9]+) /skipped \1: /'
exit $status
