//go:build unix

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"ocena/internal/testenv/fakellm"
)

var (
	kills    = flag.Int("kills", 7, "how many processes TestKilledRunsResume kills")
	killSeed = flag.Uint64("kill-seed", 1, "the seed of their kill points")
)

// killable is a project whose agent and judges always answer alike, and count their calls.
type killable struct {
	*team
	mu sync.Mutex
	// life numbers the processes, since a dead one's requests may arrive late.
	life   int
	counts map[string]int
	asked  map[string]int
	// reached is closed at the nth call to who.
	who     string
	nth     int
	reached chan struct{}
}

const killableCases, killableRepeats = 24, 2

func newKillable(t *testing.T) *killable {
	k := &killable{team: newSolo(t)}
	var cases strings.Builder
	for i := range killableCases {
		input := fmt.Sprintf(`"input": "c%d"`, i)
		if i%5 == 0 {
			input = fmt.Sprintf(`"turns": [{%s}, {"input": "again"}]`, input)
		}
		fmt.Fprintf(&cases, `{"id": "c%d", %s, "repeat": %d, "must_not_include": "answer c3 ", "rubric": "It helps."}`+"\n", i, input, killableRepeats)
	}
	k.write("evals/cases.jsonl", cases.String())
	k.write("evals/ocena.yaml", `agents: {main: {url: "${AGENT_URL}", headers: {Authorization: "${LIFE_TOKEN}"}}}`)
	k.serveAgent(func(w http.ResponseWriter, r *http.Request) {
		input := inputOf(r)
		k.mu.Lock()
		if r.Header.Get("Authorization") == k.token() {
			k.asked[input]++
		}
		k.mu.Unlock()
		k.count("agent")
		reply := map[string]any{"output": "answer " + input + " .", "model": "echo"}
		if input == "c7" {
			delete(reply, "output")
		}
		_ = json.NewEncoder(w).Encode(reply)
	})
	number := regexp.MustCompile(`answer c(\d+) `)
	k.serveJudges(func(r fakellm.Request) fakellm.Reply {
		i, _ := strconv.Atoi(number.FindStringSubmatch(r.Prompt())[1])
		cheap := strings.Contains(r.Model, "haiku")
		k.count(map[bool]string{true: "cheap", false: "strict"}[cheap])
		switch {
		case i%6 == 2, !cheap && i%6 == 4: // only the audit finds the second kind
			return fakellm.Fail("it does not help")
		case cheap && i%12 == 1:
			return fakellm.Verdict("pass", "low", "hard to say")
		}
		return fakellm.Pass()
	})
	return k
}

func (k *killable) token() string { return fmt.Sprintf("made-up-life-%d-token", k.life) }

func (k *killable) count(who string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.counts[who]++; who == k.who && k.counts[who] == k.nth {
		close(k.reached)
	}
}

// A killPoint is a pause after the nth call to the agent or a judge, after the
// database appears, or after the start.
type killPoint struct {
	after string
	nth   int
	pause time.Duration
}

// run starts a run, or resumes the one that is stored, and kills it at the point if it gets there.
func (k *killable) run(at killPoint) *process {
	line := "run"
	if runs, _ := k.stored("SELECT id FROM runs"); runs != nil {
		line = "run --resume"
	}
	saved, _ := k.stored("SELECT case_id FROM trials")
	k.mu.Lock()
	k.life++
	k.counts, k.asked, k.who, k.nth, k.reached = map[string]int{}, map[string]int{}, at.after, at.nth, make(chan struct{})
	line = "LIFE_TOKEN=" + k.token() + " " + line
	k.mu.Unlock()

	p := k.start(line)
	switch at.after {
	case "database":
		for _, err := os.Stat(k.path("evals/results.db")); err != nil && !p.over(); _, err = os.Stat(k.path("evals/results.db")) {
			time.Sleep(200 * time.Microsecond)
		}
	case "start":
	default:
		select {
		case <-k.reached:
		case <-p.ended:
		}
	}
	time.Sleep(at.pause)
	p.kill()

	k.mu.Lock()
	defer k.mu.Unlock()
	for _, id := range saved {
		if k.asked[id]++; k.asked[id] > killableRepeats {
			k.Errorf("the agent was asked again for a saved trial of %s", id)
		}
	}
	return p
}

func (p *process) over() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// stage says how far the stored run had got.
func (k *killable) stage() string {
	stage, err := k.stored(fmt.Sprintf(`SELECT CASE
		WHEN NOT EXISTS (SELECT 1 FROM runs) THEN 'before the run'
		WHEN EXISTS (SELECT 1 FROM results) THEN 'finished'
		WHEN count(*) < %d THEN 'agent'
		WHEN sum(outcome IN ('pass', 'fail', 'error')) < count(*) THEN 'ladder'
		ELSE 'audit or conclusion' END FROM trials`, killableCases*killableRepeats))
	if err != nil {
		return "before the tables"
	}
	return stage[0]
}

// outcome is all that must not depend on a kill.
func (k *killable) outcome() []string {
	return []string{
		k.mustStored("PRAGMA integrity_check"),
		k.mustStored("SELECT count(*) FROM runs"),
		k.mustStored("SELECT concat_ws('|', case_id, agent_model, passed, graded_by, reason) FROM results ORDER BY 1"),
		k.mustStored("SELECT concat_ws('|', case_id, trial, role, outcome, causes, graded_by, reason) FROM trials ORDER BY 1"),
		k.mustStored("SELECT concat_ws('|', case_id, trial, criterion, passed, graded_by, reason) FROM verdicts ORDER BY 1"),
	}
}

func TestKilledRunsResume(t *testing.T) {
	t.Parallel()
	const score = `28/48|14/24`
	whole := newKillable(t)
	began := time.Now()
	whole.run(killPoint{}).exits(1, score)
	took, calls, want := time.Since(began), whole.counts, whole.outcome()

	random := rand.New(rand.NewPCG(*killSeed, 0))
	upTo := func(most time.Duration) time.Duration { return time.Duration(random.Int64N(int64(most))) }
	point := func(i int) killPoint {
		switch who := []string{"agent", "cheap", "strict", "database", "start", "end"}[i%6]; who {
		case "database":
			return killPoint{after: who, pause: upTo(20 * time.Millisecond)}
		case "start":
			return killPoint{after: who, pause: upTo(took)}
		case "end":
			return killPoint{"strict", calls["strict"], upTo(10 * time.Millisecond)}
		default:
			return killPoint{who, 1 + random.IntN(calls[who]), upTo(time.Millisecond)}
		}
	}
	stages, killed := map[string]int{}, 0
	for i := 0; killed < *kills && !t.Failed(); i++ {
		points := []killPoint{point(i)}
		if i%5 == 4 { // the resume is killed too
			points = append(points, point(random.IntN(6)))
		}
		t.Run(fmt.Sprint(points), func(t *testing.T) {
			k := newKillable(t)
			for _, at := range points {
				if p := k.run(at); !p.cmd.ProcessState.Exited() {
					killed++
					stages[k.stage()]++
				}
			}
			if finished, _ := k.stored("SELECT id FROM runs WHERE gate_exit = 1"); finished != nil {
				k.start("show").exits(0, score)
			} else {
				k.run(killPoint{}).exits(1, score)
			}
			if diff := cmp.Diff(want, k.outcome()); diff != "" {
				t.Error(diff)
			}
		})
	}
	t.Logf("%d processes were killed, at these stages: %v", killed, stages)
}
