package diff

import (
	"slices"
	"testing"
	"time"

	"ocena"
	"ocena/internal/engine/project"
	"ocena/internal/parts/store"
	"ocena/internal/parts/store/sqlite"
)

func TestWhichRunsTheNamesMean(t *testing.T) {
	ctx := t.Context()
	p := project.At(t.TempDir(), project.Env{Getenv: func(string) string { return "" }, OpenStore: sqlite.Open})
	defer p.Close()
	db, err := p.Store(ctx)
	if err != nil {
		t.Fatal(err)
	}
	var ids []string
	for i, label := range []string{"", "set smoke", ""} {
		at := time.Date(2026, 1, 1+i, 0, 0, 0, 0, time.UTC)
		run := &store.Run{Kind: store.KindRun, Agent: "main", Label: label, StartedAt: at}
		if err := db.Create(ctx, run, "", []ocena.Case{{ID: "c", Input: "hi", Repeat: 1}}); err != nil {
			t.Fatal(err)
		}
		run.FinishedAt = at
		if err := db.Update(ctx, run); err != nil {
			t.Fatal(err)
		}
		ids = append(ids, run.ID)
	}
	for _, test := range []struct{ names, want []string }{
		{nil, []string{ids[0], ids[2]}},
		{[]string{"latest~1"}, []string{ids[1], ids[2]}},
		{[]string{"latest", ids[1], "latest~2"}, []string{ids[2], ids[1], ids[0]}},
	} {
		runs, err := Resolve(ctx, p, test.names)
		var got []string
		for _, run := range runs {
			got = append(got, run.ID)
		}
		if err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%q: got %q and %v, want %q", test.names, got, err, test.want)
		}
	}
	if _, err := Resolve(ctx, p, []string{"latest~3"}); err == nil {
		t.Error("a run that does not exist is found")
	}
}
