//go:build unix

package main

import (
	"database/sql"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ocena/internal/parts/store"
)

// File modes do not bind root, so with this variable the test binary becomes nobody.
const unprivileged = "OCENA_TEST_UNPRIVILEGED"

func init() {
	if os.Getenv(unprivileged) != "" && os.Getuid() == 0 {
		if err := syscall.Setuid(65534); err != nil {
			panic(err)
		}
	}
}

// used is a project with a finished run, a label, a draft and an exported run.
// Its text is long, so that a limit on files can stop any one write and spare the rest.
func used(t *testing.T) *team {
	m := newSolo(t)
	m.cases(3, `"rubric": "It is polite.", "note": "`+strings.Repeat("n", 20_000)+`"`)
	for i, input := range []string{"How long do returns take?", "Where is my parcel now?"} {
		m.write(fmt.Sprint("trace", i), fmt.Sprintf(`{"id": "t%d", "input": "%s%s", "output": "In 3 days."}`, i, input, strings.Repeat(fmt.Sprint(" w", i), 2000)))
	}
	for _, line := range []string{"run", "review latest c0 --verdict pass", "import langfuse trace0", "export -o run.jsonl"} {
		m.start(line).exits(0)
	}
	return m
}

// keeps requires that files are as they were, apart from the database's and empty ones.
func (m *team) keeps(before map[string]string) {
	m.Helper()
	before, after := maps.Clone(before), m.files()
	for _, files := range []map[string]string{before, after} {
		maps.DeleteFunc(files, func(name, text string) bool { return strings.Contains(name, "results.db") || text == "" })
	}
	if diff := cmp.Diff(before, after); diff != "" {
		m.Errorf("files changed: %.1000s", diff)
	}
	m.wantStored("PRAGMA integrity_check", "ok")
}

// fullAt is a limit on every file's size, which stands in for a full disk.
func fullAt(bytes int) string { return fmt.Sprint("-f ", bytes/512) }

func TestAFullDiskStopsARunThatCanBeResumed(t *testing.T) {
	t.Parallel()
	for _, room := range []int{0, 4 << 10, 40 << 10, 300 << 10, 800 << 10} {
		m := newSolo(t)
		var cases strings.Builder
		for i := range 40 {
			fmt.Fprintf(&cases, `{"id": "c%d", "input": "%s", "repeat": 3, "must_include": "ok"}`+"\n", i, strings.Repeat("x", 4000))
		}
		m.write("evals/cases.jsonl", cases.String())
		p := m.under(fullAt(room), "run")
		<-p.ended
		if runs, _ := m.stored("SELECT id FROM runs"); runs == nil {
			p.exits(2, "disk is full|file too large")
			m.start("run").exits(0, "120 pass")
		} else {
			p.exits(3, "disk is full.*--resume")
			m.wantStored("SELECT count(*) FROM results", "0")
			m.start("run --resume").exits(0, "120 pass")
		}
		m.wantStored("PRAGMA integrity_check", "ok")
	}
}

func TestAFullDiskDamagesNoFile(t *testing.T) {
	t.Parallel()
	m := used(t)
	long := strings.Repeat("n", 60_000)
	for _, test := range []struct {
		line string
		room int
	}{
		{"export -o run.jsonl", 50_000},
		{"review latest c1 --verdict fail --note " + long, 50_000},
		{"review latest c0 --verdict fail --note " + long, 100_000},
		{"import langfuse trace1", 10_000},
		{"promote --all", 62_000},
		{"add new --input " + long, 100_000},
	} {
		before := m.files()
		m.under(fullAt(test.room), test.line).exits(2, "file too large")
		m.keeps(before)
		m.start(test.line).exits(0)
	}
}

