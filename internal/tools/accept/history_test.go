package accept_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"ocena"
	"ocena/internal/base/git"
	"ocena/internal/engine/gate"
	"ocena/internal/engine/project"
	"ocena/internal/engine/run"
	"ocena/internal/parts/casefile"
	"ocena/internal/parts/store"
	"ocena/internal/parts/store/sqlite"
	"ocena/internal/tools/accept"
)

var histories = flag.Int("histories", 8, "how many random histories to play")

// check is one of the words that the agent's reply to an input must hold.
type check struct{ input, word string }

var words = []string{"alpha", "beta"}

// world is a project in git, and a hosted agent whose checks can break at any time.
type world struct {
	*testing.T
	*project.Project
	random *rand.Rand
	log    []string
	cases  []ocena.Case

	mu sync.Mutex
	// brokenAt is the step from which a check has always failed.
	brokenAt map[check]int
	down     string
	step     int

	// waived checks were given up on purpose.
	waived map[check]bool
	// seenBy has, for each run, the checks that failed in all of its trials.
	seenBy       map[string][]check
	startedAt    map[string]int
	accepts      bool
	green, stops int
}

func (w *world) answer(_ context.Context, req ocena.Request) (ocena.Reply, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if req.Input == w.down {
		return ocena.Reply{}, &ocena.Fault{Cause: "agent:http_400", Message: "down"}
	}
	reply := ocena.Reply{Cost: new(1.0)}
	for _, word := range words {
		_, broken := w.brokenAt[check{req.Input, word}]
		if !broken && req.Input != "hopeless" && (req.Input != "flaky" || w.random.IntN(4) > 0) {
			reply.Output += word + " "
		}
	}
	return reply, nil
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatalf("%v\n%s", err, strings.Join(w.log, "\n"))
	}
}

func (w *world) note(format string, args ...any) { w.log = append(w.log, fmt.Sprintf(format, args...)) }

func (w *world) commit() {
	_ = os.Remove(w.Path("cases.jsonl"))
	w.must(casefile.Append(w.Path("cases.jsonl"), w.cases...))
	_, err := git.Run(w.Context(), w.Dir, "add", "-A")
	w.must(err)
	_, err = git.Run(w.Context(), w.Dir, "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-q", "--allow-empty", "-m", "next")
	w.must(err)
}

func pick[T any](w *world, from ...T) T { return from[w.random.IntN(len(from))] }

func (w *world) request() run.Request {
	request := run.Request{Host: run.Host{Func: w.answer}, Concurrency: 1}
	if w.random.IntN(4) == 0 {
		request.Globs = []string{pick(w, w.cases...).ID}
	}
	if w.random.IntN(6) == 0 {
		request.CaseFiles = []string{"evals/cases.jsonl"}
	}
	return request
}

// nameBaseline names one in any way. Naming a run by its id gives up what failed in it.
func (w *world) nameBaseline() string {
	name := pick(w, "", "", "none", "latest", "latest", "latest~1", "last-good", "last-good", "HEAD", "HEAD~1", "main")
	if w.random.IntN(25) > 0 {
		return name
	}
	named, err := w.Resolve(w.Context(), "latest", nil)
	w.must(err)
	for _, c := range w.seenBy[named.ID] {
		w.waived[c] = true
	}
	return named.ID
}

// execute carries out a request, and holds its exit code to the property.
func (w *world) execute(request run.Request) {
	spec, err := run.Plan(w.Context(), w.Project, request)
	if err != nil {
		w.note("refused %+v: %v", request.Options, err)
		return
	}
	result, err := run.Execute(w.Context(), spec, run.Env{})
	w.must(err)
	w.note("exit %d of %s: resume %v, %+v\n   %s", result.Gate.Exit, result.ID, request.Resume, result.Options, result.Gate.Data)
	w.observe(result.Run.Run)
	tolerant := result.Options.MinPassRate != nil && result.Baseline.Hash == ""
	if result.Gate.Exit == gate.Holds {
		w.green++
	}
	for _, c := range w.seenBy[result.ID] {
		selected := slices.ContainsFunc(spec.Cases(), func(one ocena.Case) bool { return one.Input == c.input })
		marked := slices.ContainsFunc(spec.Cases(), func(one ocena.Case) bool { return one.Input == c.input && one.KnownFailure != "" })
		switch {
		case !selected || w.waived[c] || tolerant:
		case marked && result.Options.Baseline != "": // only the accepted baseline outweighs the mark
		case result.Gate.Exit == gate.Holds:
			w.Fatalf("exit 0 although %v always fails:\n%s", c, strings.Join(w.log, "\n"))
		default:
			w.stops++
		}
	}
}

func (w *world) observe(r *store.Run) {
	if r.Parent != "" {
		w.seenBy[r.ID] = w.seenBy[r.Parent]
		return
	}
	if _, resumed := w.startedAt[r.ID]; !resumed {
		w.startedAt[r.ID] = w.step
	}
	w.seenBy[r.ID] = nil
	for c, since := range w.brokenAt {
		if since <= w.startedAt[r.ID] {
			w.seenBy[r.ID] = append(w.seenBy[r.ID], c)
		}
	}
}

