package judge_test

import (
	"context"
	"fmt"
	"net/http"
	"testing"

	"ocena"
	"ocena/internal/base/config"
	"ocena/internal/parts/judge"
	"ocena/internal/parts/llm"
	"ocena/internal/parts/llm/provider"
	"ocena/internal/testenv/fakellm"
)

func TestAPassOfAnOllamaModelThatSawNoImageIsAnError(t *testing.T) {
	image := ocena.Attachment{Name: "a.gif", MediaType: "image/gif", Content: ocena.NewContent([]byte("GIF89a"))}
	question := judge.Question{
		Criterion:  ocena.Criterion{Name: "rubric:1", Text: "It is right."},
		Transcript: &ocena.Transcript{Turns: []ocena.Exchange{{Input: "See.", Attachments: []ocena.Attachment{image}}}},
	}
	for capability, want := range map[string]string{"vision": "pass ", "tools": "error judge:attachment"} {
		server := fakellm.New(t, fakellm.InTurn(fakellm.Pass()))
		model := server.Model("openai", "small")
		model.BaseURL = server.Beside(t, map[string]http.HandlerFunc{
			"GET /api/ps": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"models": []}`) },
			"POST /api/show": func(w http.ResponseWriter, _ *http.Request) {
				fmt.Fprintf(w, `{"capabilities": ["completion", %q]}`, capability)
			},
		})
		client, err := provider.New(model)
		if err != nil {
			t.Fatal(err)
		}
		v, err := judge.New(model, client, nil, nil).Grade(t.Context(), question)
		if got := string(v.Outcome) + " " + v.Cause; got != want || err != nil {
			t.Errorf("with %s: %s, %v", capability, got, err)
		}
	}
}

func TestATurnThatLacksAFileIsNotJudged(t *testing.T) {
	passing := llm.ClientFunc(func(context.Context, llm.Request) (llm.Response, error) {
		return llm.Response{Message: llm.Message{Text: fakellm.Pass().Text}, Stop: llm.StopEnd}, nil
	})
	transcript := &ocena.Transcript{Turns: []ocena.Exchange{{Input: "Hello."}, {Input: "See.", Unattached: "it is a link"}}}
	for turn, want := range []ocena.Outcome{ocena.Error, ocena.Pass, ocena.Error} {
		question := judge.Question{Criterion: ocena.Criterion{Text: "It is right.", Turn: turn}, Transcript: transcript}
		v, err := judge.New(config.Model{}, passing, nil, nil).Grade(t.Context(), question)
		if v.Outcome != want || err != nil {
			t.Errorf("on turn %d: %s, %v", turn, v.Outcome, err)
		}
	}
}
