#!/bin/sh
# Runs the tests of judges, chat agents, simulated users and an observed agent against a real model server: Ollama on
# loopback, serving SmolLM2-135M-Instruct with a context of 2,048 tokens. Needs micromamba, curl and go.
# Both stay in .cache/real-model, and it installs the recipes' frameworks. Arguments go to `go test`.
set -eu
cd "$(dirname "$0")/.."

cache=$PWD/.cache/real-model
ollama=$cache/env/bin/ollama
model=smollm2-judge
export OLLAMA_HOST="127.0.0.1:${PORT:-11535}" OLLAMA_MODELS="$cache/models" OLLAMA_NO_CLOUD=1

if [ ! -x "$ollama" ]; then
	micromamba create --yes --quiet --prefix "$cache/env" --channel conda-forge 'ollama=*=cpu*' huggingface_hub
fi
if [ ! -f "$cache/weights/model.safetensors" ]; then
	"$cache/env/bin/hf" download HuggingFaceTB/SmolLM2-135M-Instruct --local-dir "$cache/weights" \
		config.json generation_config.json special_tokens_map.json tokenizer.json tokenizer_config.json model.safetensors
fi
scripts/install-recipes.sh

answers() { curl --silent --max-time 2 --output /dev/null "http://$OLLAMA_HOST/api/version"; }
if answers; then
	echo "something already answers at $OLLAMA_HOST; set PORT to a free port" >&2
	exit 1
fi
HOME=$cache "$ollama" serve >"$cache/ollama.log" 2>&1 &
server=$!
trap 'kill "$server" 2>/dev/null' EXIT
trap 'exit 130' INT TERM
until answers; do
	kill -0 "$server" 2>/dev/null || { cat "$cache/ollama.log" >&2; exit 1; }
	sleep 0.5
done

# Ollama converts the weights itself. One thread is enough, and leaves the machine usable.
cat >"$cache/Modelfile" <<MODELFILE
FROM ./weights
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_ctx 2048
PARAMETER num_thread ${THREADS:-1}
MODELFILE
HOME=$cache "$ollama" create "$model" --file "$cache/Modelfile" >"$cache/create.log" 2>&1 || { cat "$cache/create.log" >&2; exit 1; }

OCENA_REAL_MODEL_URL="http://$OLLAMA_HOST/v1" OCENA_REAL_MODEL=$model \
	go test -count=1 -v -timeout 30m -p 1 -run RealModel ./internal/parts/judge ./internal/parts/agent ./scripts/frameworks "$@"
