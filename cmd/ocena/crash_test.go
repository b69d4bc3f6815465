//go:build unix

package main

import (
	"fmt"
	"os"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"ocena/internal/testenv"
	"ocena/internal/testenv/pgtest"
)

// wantOneEach requires one result, one transcript and one verdict for each trial.
func (m *team) wantOneEach(trials int) {
	m.Helper()
	m.want(`SELECT concat_ws(' ', count(*), count(DISTINCT (case_id, trial)), (SELECT count(*) FROM transcripts),
		(SELECT count(*) FROM verdicts WHERE criterion LIKE 'equals%'), (SELECT count(*) FROM river_job))
		FROM trials WHERE outcome IN ('pass', 'fail') AND run_finished = 1`, fmt.Sprintf("%d %[1]d %[1]d %[1]d 0", trials))
}

func TestKilledWorkersTrialsAreTakenOverButNotSlowOnes(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	m := newTeam(t, pgtest.URL(t), 12, func(c agentCall) map[string]any {
		if c.nth == 1 && len(c.input) == 2 && c.input < "c4" {
			return c.awaits(release, "ok")
		}
		return says("ok")
	})
	m.env = append(m.env, hasty)
	workers := m.workers(2, "--concurrency 2")
	run := m.start("run --distributed")
	m.untilCalled(4)
	workers[0].kill()
	run.untilSays("lost 2 trials")
	// The other's two trials are older by now than those that were taken back.
	time.Sleep(hastySilence / 3)
	close(release)
	run.exits(0, "12/12 pass")
	m.wantCalls(14)
	m.wantOneEach(12)
}

func TestKilledWorkersCallIsChargedAtItsWorst(t *testing.T) {
	t.Parallel()
	m := newTeam(t, pgtest.URL(t), 9, func(c agentCall) map[string]any {
		if c.input == "c1" && c.nth == 1 {
			<-c.gone
		}
		return map[string]any{"output": "ok", "cost": 0.25}
	})
	m.env = append(m.env, hasty)
	doomed := m.workers(1, "--concurrency 1")[0]
	run := m.start("run --distributed --budget 1.5")
	m.untilCalled(2)
	doomed.kill()
	m.workers(1, "")
	// Three answers and $0.50 for the lost call leave too little for another.
	run.exits(3, "the budget is spent")
	m.want("SELECT count(*) FROM trials", "3")
}

func TestLateDuplicateNeverReplacesAnOutcome(t *testing.T) {
	t.Parallel()
	late, last := make(chan struct{}), make(chan struct{})
	m := newTeam(t, pgtest.URL(t), 2, func(c agentCall) map[string]any {
		switch {
		case c.input == "c1":
			return c.awaits(last, "ok")
		case c.nth == 1:
			return c.awaits(late, "ok")
		}
		return says("wrong")
	})
	m.env = append(m.env, hasty)
	frozen := m.workers(1, "--concurrency 1")[0]
	run := m.start("run --distributed")
	m.untilCalled(1)
	frozen.signal(syscall.SIGSTOP)
	m.workers(1, "--concurrency 2")
	m.until("the second delivery", func() bool { return m.value("SELECT outcome FROM trials") == "fail" })
	close(late)
	frozen.signal(syscall.SIGCONT)
	frozen.signal(os.Interrupt)
	frozen.exits(0, "after 1 trial")
	close(last)
	run.exits(1, "1/2 pass", "FAIL c0")
	m.wantOneEach(2)
}

func TestRunOutlastsARestartOfPostgreSQL(t *testing.T) {
	t.Parallel()
	server, release := pgtest.Start(t), make(chan struct{})
	var calls atomic.Int64
	m := newTeam(t, server.URL, 150, func(c agentCall) map[string]any {
		if calls.Add(1) > 140 {
			return c.awaits(release, "ok")
		}
		time.Sleep(20 * time.Millisecond)
		return says("ok")
	})
	m.env = append(m.env, hasty)
	m.workers(2, "")
	run := m.start("run --distributed --budget 1")
	m.untilCalled(20)
	server.Restart()
	close(release)
	run.exits(0, "150/150 pass")
	m.wantOneEach(150)
}

func TestCoordinatorIsInterruptedKilledAndResumed(t *testing.T) {
	t.Parallel()
	var hungUp atomic.Int64
	m := newTeam(t, pgtest.URL(t), 3, func(c agentCall) map[string]any {
		if c.input == "c1" && c.nth <= 2 {
			<-c.gone
			hungUp.Add(1)
		}
		if c.input == "c0" && c.nth == 1 {
			return says("wrong")
		}
		return says("ok")
	})
	w := m.workers(1, "--concurrency 1")[0]
	run := m.start("run --distributed")
	m.untilCalled(2)
	m.start("run --resume").exits(2, "still under way")
	run.signal(os.Interrupt)
	run.exits(130, "interrupted")
	m.until("the worker to hang up", func() bool { return hungUp.Load() == 1 })

	run = m.start("run --resume")
	m.untilCalled(3)
	run.kill()
	m.until("the lock to go", func() bool {
		return m.value("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objid::bigint = "+
			"(SELECT hashtextextended('ocena ' || current_schema() || ' run ' || id, 0) & 4294967295 FROM runs)") == "0"
	})
	m.start("run --resume").exits(1, "2/3 pass", "FAIL c0")
	m.wantCalls(5)
	m.wantOneEach(3)
	w.signal(syscall.SIGTERM)
	w.exits(0)
	m.want("SELECT count(*) FROM workers", "0")
}

// BenchmarkWorkers times one suite, from the coordinator's start to its exit,
// with one worker process and then with four.
func BenchmarkWorkers(b *testing.B) {
	const cases, latency, target = 128, time.Second, 3.5
	timed := func(workers int) float64 {
		m := newTeam(b, pgtest.URL(b), cases, func(agentCall) map[string]any { time.Sleep(latency); return says("ok") })
		m.program = testenv.Binary(b)
		for _, w := range m.workers(workers, "--concurrency 4") {
			defer w.kill()
		}
		start := time.Now()
		m.start("run --distributed").exits(0)
		defer m.wantOneEach(cases)
		return time.Since(start).Seconds()
	}
	for b.Loop() {
		one, four := timed(1), timed(4)
		b.ReportMetric(one, "s/1-worker")
		b.ReportMetric(four, "s/4-workers")
		if b.ReportMetric(one/four, "times-faster"); one/four < target {
			b.Errorf("four workers are %.2f times as fast as one, short of %.1f", one/four, target)
		}
	}
}