func TestInitLeavesNoHalfOfAFile(t *testing.T) {
	t.Parallel()
	whole, cut := newSolo(t), newSolo(t)
	cut.env = whole.env
	whole.start("init").exits(0)
	for _, room := range []int{0, 512, 4096} {
		cut.under(fullAt(room), "init").exits(2, "file too large")
	}
	cut.start("init").exits(0)
	if diff := cmp.Diff(whole.files(), cut.files()); diff != "" {
		t.Errorf("%.1000s", diff)
	}
}

func TestAResultThatIsNotDeliveredIsNoSuccess(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("skipped: there is no /dev/full")
	}
	m := used(t)
	for line, code := range map[string]int{
		"run --junit /dev/full": 3, "run --html /dev/full": 3, "regrade --junit /dev/full": 3, "export -o /dev/full": 2,
	} {
		m.start(line).exits(code, "no space left")
	}
	for _, line := range []string{"run", "run --json", "show", "history --json", "export", "diff latest~1 latest --format markdown", "health", "judge calibrate"} {
		p := m.inShell(`exec "$OCENA" "$@" >/dev/full`, line)
		if <-p.ended; p.cmd.ProcessState.ExitCode() < 2 || !strings.Contains(p.text(), "no space left") {
			t.Errorf("%s ended with %v", line, p.cmd.ProcessState)
		}
	}
}

func TestAReadOnlyProjectCanBeReadAndIsNotChanged(t *testing.T) {
	t.Parallel()
	for name, folder := range map[string]os.FileMode{"files": 0o777, "files and folder": 0o555} {
		t.Run(name, func(t *testing.T) {
			m := used(t)
			m.program, m.env = "ocena", append(m.env, unprivileged+"=1", "GORACE=atexit_sleep_ms=0")
			m.check(os.Chmod(filepath.Dir(t.TempDir()), 0o755)) // the test's own folder is private
			before := m.files()
			allow := func(file, folder os.FileMode) {
				for name := range before {
					m.check(os.Chmod(m.path(name), file))
				}
				m.check(os.Chmod(m.path("evals"), folder))
			}
			allow(0o444, folder)
			defer allow(0o666, 0o777)
			m.start("show").exits(0, "3/3 pass")
			m.start("history").exits(0, "3/3 pass")
			m.start("export").exits(0, `"end"`)
			m.start("run").exits(2, "results.db.*can be written")
			m.start("review latest c1 --verdict fail").exits(2, "permission denied")
			m.start("promote --all").exits(2, "permission denied")
			if !maps.Equal(before, m.files()) {
				t.Error("a file was changed or left behind")
			}
			allow(0o666, 0o777)
			m.start("run").exits(0, "3/3 pass")
		})
	}
}

func TestADatabaseThatCannotBeUsedIsLeftAsItIs(t *testing.T) {
	t.Parallel()
	m := used(t)
	const name, page = "evals/results.db", 4096
	whole := m.read(name)
	newer := filepath.Join(t.TempDir(), "newer.db")
	m.check(os.WriteFile(newer, []byte(whole), 0o666))
	db, err := sql.Open("sqlite", newer)
	m.check(err)
	_, err = db.Exec("INSERT INTO " + store.VersionTable + " (version_id, is_applied) VALUES (999, 1)")
	m.check(err)
	m.check(db.Close())
	fromTheFuture, err := os.ReadFile(newer)
	m.check(err)

	for text, want := range map[string]string{
		string(fromTheFuture): "upgrade ocena",
		whole[:len(whole)/2]:  "damaged",
		whole[100:]:           "left untouched",
		whole[:page] + strings.Repeat("\xff", len(whole)-page):       "damaged",
		whole[:page] + strings.Repeat("\x00", page) + whole[2*page:]: "damaged",
	} {
		m.write(name, text)
		for _, line := range []string{"run", "run --resume", "show", "history", "prune --keep 1 --yes", "import run run.jsonl"} {
			m.start(line).exits(2, "results.db.*"+want)
			if m.read(name) != text {
				t.Fatalf("%s changed a database that is refused with %q", line, want)
			}
		}
		m.start("show run.jsonl").exits(0, "3/3 pass")
	}
}
