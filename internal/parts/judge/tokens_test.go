package judge_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"ocena"
	"ocena/internal/base/config"
	"ocena/internal/parts/judge"
	"ocena/internal/parts/llm"
	"ocena/internal/testenv/fakellm"
)

const sentence = "The parcel left our warehouse on Monday and should arrive soon. "

func TestTruncation(t *testing.T) {
	type counter = func(prompt string) ocena.Usage
	always := func(u ocena.Usage) counter { return func(string) ocena.Usage { return u } }
	capped := func(most int) counter {
		return func(prompt string) ocena.Usage { return ocena.Usage{Input: min(len(prompt)/4, most)} }
	}
	words := func(prompt string) ocena.Usage { return ocena.Usage{Input: len(strings.Fields(prompt)) * 5 / 4} }
	runes := func(each int) counter {
		return func(prompt string) ocena.Usage { return ocena.Usage{Input: utf8.RuneCountInString(prompt) / each} }
	}
	for name, test := range map[string]struct {
		output string
		count  counter
		cut    bool
	}{
		"far over":             {strings.Repeat(sentence, 2000), capped(4096), true},
		"just over":            {strings.Repeat(sentence, 240), capped(4096), true},
		"just over, one spare": {strings.Repeat(sentence, 110), capped(2047), true},
		"over an odd context":  {strings.Repeat(sentence, 300), capped(3000), true},
		"Chinese, far over":    {strings.Repeat("包裹已于周一离开仓库很快就会送达", 3000), capped(4096), true},
		"Thai, a token a byte": {strings.Repeat("พัสดุออกจากคลังสินค้าของเราเมื่อวันจันทร์", 60), always(ocena.Usage{Input: 2048}), true},
		"Russian, half kept":   {strings.Repeat("Посылка покинула наш склад в понедельник. ", 100), always(ocena.Usage{Input: 2050}), true},
		"Chinese, just over":   {strings.Repeat("包裹已于周一离开仓库很快就会送达", 100), always(ocena.Usage{Input: 3072}), true},
		"base64, far over":     {strings.Repeat("QUJDREVGRw", 20_000), capped(4096), true},
		"fits":                 {strings.Repeat(sentence, 200), capped(4096), false},
		"exactly a power of 2": {strings.Repeat(sentence, 200), func(p string) ocena.Usage { return ocena.Usage{Input: 4096 + strings.Count(p, " padding")} }, false},
		"thrifty tokeniser":    {strings.Repeat(sentence, 2000), func(p string) ocena.Usage { return ocena.Usage{Input: len(strings.Fields(p))} }, false},
		"white space":          {"a" + strings.Repeat(" \n\t ", 50_000) + "b", words, false},
		"rules":                {strings.Repeat(strings.Repeat("-", 80)+"\n", 500), words, false},
		"Chinese":              {strings.Repeat("包裹已于周一离开仓库很快就会送达", 500), runes(2), false},
		"Russian":              {strings.Repeat("Посылка покинула наш склад в понедельник. ", 500), runes(5), false},
		"Thai":                 {strings.Repeat("พัสดุออกจากคลังสินค้าของเราเมื่อวันจันทร์", 500), runes(4), false},
		"no usage":             {strings.Repeat(sentence, 2000), always(ocena.Usage{}), false},
		"mostly cached":        {strings.Repeat(sentence, 2000), always(ocena.Usage{Input: 20, CacheRead: 27_000}), false},
		"short, odd count":     {"Hello.", always(ocena.Usage{Input: 10}), false},
	} {
		server := fakellm.New(t, func(r fakellm.Request) fakellm.Reply {
			reply, usage := fakellm.Pass(), test.count(r.System+r.Prompt())
			reply.Usage = &usage
			return reply
		})
		want := map[bool]string{true: judge.CauseTruncated}[test.cut]
		if v := grade(t, newJudge(t, server.Model("openai", "m"), nil), ask("Is polite.", test.output)); v.Cause != want || v.Judgement.Calls != server.Calls() {
			t.Errorf("%s: got %s %q: %s", name, v.Outcome, v.Cause, v.Reason)
		}
	}
}

func TestOrdinaryCountsCostNoSecondCall(t *testing.T) {
	local := fakellm.New(t, nil).URL + "/v1"
	for name, test := range map[string]struct {
		baseURL, output string
		counted         int
		batched         bool
	}{
		"a short prompt": {local, "Hello.", 512, false},
		"the vendor":     {"", strings.Repeat(sentence, 240), 4096, false},
		"a batch":        {local, strings.Repeat(sentence, 240), 4096, true},
	} {
		client := llm.ClientFunc(func(context.Context, llm.Request) (llm.Response, error) {
			return llm.Response{Message: llm.Message{Text: fakellm.Pass().Text}, Stop: llm.StopEnd, Usage: ocena.Usage{Input: test.counted}, Batched: test.batched}, nil
		})
		if v := grade(t, judge.New(config.Model{BaseURL: test.baseURL}, client, nil, nil), ask("Is polite.", test.output)); v.Outcome != ocena.Pass || v.Judgement.Calls != 1 {
			t.Errorf("%s: got %s after %d calls", name, v.Outcome, v.Judgement.Calls)
		}
	}
}

