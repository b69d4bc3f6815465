//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// onSmallDisk runs a script in a copy of the project, on a file system of 4 MiB
// that only the script sees. There, fill takes all the room that is left.
func (m *team) onSmallDisk(script string) *process {
	m.Helper()
	disk := m.TempDir()
	if out, err := exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "tmpfs", disk).CombinedOutput(); err != nil {
		m.Skipf("skipped: a test cannot mount a small file system here: %v %s", err, out)
	}
	m.write("script", `mount -t tmpfs -o size=4m tmpfs "$1" && cp -r evals "$1" && cd "$1" || exit 9
		fill() { cat /dev/zero >>filler 2>/dev/null || true; }
		set -ex
		`+script)
	return m.inShell(`exec unshare -rm sh script "$@"`, disk)
}

func threeLargeRuns(t *testing.T) *team {
	m := newSolo(t)
	m.write("evals/cases.jsonl", `{"id": "c", "repeat": 5, "must_include": "ok", "input": "`+strings.Repeat("long ", 8000)+`"}`)
	for range 3 {
		m.start("run").exits(0)
	}
	return m
}

func TestAFullDiskCanBeReadAndPruned(t *testing.T) {
	t.Parallel()
	for name, fill := range map[string]string{
		"by another program": `fill`,
		// This leaves a log that there is no room to fold into the database.
		"by a run": `"$OCENA" run --repeat 100 || test $? = 3; fill`,
	} {
		t.Run(name, func(t *testing.T) {
			m := threeLargeRuns(t)
			temp := t.TempDir()
			m.env = append(m.env, "TMPDIR="+temp)
			m.onSmallDisk(fill+`
				"$OCENA" history | grep -c '5/5'
				"$OCENA" show latest~1 c | grep -c 'ok long'
				"$OCENA" export latest~1 | grep -c '"end"'
				"$OCENA" prune --keep 1 --dry-run
				before=$(cat evals/results.db* | wc -c)
				"$OCENA" prune --keep 1 --yes
				test $(cat evals/results.db* | wc -c) -lt $((before - 700000))
				test ! -L evals/results.db
				"$OCENA" show latest~2 c | grep 'was pruned'
				"$OCENA" run`).exits(0, "To remove: 10 transcripts", "Removed", "5/5 pass")
			if left, _ := filepath.Glob(filepath.Join(temp, "ocena-prune-*")); left != nil {
				t.Errorf("%v was left behind", left)
			}
		})
	}
}

func TestPruningWithNoRoomAnywhereLosesNothing(t *testing.T) {
	t.Parallel()
	threeLargeRuns(t).onSmallDisk(`mkdir tmp; fill
		TMPDIR=$PWD/tmp "$OCENA" prune --keep 1 --yes || test $? = 2
		"$OCENA" show latest~2 c | grep -c 'ok long'
		rmdir tmp`).exits(0, "disk is full.*TMPDIR")
}

func TestADatabaseThatAKilledPruneLeftElsewhereMovesBack(t *testing.T) {
	t.Parallel()
	m := threeLargeRuns(t)
	path := m.path("evals/results.db")
	copied := filepath.Join(t.TempDir(), "ocena-prune-1", "db")
	m.check(os.Mkdir(filepath.Dir(copied), 0o700))
	m.check(os.Rename(path, copied))
	m.check(os.Symlink(copied, path))
	m.write("evals/results.db-wal", "the old file's log")

	m.start("show").exits(0, "5/5")
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		t.Errorf("the database is %v, %v", info, err)
	}
	if _, err := os.Stat(filepath.Dir(copied)); err == nil {
		t.Error("the copy was left behind")
	}
}
