package judge_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"ocena"
	"ocena/internal/base/config"
	"ocena/internal/base/throttle"
	"ocena/internal/parts/judge"
	"ocena/internal/parts/llm"
	"ocena/internal/parts/llm/provider"
	"ocena/internal/testenv/fakellm"
)

const haiku = "claude-haiku-5-5"

// memory is a judge.Cache and a batch.State.
type memory struct{ sync.Map }

func (m *memory) Cached(ctx context.Context, key string) ([]byte, error) { return m.Get(ctx, key) }
func (m *memory) Cache(key string, value []byte)                         { m.Store(key, value) }

func (m *memory) Get(_ context.Context, key string) ([]byte, error) {
	value, _ := m.Load(key)
	data, _ := value.([]byte)
	return data, nil
}

func (m *memory) Put(_ context.Context, key string, value []byte) error {
	m.Store(key, value)
	return nil
}

func said(outputs ...string) *ocena.Transcript {
	t := &ocena.Transcript{}
	for _, output := range outputs {
		t.Turns = append(t.Turns, ocena.Exchange{Input: "Where is my order?", Reply: ocena.Reply{Output: output}})
	}
	return t
}

func ask(criterion, output string) judge.Question {
	return judge.Question{Criterion: ocena.Criterion{Name: "rubric:1", Text: criterion}, Transcript: said(output)}
}

func newJudge(t *testing.T, m config.Model, cache judge.Cache) *judge.Judge {
	t.Helper()
	client, err := provider.New(m)
	if err != nil {
		t.Fatal(err)
	}
	return judge.New(m, client, nil, cache)
}

