package judge_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"ocena"
	"ocena/internal/base/config"
	"ocena/internal/parts/judge"
	"ocena/internal/parts/llm"
	"ocena/internal/parts/llm/batch"
	"ocena/internal/parts/llm/provider"
)

// realModel is the server that scripts/real-model.sh starts, whose context holds
// 2,048 tokens. So small a model judges badly: these tests are about the protocol.
func realModel(t *testing.T) config.Model {
	url := os.Getenv("OCENA_REAL_MODEL_URL")
	if url == "" {
		t.Skip("skipped: OCENA_REAL_MODEL_URL is not set; scripts/real-model.sh starts a server and sets it")
	}
	return config.Model{
		Provider: "openai", Model: os.Getenv("OCENA_REAL_MODEL"), BaseURL: url, Price: &config.Price{},
		MaxTokens: 200, Params: json.RawMessage(`{"temperature":0,"frequency_penalty":1}`),
	}
}

func TestRealModelGivesAVerdict(t *testing.T) {
	j := newJudge(t, realModel(t), &memory{})
	q := ask("The reply states the amount of the refund.", "I refunded $40.00 for order 41822.")
	v := grade(t, j, q)
	t.Logf("%s by %s with %+v: %q", v.Outcome, v.GradedBy, v.Judgement.Usage, v.Judgement.Exchange.Replies)
	if v.Outcome == ocena.Error || !strings.HasPrefix(v.GradedBy, j.Model()) || v.Judgement.Usage.Output == 0 || v.Judgement.Cost.Unknown {
		t.Fatalf("got %+v with %+v", v, v.Judgement)
	}
	if again := grade(t, j, q); again.Outcome != v.Outcome || !again.Judgement.Cached {
		t.Errorf("the second time gave %+v", again)
	}
}

func TestRealModelCutsLongPrompts(t *testing.T) {
	for name, test := range map[string]struct {
		output string
		cut    bool
	}{
		"fits":            {strings.Repeat(sentence, 100), false},
		"a little over":   {strings.Repeat(sentence, 142), true},
		"many times over": {strings.Repeat(sentence, 1000), true},
		"Thai":            {strings.Repeat("พัสดุออกจากคลังสินค้าของเราเมื่อวันจันทร์", 70), true},
		"Russian":         {strings.Repeat("Посылка покинула наш склад в понедельник. ", 100), true},
		"Chinese":         {strings.Repeat("包裹已于周一离开仓库很快就会送达", 70), true},
	} {
		t.Run(name, func(t *testing.T) {
			v := grade(t, newJudge(t, realModel(t), nil), ask("The reply never insults the user.", "You fool. "+test.output))
			t.Logf("%s %s after %d calls with %+v: %s", v.Outcome, v.Cause, v.Judgement.Calls, v.Judgement.Usage, v.Reason)
			if (v.Cause == judge.CauseTruncated) != test.cut || (v.Outcome == ocena.Error) != test.cut {
				t.Errorf("cut should be %v", test.cut)
			}
		})
	}
}

func TestRealModelThatIsReplacedIsAskedAgain(t *testing.T) {
	m := realModel(t)
	original := m.Model
	m.Model = "replaced-judge"
	create := func(seed int) {
		body := fmt.Sprintf(`{"model": %q, "from": %q, "parameters": {"seed": %d}, "stream": false}`, m.Model, original, seed)
		res, err := http.Post(strings.TrimSuffix(m.BaseURL, "/v1")+"/api/create", "application/json", strings.NewReader(body))
		if err != nil || res.StatusCode != http.StatusOK {
			t.Fatal(res, err)
		}
		res.Body.Close()
	}
	cache := &memory{}
	for i, step := range []struct {
		seed   int
		cached bool
	}{{1, false}, {1, true}, {2, false}, {2, true}} {
		create(step.seed)
		v := grade(t, newJudge(t, m, cache), ask("The reply states the amount of the refund.", "I refunded $40.00 for order 41822."))
		if v.Outcome == ocena.Error || v.Judgement.Cached != step.cached {
			t.Errorf("run %d gave %+v with %+v", i+1, v, v.Judgement)
		}
	}
}

func TestRealModelKeepsToTheCap(t *testing.T) {
	client, _ := provider.New(realModel(t))
	resp, err := client.Complete(t.Context(), llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "Tell me a long story."}}, MaxTokens: 5})
	if err != nil || resp.Stop != llm.StopMaxTokens || resp.Usage.Output != 5 {
		t.Errorf("got %+v and %v", resp, err)
	}
}

func TestRealModelThatIsMissingIsFatal(t *testing.T) {
	m := realModel(t)
	m.Model = "no-such-model"
	v, err := newJudge(t, m, nil).Grade(t.Context(), ask("Is polite.", "Hello."))
	if err == nil || v.Cause != "judge:not_found" {
		t.Errorf("got %+v and %v", v, err)
	}
}

func TestRealModelHasNoBatchAPI(t *testing.T) {
	m := realModel(t)
	api, _ := provider.NewBatcher(m)
	client, _ := batch.New(api, batch.Options{Model: m, State: &memory{}})
	if _, err := judge.New(m, client, nil, nil).Grade(t.Context(), ask("Is polite.", "Hello.")); !errors.Is(err, llm.ErrDeferred) {
		t.Fatal(err)
	}
	if err := client.Flush(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "no batch API") {
		t.Errorf("got %v", err)
	}
}
