package ocenatest_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"ocena"
	"ocena/ocenatest"
)

func TestEnvFileHoldsOnlyWhileTheSuiteRuns(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "evals"), 0o777))
	must(t, os.WriteFile(filepath.Join(dir, "evals", "cases.jsonl"), []byte(good), 0o666))
	must(t, os.WriteFile(filepath.Join(dir, ".env"), []byte("SHOP_ANSWER=yes"), 0o666))
	t.Setenv("OCENA_EVAL", "1")
	ocenatest.Run(t, ocenatest.Suite{Dir: dir, Func: func(context.Context, ocena.Request) (ocena.Reply, error) {
		return ocena.Reply{Output: os.Getenv("SHOP_ANSWER")}, nil
	}})
	if value, set := os.LookupEnv("SHOP_ANSWER"); set {
		t.Errorf("the variable is still %q", value)
	}
}