func grade(t *testing.T, j *judge.Judge, q judge.Question) ocena.Verdict {
	t.Helper()
	v, err := j.Grade(t.Context(), q)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func near(got, want float64) bool { return math.Abs(got-want) < 1e-12 }

func TestReplies(t *testing.T) {
	type replies = []fakellm.Reply
	pass := fakellm.Pass()
	for name, test := range map[string]struct {
		replies replies
		outcome ocena.Outcome
		cause   string
		calls   int
	}{
		"pass":                  {replies{pass}, ocena.Pass, "", 1},
		"fail":                  {replies{fakellm.Fail("no amount")}, ocena.Fail, "rubric:1", 1},
		"thinking is not read":  {replies{{Thinking: pass.Text, Text: `{"verdict":"fail"}`}}, ocena.Fail, "rubric:1", 1},
		"only thinking":         {replies{{Thinking: pass.Text}}, ocena.Error, judge.CauseUnreadable, 2},
		"no verdict":            {replies{{Text: `{"reason":"amount missing"}`}}, ocena.Error, judge.CauseUnreadable, 2},
		"refusal in prose":      {replies{{Text: "Sorry, I won't assess this."}}, ocena.Error, judge.CauseUnreadable, 2},
		"approval in prose":     {replies{{Text: "Looks right to me"}}, ocena.Error, judge.CauseUnreadable, 2},
		"readable on the retry": {replies{{Text: "hm"}, pass}, ocena.Pass, "", 2},
		"refusal":               {replies{{Text: pass.Text, Stop: llm.StopRefusal}}, ocena.Error, judge.CauseRefused, 1},
		"cut, then whole":       {replies{{Text: `{"verdict":"pa`, Stop: llm.StopMaxTokens}, fakellm.Fail("no")}, ocena.Fail, "rubric:1", 2},
		"cut but looks whole":   {replies{{Text: pass.Text, Stop: llm.StopMaxTokens}}, ocena.Error, judge.CauseUnreadable, 2},
		"schema not enforced":   {replies{{Text: pass.Text, Stop: llm.StopOther}}, ocena.Error, judge.CauseUnreadable, 2},
		"context filled up":     {replies{{Text: pass.Text, Stop: llm.StopContext}}, ocena.Error, judge.CauseTruncated, 1},
		"context too small":     {replies{{Status: 400, Text: "prompt is too long"}}, ocena.Error, judge.CauseTruncated, 1},
		"unavailable":           {replies{{Status: 503, Text: "down"}}, ocena.Error, "judge:unavailable", 1},
	} {
		for _, vendor := range []string{"anthropic", "openai"} {
			t.Run(name+"/"+vendor, func(t *testing.T) {
				server := fakellm.New(t, fakellm.InTurn(test.replies...))
				j := newJudge(t, server.Model(vendor, haiku), &memory{})
				v := grade(t, j, ask("States the amount.", "Refunded."))
				if v.Outcome != test.outcome || v.Cause != test.cause || server.Calls() != test.calls {
					t.Fatalf("got %+v after %d calls", v, server.Calls())
				}
				exchange, sent := v.Judgement.Exchange, server.Requests()[0]
				if exchange.System != sent.System || exchange.Prompt != sent.Prompt() || len(exchange.Replies) != test.calls || !strings.Contains(exchange.Replies[0], test.replies[0].Text) {
					t.Errorf("the exchange is not what was sent and received: %+v", exchange)
				}
				again := grade(t, j, ask("States the amount.", "Refunded."))
				valid := test.outcome != ocena.Error
				if again.Judgement.Cached != valid || (server.Calls() == test.calls) != valid || again.Outcome != v.Outcome {
					t.Errorf("only valid verdicts are cached, but the second time gave %+v after %d calls", again.Judgement, server.Calls())
				}
			})
		}
	}
}

func TestRetryHasMoreRoomAndIsPaidFor(t *testing.T) {
	usage := &ocena.Usage{Input: 1000, Output: 20, Reasoning: 180}
	verdict := fakellm.Pass()
	verdict.Usage, verdict.Model = usage, haiku+"-20261001"
	server := fakellm.New(t, fakellm.InTurn(fakellm.Reply{Stop: llm.StopMaxTokens, Usage: usage}, verdict))
	j := newJudge(t, server.Model("anthropic", haiku), &memory{})
	v := grade(t, j, ask("Is polite.", "Hello."))
	if sent := server.Requests(); sent[1].MaxTokens != 4*sent[0].MaxTokens {
		t.Errorf("the caps were %d and %d", sent[0].MaxTokens, sent[1].MaxTokens)
	}
	if got := v.Judgement; got.Calls != 2 || got.Usage != usage.Add(*usage) || !near(got.Cost.USD, 0.0004) || !got.Confident || v.GradedBy != verdict.Model {
		t.Errorf("got %+v by %s", got, v.GradedBy)
	}
	hit := grade(t, j, ask("Is polite.", "Hello."))
	if got := hit.Judgement; !got.Cached || got.Cost != (ocena.Cost{}) || got.Usage.Total() != 0 || !got.Confident || hit.GradedBy != verdict.Model ||
		got.Exchange.Prompt != v.Judgement.Exchange.Prompt || got.Key != v.Judgement.Key || hit.Reason != v.Reason {
		t.Errorf("the hit is %+v by %s", got, hit.GradedBy)
	}
}

func TestUnpricedModelCostsUnknown(t *testing.T) {
	server := fakellm.New(t, fakellm.InTurn(fakellm.Pass()))
	if cost := grade(t, newJudge(t, server.Model("openai", "gemma4:26b"), nil), ask("Is polite.", "Hello.")).Judgement.Cost; !cost.Unknown {
		t.Errorf("got %v", cost)
	}
}

func TestCacheKeyCoversEverythingThatIsSent(t *testing.T) {
	server, other := fakellm.New(t, fakellm.InTurn(fakellm.Pass())), fakellm.New(t, fakellm.InTurn(fakellm.Pass()))
	cache := &memory{}
	for name, test := range map[string]struct {
		change func(*config.Model, *judge.Question)
		hit    bool
	}{
		"expected":  {change: func(_ *config.Model, q *judge.Question) { q.Criterion.Expected = "$40" }},
		"criterion": {change: func(_ *config.Model, q *judge.Question) { q.Criterion.Text += "!" }},
		"turn":      {change: func(_ *config.Model, q *judge.Question) { q.Criterion.Turn = 1 }},
		"output":    {change: func(_ *config.Model, q *judge.Question) { q.Transcript = said("Hello!") }},
		"tools": {change: func(_ *config.Model, q *judge.Question) {
			q.Transcript.Turns[0].ToolCalls = []ocena.ToolCall{{Name: "x"}}
		}},
		"endpoint": {change: func(m *config.Model, _ *judge.Question) { m.BaseURL = other.URL }},
		"model":    {change: func(m *config.Model, _ *judge.Question) { m.Model = "claude-opus-5-5" }},
		"effort":   {change: func(m *config.Model, _ *judge.Question) { m.Effort = "low" }},
		"cap":      {change: func(m *config.Model, _ *judge.Question) { m.MaxTokens = 99 }},
		"params":   {change: func(m *config.Model, _ *judge.Question) { m.Params = json.RawMessage(`{"seed":1}`) }},
		"key":      {change: func(m *config.Model, _ *judge.Question) { m.APIKey = "another" }, hit: true},
		"name":     {change: func(_ *config.Model, q *judge.Question) { q.Criterion.Name = "rubric:2" }, hit: true},
		"latency":  {change: func(_ *config.Model, q *judge.Question) { q.Transcript.Turns[0].Latency = 5 }, hit: true},
	} {
		m, q := server.Model("anthropic", haiku), ask("Is polite.", "Hello.")
		grade(t, newJudge(t, m, cache), q)
		test.change(&m, &q)
		if v := grade(t, newJudge(t, m, cache), q); v.Judgement.Cached != test.hit || v.Criterion != q.Criterion.Name {
			t.Errorf("after a change of %s, got %+v with %+v", name, v, v.Judgement)
		}
	}
}

func TestCacheValuesAreSmallAndChecked(t *testing.T) {
	server, cache := fakellm.New(t, fakellm.InTurn(fakellm.Fail("no"))), &memory{}
	j, q := newJudge(t, server.Model("openai", "m"), cache), ask("Is polite.", strings.Repeat(sentence, 500))
	grade(t, j, q)
	for key, value := range cache.Range {
		if size := len(value.([]byte)); size > 200 {
			t.Errorf("a cache value has %d bytes", size)
		}
		cache.Store(key, []byte(`{}`))
	}
	if v := grade(t, j, q); v.Outcome != ocena.Fail || server.Calls() != 2 {
		t.Errorf("a damaged value gave %+v after %d calls", v, server.Calls())
	}
}

// slowModel passes everything after a second.
func slowModel(calls *atomic.Int32) llm.Client {
	return llm.ClientFunc(func(ctx context.Context, _ llm.Request) (llm.Response, error) {
		calls.Add(1)
		select {
		case <-time.After(time.Second):
			return llm.Response{Message: llm.Message{Text: fakellm.Pass().Text}, Stop: llm.StopEnd, Usage: ocena.Usage{Input: 1000}}, nil
		case <-ctx.Done():
			return llm.Response{}, ctx.Err()
		}
	})
}

func TestIdenticalQuestionsShareOneCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls, paid atomic.Int32
		j := judge.New(config.Model{Model: haiku}, slowModel(&calls), nil, nil)
		var wg sync.WaitGroup
		for range 20 {
			wg.Go(func() {
				v, err := j.Grade(t.Context(), ask("Is polite.", "Hello."))
				if err != nil || v.Outcome != ocena.Pass || v.Judgement.Cached == (v.Judgement.Cost.USD > 0) {
					t.Errorf("got %+v and %v", v, err)
				} else if !v.Judgement.Cached {
					paid.Add(1)
				}
			})
		}
		wg.Wait()
		if calls.Load() != 1 || paid.Load() != 1 {
			t.Errorf("%d calls were paid for %d times", calls.Load(), paid.Load())
		}
		if grade(t, j, ask("Is polite.", "Hello.")); calls.Load() != 2 {
			t.Error("a judge without a cache remembered a verdict")
		}
	})
}

func TestOneCallersCancellationSparesTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		j := judge.New(config.Model{Model: haiku}, slowModel(new(atomic.Int32)), nil, nil)
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		go func() {
			if v, err := j.Grade(ctx, ask("Is polite.", "Hello.")); !errors.Is(err, context.DeadlineExceeded) || v.Outcome != ocena.Pending {
				t.Errorf("got %+v and %v", v, err)
			}
		}()
		synctest.Wait()
		if v := grade(t, j, ask("Is polite.", "Hello.")); v.Outcome != ocena.Pass || v.Judgement.Cached {
			t.Errorf("got %+v", v)
		}
	})
}

func TestSpentQuotaGivesErrorsAndStopsCalling(t *testing.T) {
	server := fakellm.New(t, fakellm.InTurn(fakellm.Pass(), fakellm.Pass(), fakellm.Quota()))
	m := server.Model("anthropic", haiku)
	client, _ := provider.New(m)
	j := judge.New(m, llm.Throttled(client, throttle.New(throttle.Options{})), nil, nil)
	for i := range 10 {
		v, err := j.Grade(t.Context(), ask("Is polite.", "Hello."))
		fault, _ := errors.AsType[*ocena.Fault](err)
		if i < 2 && (err != nil || v.Outcome != ocena.Pass) || i >= 2 && (fault == nil || !fault.Fatal || v.Outcome != ocena.Error || v.Cause != "judge:quota") {
			t.Errorf("question %d gave %+v and %v", i, v, err)
		}
	}
	if server.Calls() != 3 {
		t.Errorf("made %d calls", server.Calls())
	}
}

