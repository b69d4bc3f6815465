package agent

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"ocena"
	"ocena/internal/base/config"
	"ocena/internal/parts/llm/provider"
	"ocena/internal/testenv/fakellm"
)

const (
	english = "The parcel left our warehouse on Monday and should arrive soon. "
	thai    = "พัสดุออกจากคลังสินค้าของเราเมื่อวันจันทร์"
)

func saysFine(fakellm.Request) fakellm.Reply { return fakellm.Reply{Text: "Fine."} }

func TestCutPrompts(t *testing.T) {
	// No count is a round one, so only Ollama's own word tells.
	testCutPrompts(t, config.Model{Provider: "openai", Model: "small", BaseURL: fakellm.Ollama(t, "small", 2100, saysFine)})
}

// scripts/real-model.sh starts the server, with a context of 2,048 tokens.
func TestRealModelCutPrompts(t *testing.T) {
	address := os.Getenv("OCENA_REAL_MODEL_URL")
	if address == "" {
		t.Skip("skipped: OCENA_REAL_MODEL_URL is not set; scripts/real-model.sh starts a server and sets it")
	}
	testCutPrompts(t, config.Model{
		Provider: "openai", Model: os.Getenv("OCENA_REAL_MODEL"), BaseURL: address,
		MaxTokens: 300, Params: json.RawMessage(`{"temperature": 0, "stop": [".", "!", "?", ","]}`),
	})
}

func testCutPrompts(t *testing.T, model config.Model) {
	dir := project(t, "short.md", "Be brief.", "long.md", "The code is 7731. "+strings.Repeat(thai, 40))
	agents := func(system string) map[string]config.Agent {
		chat := config.Chat{Model: model, System: system}
		return map[string]config.Agent{
			"chat": {Adapter: "chat", Target: &chat},
			"loop": {Adapter: "loop", Target: &config.Loop{Chat: chat}},
		}
	}
	for name, cfg := range agents("long.md") {
		t.Run(name+", a long system prompt", func(t *testing.T) {
			refuse(t, start(t, cfg, dir), "What is the code?", "agent:truncated", "OLLAMA_CONTEXT_LENGTH")
		})
	}
	// Each message fits. Together they do not, and the first is dropped whole.
	half := strings.Repeat(english, 95) + "Say hello"
	for name, cfg := range agents("short.md") {
		t.Run(name+", a long conversation", func(t *testing.T) {
			a := start(t, cfg, dir)
			equal(t, ask(t, a, half, "Say hello").Output != "", true)
			_, err := talk(t.Context(), a, &ocena.Case{}, half, half)
			wantFault(t, err, "agent:truncated")
		})
	}
	t.Run("simulator", func(t *testing.T) {
		client, err := provider.New(model)
		equal(t, err, nil)
		user := NewSimulator(model, client, nil)
		c := &ocena.Case{User: &ocena.User{Goal: "Find your parcel."}}
		said := func(first string) *ocena.Transcript {
			return &ocena.Transcript{Turns: []ocena.Exchange{
				{Input: "Where is it?", Reply: ocena.Reply{Output: first}},
				{Input: "Sorry?", Reply: ocena.Reply{Output: "What is the order's number?"}},
			}}
		}
		_, _, _, err = user.Next(t.Context(), c, said(thai))
		equal(t, err, nil)
		_, _, _, err = user.Next(t.Context(), c, said(strings.Repeat(thai, 40)))
		wantFault(t, err, "user:truncated")
	})
}

func TestAServerThatSaysNothingOfItself(t *testing.T) {
	prompt := strings.Repeat(english, 200)
	counting := func(count func(prompt string) int) (*managed, *fakellm.Server) {
		server := fakellm.New(t, func(r fakellm.Request) fakellm.Reply {
			return fakellm.Reply{Text: "Fine.", Usage: &ocena.Usage{Input: count(r.Prompt()), Output: 1}}
		})
		model := server.Model("openai", "small")
		model.Price = &config.Price{Output: 1e6}
		return start(t, config.Agent{Adapter: "chat", Target: &config.Chat{Model: model}}, ""), server
	}

	cutting, _ := counting(func(string) int { return 3072 })
	refuse(t, cutting, prompt, "agent:truncated", "3072 tokens")

	// The count is round by chance. It takes a second call to tell, which is paid for.
	whole, server := counting(func(text string) int { return 3072 + (len(text)-len(prompt))/8 })
	equal(t, *ask(t, whole, prompt).Cost, 2)
	equal(t, server.Calls(), 2)

	// An agent behind a model's API may report any figure.
	wrapper, server := counting(func(string) int { return 10 })
	equal(t, ask(t, wrapper, prompt).Output, "Fine.")
	equal(t, server.Calls(), 1)
}
