package ci

import (
	"fmt"
	"testing"

	"ocena/internal/base/stats"
	"ocena/internal/engine/baseline"
)

func TestConcessions(t *testing.T) {
	type line = baseline.Line
	file := func(edit func(*line)) baseline.File {
		l := &line{Agent: "main", Case: "refund", Input: "i", MustPass: true, Trials: 10, Passed: 8,
			Checks: []baseline.Check{{Name: "state", Hash: "s", Trials: 10, Failed: 2, Details: map[string]int{"a": 2}}},
			Scores: []baseline.Score{{Name: "found", Hash: "f", Sample: stats.Sample{Trials: 10, Mean: 0.7}}}}
		edit(l)
		return baseline.File{"main": {Lines: []*line{l}}}
	}
	before := file(func(*line) {})
	addCheck := func(failed int) func(*line) {
		return func(l *line) {
			l.Checks = append(l.Checks, baseline.Check{Name: "equals", Hash: "e", Trials: 10, Failed: failed})
		}
	}
	for i, test := range []struct {
		edit func(*line)
		want string
	}{
		{func(l *line) { l.Case = "renamed" }, "[]"},
		{func(l *line) { l.Checks[0].Failed, l.Scores[0].Mean = 1, 0.9 }, "[]"},
		{addCheck(0), "[]"},
		{addCheck(3), "[{main refund equals not accepted 7/10 pass}]"},
		{func(l *line) { l.Checks[0].Failed = 5 }, "[{main refund state 8/10 pass 5/10 pass}]"},
		{func(l *line) { l.Checks[0].Details = map[string]int{"b": 2} }, "[{main refund state 8/10 pass 8/10 pass}]"},
		{func(l *line) { l.Checks = nil }, "[{main refund state 8/10 pass gone or edited}]"},
		{func(l *line) { l.MustPass = false }, "[{main refund must_pass set gone}]"},
		{func(l *line) { l.Input = "j" }, "[{main refund input accepted edited}]"},
		{func(l *line) { l.Scores[0].Mean = 0.5 }, "[{main refund found 0.7 0.5}]"},
		{func(l *line) { l.Case, l.Input = "other", "j" },
			"[{main refund  8/10 pass gone} {main other  not accepted 8/10 pass}]"},
	} {
		if got := fmt.Sprint(concessions(before, file(test.edit))); got != test.want {
			t.Errorf("%d: got %s, want %s", i, got, test.want)
		}
	}
	if got := concessions(before, nil); len(got) != 1 {
		t.Errorf("deleting the file gives %v", got)
	}
}
