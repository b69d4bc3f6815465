package report

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"ocena/internal/gate"
	"ocena/internal/mutate"
	"ocena/internal/summary"
)

// Mutation writes what survived, case by case, and what was left open.
func (p *Printer) Mutation(r *mutate.Report, budgeted, all bool) {
	p.Printf("run %s  %s  %d/%d mutants caught, %d survived\n", r.RunID, summary.Count(r.Cases, "case"), r.Caught, r.Mutants, len(r.Survivors))
	cases := 0
	for i, m := range r.Survivors {
		if i == 0 || m.Case != r.Survivors[i-1].Case {
			if cases++; cases > 2*fewLines && !all {
				p.Printf("\nand %d more in other cases; --all lists them\n", len(r.Survivors)-i)
				break
			}
			p.Printf("\n%s\n", Bold.Of(m.Case))
		}
		p.Printf("  %s %s: %s\n", Red.Of("SURVIVED"), mutation(m), m.Damage)
		// One check often catches several in a row.
		if fix := fixFor(m); i+1 == len(r.Survivors) || r.Survivors[i+1].Case != m.Case || fixFor(r.Survivors[i+1]) != fix {
			p.Printf("    %s\n", Green.Of(fix))
		}
	}
	if len(r.NotMeasured)+len(r.NotJudged)+len(r.Skipped) > 0 || r.JudgeCost.USD > 0 {
		p.Printf("\n")
	}
	for i, m := range r.NotMeasured {
		if i == fewLines && !all {
			p.Printf("and %d more; --all lists them\n", len(r.NotMeasured)-i)
			break
		}
		p.Printf("%s %s %s: %s\n", Yellow.Of("NOT MEASURED"), m.Case, mutation(m), m.Error)
	}
	if n := len(r.NotJudged); n > 0 && budgeted {
		p.Printf("%s %s: the budget ran out; raise it, and what was judged is not paid for again\n", Yellow.Of("not judged:"), summary.Count(n, "mutant"))
	} else if n > 0 {
		p.Printf("%s %s that only a rubric could catch; add --budget USD to ask the judges\n", Yellow.Of("not judged:"), summary.Count(n, "mutant"))
	}
	for _, reason := range slices.Sorted(maps.Keys(r.Skipped)) {
		p.Printf("left out, as %s: %s\n", reason, gate.Some(r.Skipped[reason]))
	}
	if r.JudgeCost.USD > 0 {
		p.Printf("cost: judges %s\n", r.JudgeCost)
	}
}

func mutation(m mutate.Mutant) string {
	if m.Turn > 0 {
		return fmt.Sprintf("%s in turn %d", m.Mutation, m.Turn)
	}
	return m.Mutation
}

func fixFor(m mutate.Mutant) string {
	if m.Check == nil {
		return "no simple check tells this from the original; add a criterion to the rubric"
	}
	data, _ := json.Marshal(m.Check) // it has been validated
	keys := jsontext.Value(data)
	_ = keys.Format(jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true))
	if m.Turn > 0 {
		return fmt.Sprintf("to catch it, set on turn %d  %s", m.Turn, keys[1:len(keys)-1])
	}
	return "to catch it, set  " + string(keys[1:len(keys)-1])
}
