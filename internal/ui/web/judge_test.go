package web

import (
	"strings"
	"testing"

	"ocena/internal/engine/calibrate"
)

func TestJudgePageShowsWhatGuidanceChanges(t *testing.T) {
	t.Parallel()
	p := emptyProject(t, "")
	p.write("evals/ocena.yaml", `judges: {strict: {provider: openai, model: large, base_url: "${JUDGE_URL}", instructions: policy.md, examples: 1}}`)
	p.write("policy.md", "Be fair.")
	// The judge fails any prompt that holds the first label's reply, so that example misleads it.
	labels := `{"id": "a", "input": "one", "output": "Go away", "rubric": "It is polite.", "verdict": "fail", "note": "rude"}
{"id": "b", "input": "two", "output": "Hello", "rubric": "It is polite.", "verdict": "pass"}
`
	p.write("evals/labels.jsonl", labels)
	_, err := calibrate.Judges(p.Context(), p.Project, nil, calibrate.Options{})
	p.check(err)
	const changed = "instructions or examples have changed"
	p.get("/judge").says("50.0%", "100.0%", "agreement without its instructions and examples",
		"gets 0 labels right that it got wrong, and 1 the other way: no change beyond noise (p = 1)").lacks(changed)

	p.write("policy.md", "Be harsh.")
	p.get("/judge").says(changed)
	p.write("policy.md", "Be fair.")
	p.get("/judge").lacks(changed)
	p.write("evals/labels.jsonl", strings.Replace(labels, "rude", "curt", 1))
	p.get("/judge").says(changed)
}