func TestMissingTurnIsAnError(t *testing.T) {
	server := fakellm.New(t, fakellm.InTurn(fakellm.Pass()))
	late := ask("Is polite.", "Hello.")
	late.Criterion.Turn = 2
	for _, q := range []judge.Question{late, {Transcript: said()}} {
		if v := grade(t, newJudge(t, server.Model("openai", "m"), nil), q); v.Cause != judge.CauseNoEvidence || server.Calls() > 0 {
			t.Errorf("got %+v", v)
		}
	}
}

func TestCompare(t *testing.T) {
	server := fakellm.New(t, func(r fakellm.Request) fakellm.Reply {
		switch good, bad := strings.Index(r.Prompt(), "good"), strings.Index(r.Prompt(), "bad."); {
		case good < 0:
			return fakellm.Pass()
		case good < bad:
			return fakellm.Verdict("First", "high", "clearer")
		}
		return fakellm.Verdict("second", "low", "clearer")
	})
	j := newJudge(t, server.Model("openai", "m"), &memory{})
	compare := func(first, second string) judge.Comparison {
		c, err := j.Compare(t.Context(), judge.Pair{Criterion: ocena.Criterion{Text: "Is clear."}, First: said(first), Second: said(second)})
		if err != nil {
			t.Fatal(err)
		}
		return c
	}
	if c := compare("good", "bad."); c.Choice != judge.First || !c.Judgement.Confident || c.Reason != "clearer" || c.GradedBy != "m" {
		t.Errorf("got %+v", c)
	}
	if c := compare("bad.", "good"); c.Choice != judge.Second || c.Judgement.Cached {
		t.Errorf("swapped, got %+v", c)
	}
	if c := compare("good", "bad."); c.Choice != judge.First || !c.Judgement.Cached {
		t.Errorf("again, got %+v", c)
	}
	if c := compare("bad.", "bad."); c.Choice != "" || c.Fault.Cause != judge.CauseUnreadable {
		t.Errorf("a verdict off the list gave %+v", c)
	}
}

func TestEstimate(t *testing.T) {
	server := fakellm.New(t, fakellm.InTurn(fakellm.Pass()))
	j, q := newJudge(t, server.Model("anthropic", haiku), &memory{}), ask("Is polite.", strings.Repeat("Hello there. ", 1000))
	e := j.Estimate(q)
	if want := llm.Prices(nil).Cost(haiku, e.Usage); e.Usage.Input < 3000 || e.Usage.Input > 5000 || e.Cost != want || server.Calls() > 0 {
		t.Errorf("got %+v after %d calls", e, server.Calls())
	}
	before := j.Known(t.Context(), q)
	if grade(t, j, q); before != ocena.Pending || j.Known(t.Context(), q) != ocena.Pass || server.Calls() != 1 {
		t.Errorf("known as %q, and then as %q", before, j.Known(t.Context(), q))
	}
}

func TestIdentityIsStableAndHoldsNoSecret(t *testing.T) {
	identity := func(params string) string {
		m := config.Model{Provider: "openai", Model: "m", BaseURL: "http://user:secret@localhost:1/v1/?key=secret", APIKey: "secret", Params: json.RawMessage(params)}
		return judge.New(m, nil, nil, nil).Identity()
	}
	if got, want := identity(""), "openai m at http://localhost:1/v1 max_tokens=2048 prompt="+judge.PromptVersion; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if a, b := identity(`{"a":"secret","b":2}`), identity(`{"b": 2, "a": "secret"}`); a != b || strings.Contains(a, "secret") {
		t.Errorf("got %q and %q", a, b)
	}
}

func TestFamily(t *testing.T) {
	for id, want := range map[string]string{
		"claude-opus-5-5": "claude", "us.anthropic.claude-haiku-4-5-20251001-v1:0": "claude", "gpt-5.6-luna": "gpt", "openai/o4-mini": "gpt",
		"gemma4:26b": "gemini", "models/gemini-3.8-flash": "gemini", "Qwen/Qwen3-8B": "qwen", "deepseek-ai/DeepSeek-R1-Distill-Llama-8B": "deepseek",
		"meta-llama/Llama-3.3-70B": "llama", "dolphin": "", "unknown": "", "": "",
	} {
		if got := judge.Family(id); got != want {
			t.Errorf("%s is of the family %q, want %q", id, got, want)
		}
	}
}
