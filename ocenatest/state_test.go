package ocenatest_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"ocena"
	"ocena/ocenatest"
)

func TestSuitesThatShareAStateTakeTurns(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "evals"), 0o777))
	settings := `agents: {main: {command: [unused], setup: ["true"]}}`
	must(t, os.WriteFile(filepath.Join(dir, "evals", "ocena.yaml"), []byte(settings), 0o666))
	must(t, os.WriteFile(filepath.Join(dir, "evals", "cases.jsonl"), []byte(good), 0o666))
	var state sync.Mutex
	alone := func(context.Context, ocena.Request) (ocena.Reply, error) {
		if !state.TryLock() {
			return ocena.Reply{}, errors.New("two suites share the state")
		}
		defer state.Unlock()
		time.Sleep(300 * time.Millisecond)
		return ocena.Reply{Output: "yes"}, nil
	}
	var suites sync.WaitGroup
	for _, name := range []string{"first", "second"} {
		suites.Go(func() {
			t.Run(name, func(t *testing.T) { ocenatest.Run(t, ocenatest.Suite{Dir: dir, Agent: "main", Func: alone}) })
		})
	}
	suites.Wait()
}
