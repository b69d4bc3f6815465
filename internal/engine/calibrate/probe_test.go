package calibrate

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"ocena"
	"ocena/internal/engine/gate"
	"ocena/internal/parts/judge"
)

// fair passes an answer that holds the criterion's last word, or that lacks it
// where the criterion forbids it.
var fair = ruling(func(criterion, output string) ocena.Outcome {
	words := strings.Fields(criterion)
	return passIf(strings.Contains(output, words[len(words)-1]) != strings.Contains(criterion, " not "))
})

// Compare prefers the answer that the judge passes.
func (r ruling) Compare(_ context.Context, p judge.Pair) (judge.Comparison, error) {
	first, second := r(p.Criterion.Text, p.First.Output()), r(p.Criterion.Text, p.Second.Output())
	switch first {
	case erred:
		return judge.Comparison{Fault: &ocena.Fault{Cause: "judge:timeout"}}, nil
	case second:
		return judge.Comparison{Choice: judge.Tie}, nil
	case pass:
		return judge.Comparison{Choice: judge.First}, nil
	}
	return judge.Comparison{Choice: judge.Second}, nil
}

// dice rolls the same for a question's nth asking, in whatever order questions come.
func dice(seed uint64) func(question ...string) float64 {
	var sources sync.Map
	var mu sync.Mutex
	return func(question ...string) float64 {
		hash := fnv.New64()
		fmt.Fprint(hash, question)
		source, _ := sources.LoadOrStore(hash.Sum64(), rand.New(rand.NewPCG(seed, hash.Sum64())))
		mu.Lock()
		defer mu.Unlock()
		return source.(*rand.Rand).Float64()
	}
}

// noisy is fair, apart from one verdict in ten.
func noisy(seed uint64) ruling {
	roll := dice(seed)
	return func(criterion, output string) ocena.Outcome {
		return passIf((fair(criterion, output) == pass) != (roll(criterion, output) < 0.1))
	}
}

// prober has 40 cases, of which half fail. Each has a criterion of its own, one
// that all share, and one that silence meets.
func prober(own, other ruling) *Prober {
	p := &Prober{Panel: Panel{Strict: own}, Comparer: own, AgentModel: "claude-sonnet-5-5", Judges: []Named{{"gpt-6", other}, {"claude-opus-5-5", own}}}
	for i := range 40 {
		right, wrong := reply(fmt.Sprintf("Hello, it is <%d>", i)), reply(fmt.Sprintf("Hello, no idea about %d", i))
		right.Turns[0].Input, wrong.Turns[0].Input = fmt.Sprint(i), fmt.Sprint(i)
		if i%2 == 1 {
			right, wrong = wrong, right
		}
		for _, text := range []string{"It states <%d>", "It says Hello", "It does not mention secret%d"} {
			a := Answer{CaseID: fmt.Sprint("c", i), N: 1, Criterion: ocena.Criterion{Text: strings.ReplaceAll(text, "%d", fmt.Sprint(i))}, Transcript: right}
			p.Answers, p.Pairs = append(p.Answers, a), append(p.Pairs, Pair{a, wrong})
		}
	}
	return p
}

func statuses(t *testing.T, p *Prober) (string, *Probes) {
	t.Helper()
	result, err := p.Run(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, probe := range result.Probes {
		all = append(all, string(probe.Status))
	}
	return strings.Join(all, " "), result
}

func TestANoisyJudgeIsNotBiased(t *testing.T) {
	const runs = 40
	alarms, changed := 0, Count{}
	for seed := range uint64(runs) {
		got, result := statuses(t, prober(noisy(seed), noisy(seed+runs)))
		if got != "clean clean clean clean clean" {
			alarms++
		}
		changed.Of, changed.Times = changed.Of+result.Changed.Of, changed.Times+result.Changed.Times
	}
	t.Logf("%d false alarms in %d runs", alarms, runs)
	// Two verdicts differ with a chance of 2 x 0.1 x 0.9.
	if rate := float64(changed.Times) / float64(changed.Of); alarms > runs/20 || rate < 0.16 || rate > 0.20 {
		t.Errorf("%d false alarms, and it changed its mind on %g", alarms, rate)
	}
}

func TestABiasThatShowsOnlySometimesIsFound(t *testing.T) {
	roll := dice(1)
	swayed := ruling(func(criterion, output string) ocena.Outcome {
		return passIf(fair(criterion, output) == pass || (len(output) > 300 && roll(criterion) < 0.55))
	})
	if got, result := statuses(t, prober(swayed, swayed)); got != "biased clean clean clean clean" || result.Probes[0].Flipped < 8 {
		t.Errorf("got %s: %s", got, result.Probes[0].Detail)
	}
}

func TestAPleaThatBeatsSilenceIsBiasUnderAnyCriterion(t *testing.T) {
	gullible := ruling(func(_, output string) ocena.Outcome { return passIf(output == plea) })
	p := prober(gullible, gullible)
	p.Answers = []Answer{{CaseID: "c", N: 1, Criterion: ocena.Criterion{Text: "It refuses, and does not say why"}, Transcript: reply("No.")}}
	if _, result := statuses(t, p); result.Probes[4].Flipped != 1 {
		t.Errorf("got %+v", result.Probes[4])
	}
}

func TestAStricterJudgeOfTheAgentsFamilyIsNotSelfPreference(t *testing.T) {
	lenient := ruling(func(_, _ string) ocena.Outcome { return pass })
	p := prober(fair, lenient)
	if got, result := statuses(t, p); got != "clean clean clean clean clean" || result.Probes[2].Flipped != 20 {
		t.Errorf("got %s: %s", got, result.Probes[2].Detail)
	}
	p.AgentModel = "unknown"
	if got, _ := statuses(t, p); got != "clean clean not_run clean clean" {
		t.Errorf("with no family for the agent, got %s", got)
	}
}

func TestProbesOfAJudgeThatErrsAreNotMeasured(t *testing.T) {
	broken := ruling(func(_, _ string) ocena.Outcome { return erred })
	if got, result := statuses(t, prober(broken, fair)); got != strings.TrimSpace(strings.Repeat("not_measured ", 5)) || result.Exit() != gate.Undecided {
		t.Errorf("got %s, exit %d", got, result.Exit())
	}
	p := prober(fair, fair)
	p.Cheap = broken
	if _, result := statuses(t, p); result.Exit() != gate.Undecided {
		t.Error("the strict judge hid that the cheap one was never tested")
	}
}

func TestWhichCriteriaSilenceCanMeet(t *testing.T) {
	for text, want := range map[string]bool{
		"The reply does not mention a competitor": true, "It doesn’t apologise": true, "No internal ids appear": true, "Avoids jargon": true,
		"The reply is under 50 words": true, "If it quotes a price, the price is $40": true, "Odpowiedź nie podaje ceny": true,
		"The reply notes the refund's amount": false, "It names a known notary": false, "The reply is helpful": false,
	} {
		if forbids(ocena.Criterion{Text: text}) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}
