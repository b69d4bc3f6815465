//go:build unix

package main

import (
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// killWhen kills the process as soon as something holds, unless it ends first.
func (p *process) killWhen(holds func() bool) {
	for !p.over() && !holds() {
		time.Sleep(100 * time.Microsecond)
	}
	p.kill()
}

func (m *team) matches(pattern string) []string {
	found, err := fs.Glob(os.DirFS(m.dir), pattern)
	m.check(err)
	return found
}

func (m *team) size(name string) int64 {
	info, err := os.Stat(m.path(name))
	if err != nil {
		return 0
	}
	return info.Size()
}

func TestAKilledPromotionIsAllOrNothing(t *testing.T) {
	t.Parallel()
	const drafts = 300
	for _, moment := range []string{"evals/.pending/promotion.json", "evals/cases.jsonl.ocena-*", "evals/drafts.jsonl.seen*", "evals/drafts.jsonl.ocena-*"} {
		m := newSolo(t)
		m.cases(1, `"must_include": "ok"`)
		var lines strings.Builder
		for i := range drafts {
			fmt.Fprintf(&lines, `{"id": "d%d", "input": "%d%s", "must_include": "ok"}`+"\n", i, i, strings.Repeat("x", 10_000))
		}
		m.write("evals/drafts.jsonl", lines.String())
		m.start("promote --all").killWhen(func() bool { return m.matches(moment) != nil })

		m.start("run --case c0").exits(0)
		promoted := strings.Count(m.read("evals/cases.jsonl"), "\n") - 1
		left := strings.Count(m.read("evals/drafts.jsonl"), "\n")
		if promoted+left != drafts || promoted != 0 && left != 0 {
			t.Errorf("killed at %s: %d drafts were promoted, and %d are left", moment, promoted, left)
		}
		if litter := append(m.matches("evals/*~"), m.matches("evals/.pending/*.json*")...); litter != nil {
			t.Errorf("killed at %s: %v was left behind", moment, litter)
		}
	}
}

func TestAKilledLabellingReachesTheDatabase(t *testing.T) {
	t.Parallel()
	m := newSolo(t)
	m.cases(1, `"rubric": ["It helps.", "It is polite."]`)
	m.start("run").exits(0)
	// While another program writes, the label can get no further than the file.
	db, err := sql.Open("sqlite", m.path("evals/results.db"))
	m.check(err)
	db.SetMaxOpenConns(1)
	_, err = db.Exec("BEGIN IMMEDIATE")
	m.check(err)
	m.start("review latest c0 --verdict pass --note fine").killWhen(func() bool { return m.size("evals/labels.jsonl") > 0 })
	m.check(db.Close())
	const human = "SELECT count(*) FROM verdicts WHERE graded_by = 'human' AND reason = 'fine'"
	m.wantStored(human, "0")

	labels := m.read("evals/labels.jsonl")
	m.start("history").exits(0)
	m.wantStored(human, "2")
	if m.read("evals/labels.jsonl") != labels || strings.Count(labels, "\n") != 2 {
		t.Errorf("the labels were\n%s\nand are\n%s", labels, m.read("evals/labels.jsonl"))
	}
}

func TestAKilledPruningIsAllOrNothingAndGivesTheSpaceBack(t *testing.T) {
	t.Parallel()
	m := newSolo(t)
	m.write("evals/cases.jsonl", `{"id": "c", "repeat": 20, "must_include": "ok", "input": "`+strings.Repeat("long ", 8000)+`"}`)
	for range 4 {
		m.start("run").exits(0)
	}
	whole := m.read("evals/results.db")
	for _, logged := range []int64{1, 50_000, 500_000} {
		m.write("evals/results.db", whole)
		m.start("prune --keep 1 --yes").killWhen(func() bool { return m.size("evals/results.db-wal") >= logged })
		m.start("history").exits(0)
		kept, size := m.mustStored("SELECT count(*) FROM transcripts"), m.size("evals/results.db")
		if kept != "80" && (kept != "20" || size > int64(len(whole))/2) {
			t.Errorf("%s transcripts are left, in %d of %d bytes", kept, size, len(whole))
		}
	}
}

func TestAKilledBisectLeavesNoCopyOfTheEnvFile(t *testing.T) {
	t.Parallel()
	m := newSolo(t)
	temp := t.TempDir()
	m.env = append(m.env, "TMPDIR="+temp, "MARKS="+temp)
	git := func(args ...string) string {
		cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
		cmd.Dir = m.dir
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("git %v: %v: %s", args, err, out)
		}
		return string(out)
	}
	m.cases(1, `"must_include": "ok"`)
	m.write("evals/ocena.yaml", "agents: {main: {command: [sh, agent.sh]}}")
	m.write("agent.sh", `touch "$MARKS/started"; while test -e "$MARKS/started"; do sleep 0.05; done`)
	m.write(".gitignore", ".env\nevals/.gitignore\n")
	m.write(".env", "KEY=made-up")
	git("init", "-q")
	git("add", "-A")
	git("commit", "-qm", "first")
	git("commit", "-qm", "second", "--allow-empty")
	copies := func() []string {
		found, _ := filepath.Glob(filepath.Join(temp, "ocena-bisect-*", "checkout", "*", ".env"))
		return found
	}

	search := m.start("bisect HEAD~1 HEAD")
	m.until("the agent", func() bool { _, err := os.Stat(filepath.Join(temp, "started")); return err == nil })
	m.start("history").exits(0)
	if copies() == nil {
		t.Fatal("the checkout of a search that is under way has no .env")
	}
	search.kill()
	m.start("history").exits(0)
	if left, _ := filepath.Glob(filepath.Join(temp, "ocena-bisect-*")); left != nil {
		t.Errorf("%v was left behind", left)
	}
	if trees, status := git("worktree", "list"), git("status", "--porcelain"); strings.Count(trees, "\n") != 1 || status != "" {
		t.Errorf("git has the worktrees\n%s\nand the changes\n%s", trees, status)
	}
}
