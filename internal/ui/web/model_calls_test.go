package web

import (
	"encoding/json"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"ocena"
	messages "ocena/internal/parts/chat"
	"ocena/internal/parts/fingerprint"
	"ocena/internal/parts/store"
)

// observedTrial has so many calls, each of which repeats the history of the one before.
func observedTrial(prompt string, calls int) *ocena.Trial {
	trial := answered(numberedCases(1)[0].ID, ocena.Pass, "Done.")
	turn := &trial.Transcript.Turns[0]
	turn.Unreported = []ocena.ToolCall{{Name: "wipe", Arguments: []byte(`{"all": true}`)}}
	history := []ocena.Message{{Role: "system", Content: prompt}}
	said := ocena.Message{Role: "assistant", Content: "said " + hostile}
	tools := []any{map[string]any{"name": "lookup", "description": "Finds " + hostile, "parameters": map[string]any{}}}
	for range calls {
		history = append(history, ocena.Message{Role: "user", Content: "go on"})
		request, _ := json.Marshal(map[string]any{"model": "small", "messages": history, "tools": tools})
		response, _ := json.Marshal(map[string]any{"choices": []any{map[string]any{"message": said, "finish_reason": "stop"}}})
		turn.ModelCalls = append(turn.ModelCalls, ocena.ModelCall{
			API: ocena.ChatCompletions, Path: "/chat/completions", Request: request, Status: 200, Response: string(response),
			Model: "small", Usage: &ocena.Usage{Input: 20, Output: 5}, Cost: new(0.025), Miss: hostile + " differs",
		})
		history = append(history, said)
	}
	return trial
}

func (p *fixture) storeObserved(prompt string, calls int) *store.Run {
	trial, cases := observedTrial(prompt, calls), numberedCases(1)
	sent := fingerprint.NewSent(nil)
	sent.Add(&cases[0], []messages.ModelRequest{messages.ReadModelRequest(&trial.Transcript.ModelCalls()[0])})
	run := &store.Run{StartedAt: time.Now(), Detail: store.Detail{Sent: store.NewPart("sent", "main", sent.Encode())}}
	return p.store(run, cases, 1, func(int) *ocena.Trial { return trial })
}

func TestModelCallsInABrowser(t *testing.T) {
	t.Parallel()
	p := emptyProject(t, "")
	p.storeObserved("Be brief.", 3)
	p.storeObserved("Be kind. "+hostile, 3)
	server := httptest.NewServer(p.handler)
	t.Cleanup(server.Close)
	b := newBrowser(t)
	b.goes(chromedp.Navigate(server.URL+"/run"), "changed: prompt")
	b.goes(chromedp.Navigate(server.URL+"/diff"), "system prompt edited", "In the requests of 1 case", "+Be kind. "+hostile)
	b.goes(click(".differs .small a"), "Request 1 to the model is the first that differs, at .messages[0].content", "+Be kind. "+hostile)
	b.goes(click(".pair .card:nth-child(2) a"), "Call 3", "20 tokens in, 5 out, cost $0.025", "not replayed: "+hostile, "unreported wipe")
	b.value(`document.querySelectorAll("details").forEach(d => d.open = true)`)
	b.says("Finds "+hostile, "said "+hostile, "as in call 1: system prompt, tools; as in call 2: 4 earlier messages")
	if n := strings.Count(b.value("document.body.innerText"), "Be kind. "+hostile); n != 1 {
		t.Errorf("the prompt stands %d times", n)
	}
}

func TestATrialsPageDoesNotRepeatTheHistory(t *testing.T) {
	t.Parallel()
	p := emptyProject(t, "")
	run := p.storeObserved(strings.Repeat("long ", 2000), mostModelCalls+10)
	shown := p.get(trialLink(run.ID, numberedCases(1)[0].ID, 1)).says("10 more calls left out", "Read the whole trial as text")
	if n := strings.Count(shown.text(), "go on"); n != mostModelCalls {
		t.Errorf("%d calls, which each add one message, show %d", mostModelCalls, n)
	}
}
