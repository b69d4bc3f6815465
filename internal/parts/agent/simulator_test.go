package agent

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"ocena"
	"ocena/internal/base/config"
	"ocena/internal/parts/llm"
	"ocena/internal/parts/llm/provider"
	"ocena/internal/testenv/fakellm"
)

func simulating(t *testing.T, reply fakellm.Reply) (*Simulator, *fakellm.Server) {
	reply.Usage = &ocena.Usage{Input: 1e6, Output: 1e6}
	server := fakellm.New(t, fakellm.InTurn(reply))
	m := server.Model("anthropic", "small")
	m.Price = &config.Price{Input: 1, Output: 2}
	client, err := provider.New(m)
	equal(t, err, nil)
	return NewSimulator(m, client, nil), server
}

var (
	customer = &ocena.Case{User: &ocena.User{Goal: "Get a refund.", Persona: "Terse."}, Checks: ocena.Checks{Rubric: []string{"hidden"}}}
	oneTurn  = &ocena.Transcript{System: "hidden", Turns: []ocena.Exchange{{Input: "refund pls", Reply: ocena.Reply{
		Interim: []string{"Looking."}, Output: "Shall I?", ToolCalls: []ocena.ToolCall{{Name: "hidden"}}, State: json.RawMessage(`"hidden"`),
	}}}}
)

func TestTheUserSeesOnlyWhatWasSaid(t *testing.T) {
	user, server := simulating(t, fakellm.Reply{Text: "yes"})
	_, _, cost, _ := user.Next(t.Context(), customer, oneTurn)
	equal(t, cost, ocena.Cost{USD: 3})
	req := server.Requests()[0]
	holds(t, req.System, "Get a refund.", "Terse.")
	equal(t, asJSON(req.Messages[1:]), `[{"role":"assistant","text":"refund pls"},{"role":"user","text":"Looking.\n\nShall I?"}]`)
	equal(t, strings.Contains(string(req.Body), "hidden"), false)
}

func TestHowTheUserEnds(t *testing.T) {
	for text, want := range map[string]string{"[END]": "", " **[END]**\n": "", "Yes, do it. [END]": "Yes, do it.", "<think>[END]?</think>No.": "No."} {
		user, _ := simulating(t, fakellm.Reply{Text: text})
		input, done, _, err := user.Next(t.Context(), customer, oneTurn)
		equal(t, err, nil)
		equal(t, input, want)
		equal(t, done, want == "")
	}
	user, server := simulating(t, fakellm.Reply{Text: "And another thing."})
	_, done, _, _ := user.Next(t.Context(), customer, &ocena.Transcript{Turns: slices.Repeat(oneTurn.Turns, DefaultMaxTurns)})
	equal(t, done && server.Calls() == 0, true)
}

func TestTheUsersFaultsAreItsOwn(t *testing.T) {
	for cause, reply := range map[string]fakellm.Reply{
		"user:ended_early": {Text: "[END]"},
		"user:no_output":   {Text: " "},
		"user:truncated":   {Text: "I would", Stop: llm.StopMaxTokens},
		"user:refusal":     {Stop: llm.StopRefusal},
		"user:auth":        {Status: http.StatusUnauthorized},
	} {
		user, _ := simulating(t, reply)
		_, done, cost, err := user.Next(t.Context(), customer, &ocena.Transcript{})
		wantFault(t, err, cause)
		equal(t, done, false)
		equal(t, cost.USD > 0, reply.Status == 0)
	}
}
