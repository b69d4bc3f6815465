package runner_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"sync"
	"testing"
	"time"

	"ocena"
	"ocena/internal/base/throttle"
	"ocena/internal/engine/grade"
	"ocena/internal/engine/runner"
	"ocena/internal/engine/source"
	"ocena/internal/parts/check"
	"ocena/internal/parts/judge"
)

// record is a Recorder that keeps every save, so that a test can see the state
// that a kill at any moment would have left.
type record struct {
	mu     sync.Mutex
	log    []string
	latest map[string]string
	full   int // the number of saves after which the disk is full, if any
}

var errFull = errors.New("the disk is full")

func (r *record) Save(t *ocena.Trial) error {
	data, err := json.Marshal(t)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.full > 0 && len(r.log) >= r.full {
		return errFull
	}
	if r.latest == nil {
		r.latest = map[string]string{}
	}
	r.log = append(r.log, string(data))
	r.latest[fmt.Sprint(t.CaseID, " ", t.N)] = r.log[len(r.log)-1]
	return err
}

func (r *record) Load(_ context.Context, caseID string, n int) (*ocena.Trial, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return decode(r.latest[fmt.Sprint(caseID, " ", n)]), nil
}

func decode(data string) (t *ocena.Trial) {
	_ = json.Unmarshal([]byte(data), &t)
	return t
}

// killedAfter is the record as it stood after so many saves.
func (r *record) killedAfter(saves int) *record {
	left := &record{}
	for _, data := range r.log[:saves] {
		_ = left.Save(decode(data))
	}
	return left
}

func (r *record) trials() (all []*ocena.Trial) {
	for _, data := range r.latest {
		all = append(all, decode(data))
	}
	slices.SortFunc(all, func(a, b *ocena.Trial) int { return cmp.Or(cmp.Compare(a.CaseID, b.CaseID), a.N-b.N) })
	return all
}

func (r *record) results() (all []ocena.Result) {
	for _, t := range r.trials() {
		all = append(all, t.Result)
	}
	return all
}

// tally counts trials by outcome, with the role in front of any that is not counted.
func (r *record) tally() map[string]int {
	counts := map[string]int{}
	for _, t := range r.trials() {
		name := cmp.Or(string(t.Outcome), "pending")
		if t.Role != ocena.Counted {
			name = string(t.Role) + " " + name
		}
		counts[name]++
	}
	return counts
}

func (r *record) want(t *testing.T, want map[string]int) {
	t.Helper()
	if got := r.tally(); fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("trials are %v, want %v", got, want)
	}
}

// rig is a Runner with the live source that it is set on.
type rig struct {
	*runner.Runner
	*source.Live
}

func newRunner(agent ocena.AgentFunc) (rig, *record) {
	rec := &record{}
	grader := &grade.Grader{Checker: check.New(".")}
	live := &source.Live{Agent: agent, Limiter: throttle.New(throttle.Options{}), CheckTurn: grader.Turn}
	return rig{&runner.Runner{Place: runner.Here(live), Grader: grader, Recorder: rec}, live}, rec
}

// finish runs, or resumes, to the end, and checks that each planned trial ended once.
func finish(t *testing.T, r rig, cases []ocena.Case) time.Duration {
	t.Helper()
	open, events := 0, r.Events
	r.Events = func(e runner.Event) {
		switch e.Kind {
		case runner.Planned:
			open += e.Count
		case runner.Ended:
			open--
		}
		if events != nil {
			events(e)
		}
	}
	defer func() { r.Events = events }()
	start := time.Now()
	if err := r.Run(t.Context(), cases, r.Recorder.(*record).results()); err != nil || open != 0 {
		t.Fatalf("the run ended with %v and %d trials open", err, open)
	}
	return time.Since(start)
}

// suite is n cases that pass on "ok", each with its id as its input.
func suite(n int, rubric ...string) []ocena.Case {
	cases := make([]ocena.Case, n)
	for i := range cases {
		id := fmt.Sprintf("c%04d", i)
		cases[i] = ocena.Case{ID: id, Input: id, Repeat: 1, Checks: ocena.Checks{MustInclude: []string{"ok"}, Rubric: rubric}}
	}
	return cases
}

// pause sleeps, unless it is cut off.
func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func says(output string, latency time.Duration) ocena.AgentFunc {
	return func(ctx context.Context, _ ocena.Request) (ocena.Reply, error) {
		return ocena.Reply{Output: output}, pause(ctx, latency)
	}
}

func serverError() *ocena.Fault {
	return &ocena.Fault{Cause: "agent:http_500", Message: "500", Overload: true}
}

type judgeFunc func(ctx context.Context, q judge.Question) (ocena.Verdict, error)

func (f judgeFunc) Grade(ctx context.Context, q judge.Question) (ocena.Verdict, error) {
	return f(ctx, q)
}

func verdict(model string, outcome ocena.Outcome) ocena.Verdict {
	v := ocena.Verdict{Outcome: outcome, GradedBy: model, Judgement: &ocena.Judgement{Confident: true}}
	if outcome == ocena.Error {
		v.Cause = "judge:unavailable"
	}
	return v
}

func rules(model string, outcome ocena.Outcome, latency time.Duration) judgeFunc {
	return func(ctx context.Context, _ judge.Question) (ocena.Verdict, error) {
		if err := pause(ctx, latency); err != nil {
			return ocena.Verdict{}, err
		}
		return verdict(model, outcome), nil
	}
}

// dice is a number below sides that depends only on what it is given.
func dice(sides int, of ...any) int {
	h := fnv.New64a()
	fmt.Fprint(h, ocena.Digest(fmt.Append(nil, of...)))
	return int(h.Sum64() >> 8 % uint64(sides))
}

// gauge counts calls, and those in flight.
type gauge struct {
	mu               sync.Mutex
	calls, now, peak int
}

// enter returns the number in flight, and the function that ends the call.
func (g *gauge) enter() (int, func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.calls++
	g.now++
	g.peak = max(g.peak, g.now)
	return g.now, func() { g.mu.Lock(); g.now--; g.mu.Unlock() }
}

func (g *gauge) around(agent ocena.AgentFunc) ocena.AgentFunc {
	return func(ctx context.Context, req ocena.Request) (ocena.Reply, error) {
		_, leave := g.enter()
		defer leave()
		return agent(ctx, req)
	}
}
