package summary

import (
	"testing"
	"time"

	"ocena"
)

func TestExpense(t *testing.T) {
	cases := []ocena.Case{{ID: "often", Repeat: 21}, {ID: "replayed", Repeat: 1}}
	results := []ocena.Result{
		{CaseID: "often", N: 21, Outcome: ocena.Error, Latency: time.Hour, AgentCost: ocena.Cost{Unknown: true}},
		{CaseID: "replayed", N: 1, Outcome: ocena.Fail, Latency: time.Millisecond, AgentCost: ocena.Cost{USD: 1},
			ModelCalls: ocena.ModelCallCount{Live: 1, Replayed: 1, Saved: 2}},
	}
	for n := 1; n <= 20; n++ {
		results = append(results, ocena.Result{CaseID: "often", N: n, Outcome: ocena.Pass, Tokens: 40,
			Latency: time.Duration(n) * time.Second, AgentCost: ocena.Cost{USD: 5}})
	}
	want := Expense{Trials: 21, Cost: ocena.Cost{USD: 4}, Tokens: 20, Median: 10500 * time.Millisecond,
		P95: 19 * time.Second, Replayed: 1}
	if got := Of(cases, results).Expense(nil); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	results[1].ModelCalls.Saved = 0
	if !Of(cases, results).Expense(nil).Cost.Unknown {
		t.Error("a replayed call that has no price counts as free")
	}
	if !Of(cases, nil).Expense(nil).Cost.Unknown {
		t.Error("a run of no trials counts as free")
	}
}