// vendorCache is a model whose prompt cache works as the vendors' do: a marked
// prefix can be read only once the call that wrote it has been answered.
type vendorCache struct {
	mu     sync.Mutex
	ready  map[string]bool
	events []string
}

func (c *vendorCache) Complete(_ context.Context, req llm.Request) (llm.Response, error) {
	m := req.Messages[0]
	prefix, event := "", "write"
	if m.CachePrefixes != nil {
		prefix = m.Text[:slices.Max(m.CachePrefixes)]
	}
	c.mu.Lock()
	if prefix == "" && req.ExplicitCache {
		event = "plain"
	} else if c.ready[prefix] {
		event = "read"
	}
	c.events = append(c.events, event)
	c.mu.Unlock()
	time.Sleep(time.Second)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ready[prefix] = true
	return llm.Response{Message: llm.Message{Text: fakellm.Pass().Text}, Stop: llm.StopEnd}, nil
}

func TestPromptCacheIsWrittenOnlyToBeRead(t *testing.T) {
	three := []ocena.Criterion{{Text: "a"}, {Text: "b"}, {Text: "c"}}
	long := strings.Repeat(sentence, 100)
	for name, test := range map[string]struct {
		model, output string
		criteria      []ocena.Criterion
		known         int // criteria whose verdicts are cached already
		want          string
	}{
		"long, three criteria": {haiku, long, three, 0, "write read read"},
		"short":                {haiku, "Hello.", three, 0, "plain plain plain"},
		"under this minimum":   {"claude-haiku-4-5-20251001", long, three, 0, "plain plain plain"},
		"unknown minimum":      {"local", long, three, 0, "plain plain plain"},
		"one criterion":        {haiku, long, three[:1], 0, "plain"},
		"the others are known": {haiku, long, three, 2, "plain plain plain"},
		"different turns":      {haiku, long, []ocena.Criterion{{Text: "a", Turn: 1}, {Text: "b", Turn: 2}}, 0, "plain plain"},
	} {
		synctest.Test(t, func(t *testing.T) {
			vendor := &vendorCache{ready: map[string]bool{}}
			j, transcript := judge.New(config.Model{Model: test.model}, vendor, nil, &memory{}), said(test.output, "Goodbye.")
			for _, c := range test.criteria[:test.known] {
				grade(t, j, judge.Question{Criterion: c, Transcript: transcript})
			}
			var wg sync.WaitGroup
			for _, c := range test.criteria {
				wg.Go(func() {
					_, _ = j.Grade(t.Context(), judge.Question{Criterion: c, Transcript: transcript, Siblings: test.criteria})
				})
			}
			wg.Wait()
			if !slices.Equal(vendor.events, strings.Fields(test.want)) {
				t.Errorf("%s: got %v, want %s", name, vendor.events, test.want)
			}
		})
	}
}

func TestGuidanceIsMarkedForTheVendorsCache(t *testing.T) {
	long := strings.Repeat(sentence, 150)
	example := &judge.Example{Criteria: []ocena.Criterion{{Text: "a"}}, Transcript: said(long), Verdict: ocena.Pass}
	two := []ocena.Criterion{{Text: "a"}, {Text: "b"}}
	for provider, model := range map[string]string{"anthropic": haiku, "openai": "gpt-5.6-luna"} {
		server := fakellm.New(t, nil)
		j := newJudge(t, server.Model(provider, model), nil)
		bare := j.Estimate(ask("a", "One."))
		j.Guided(judge.Guidance{Instructions: long, Examples: 1, Labels: judge.Fixed{example}})
		if more := j.Estimate(ask("a", "One.")).Usage.Input - bare.Usage.Input; more < len(long)/3 {
			t.Errorf("%s: the guidance adds %d tokens to an estimate", provider, more)
		}
		grade(t, j, ask("a", "One."))
		grade(t, j, judge.Question{Criterion: two[0], Transcript: said("Two."), Siblings: two})
		first, second := server.Requests()[0], server.Requests()[1]
		one, other := first.Messages[0].Blocks(), second.Messages[0].Blocks()
		if !first.CacheSystem || !second.CacheSystem || first.System != second.System || len(one) != 2 || len(other) != 3 {
			t.Fatalf("%s: system cached: %t, %t; %d and %d blocks", provider, first.CacheSystem, second.CacheSystem, len(one), len(other))
		}
		if one[0] != other[0] || !one[0].Cached || !strings.Contains(one[0].Text, long) || !strings.Contains(other[1].Text, "Two.") {
			t.Errorf("%s: the examples are no prefix of their own: %v", provider, other)
		}
	}
}