func (w *world) accept(worse bool) {
	opts := accept.Options{Request: w.request(), Worse: worse, Fresh: w.random.IntN(2) == 0}
	if w.step == 0 {
		opts.Globs = nil
	}
	opts.Repeat = pick(w, 0, 3)
	plan, err := accept.Prepare(w.Context(), w.Project, opts)
	w.must(err)
	outcome, err := plan.Execute(w.Context(), run.Env{})
	w.must(err)
	w.note("accept %v, worse %v: exit %d", opts.Globs, worse, outcome.Exit)
	if outcome.Run != nil {
		w.observe(outcome.Run.Run)
	}
	// Stored trials may show a break that is mended by now.
	for _, seen := range w.seenBy {
		for _, c := range seen {
			selected := slices.ContainsFunc(w.cases, func(one ocena.Case) bool {
				return one.Input == c.input && (opts.Globs == nil || opts.Globs[0] == one.ID)
			})
			if worse && selected && outcome.Exit == gate.Holds {
				w.waived[c] = true
			}
		}
	}
	w.commit()
}

func (w *world) edit() {
	at := w.random.IntN(len(w.cases))
	c := &w.cases[at]
	switch kind := w.random.IntN(5); {
	case kind == 0:
		c.ID += "x"
	case kind == 1:
		c.MustNotInclude = []string{"harmless" + strconv.Itoa(w.step)}
	case kind == 2:
		slices.Reverse(c.MustInclude)
		c.Tags = []string{"tag" + strconv.Itoa(w.step)}
	case kind == 3 && len(w.cases) > 3:
		w.cases = slices.Delete(w.cases, at, at+1)
	case kind == 4 && w.accepts && w.random.IntN(2) == 0:
		c.KnownFailure = "later"
	default:
		id := "new" + strconv.Itoa(w.step)
		w.cases = append(w.cases, ocena.Case{ID: id, Input: id, Checks: ocena.Checks{MustInclude: slices.Clone(words)}})
	}
	w.note("edited to %s", w.cases[min(at, len(w.cases)-1)].ID)
	w.commit()
}

func (w *world) act() {
	request := w.request()
	solid := check{"solid" + strconv.Itoa(w.random.IntN(4)), pick(w, words...)}
	switch roll := w.random.IntN(100); {
	case roll < 10:
		if _, broken := w.brokenAt[solid]; !broken {
			w.brokenAt[solid] = w.step
			w.note("broke %v", solid)
		}
	case roll < 15:
		clear(w.brokenAt)
		w.note("mended all")
	case roll < 23:
		w.commit()
		w.note("committed")
	case roll < 33:
		w.edit()
	case roll < 37:
		w.down = solid.input
		request.Baseline = w.nameBaseline()
		w.execute(request)
		w.down = ""
	case roll < 42:
		request.Baseline, request.Budget = w.nameBaseline(), new(3.0)
		w.execute(request)
	case roll < 48:
		w.execute(run.Request{Host: request.Host, Resume: true, Concurrency: 1, Options: store.Options{Budget: new(1000.0)}})
	case roll < 56:
		request.Regrade, request.Baseline = pick(w, "latest", "latest~1"), w.nameBaseline()
		w.execute(request)
	case roll < 60:
		request.Baseline, request.MinPassRate = "none", new(10.0)
		w.execute(request)
	case roll < 68 && w.accepts:
		w.accept(w.random.IntN(8) == 0)
	default:
		request.Baseline, request.Repeat = w.nameBaseline(), pick(w, 0, 0, 3)
		w.execute(request)
	}
}

func newWorld(t *testing.T, seed int) *world {
	env := project.Env{WorkDir: t.TempDir(), Getenv: func(string) string { return "" }, Now: time.Now, OpenStore: sqlite.Open}
	w := &world{
		T: t, Project: project.At(env.WorkDir, env), random: rand.New(rand.NewPCG(uint64(seed), 14)), accepts: seed%2 == 0,
		brokenAt: map[check]int{}, waived: map[check]bool{}, seenBy: map[string][]check{}, startedAt: map[string]int{},
	}
	t.Cleanup(func() { w.must(w.Close()) })
	inputs := []string{"solid0", "solid1", "solid2", "solid3", "flaky", "hopeless"}
	for _, input := range inputs[:4+seed%3] {
		w.cases = append(w.cases, ocena.Case{ID: input, Input: input, Checks: ocena.Checks{MustInclude: slices.Clone(words)}})
	}
	w.must(w.Ignore("results.db*"))
	w.must(os.WriteFile(w.Path("ocena.yaml"), []byte("agents: {main: {command: [unused]}}"), 0o666))
	_, err := git.Run(t.Context(), w.Dir, "init", "-q", "-b", "main")
	w.must(err)
	w.commit()
	return w
}

// A check that was solid when the history began, and now always fails, never
// gives exit 0, short of accept --worse or a worse run that is named by its id.
func TestNoHistoryTurnsABrokenCheckGreen(t *testing.T) {
	green, stops := 0, 0
	for seed := range *histories {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			w := newWorld(t, seed)
			w.execute(run.Request{Host: run.Host{Func: w.answer}, Concurrency: 1})
			if w.accepts {
				w.accept(false)
			}
			for w.step = 1; w.step <= 40; w.step++ {
				w.act()
			}
			green, stops = green+w.green, stops+w.stops
		})
	}
	if t.Logf("%d runs were green, and a broken check stopped %d", green, stops); green < *histories || stops < *histories {
		t.Error("the histories test too little")
	}
}
