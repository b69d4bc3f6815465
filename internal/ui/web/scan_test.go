package web

import (
	"strings"
	"testing"

	"ocena/internal/engine/run"
	"ocena/internal/tools/importer"
	"ocena/internal/tools/importer/langfuse"
	"ocena/internal/tools/scan"
)

func (p *fixture) scan(lines string) string {
	p.Helper()
	traces := importer.TraceOptions{Format: langfuse.Format(), Files: []string{"-"}, Stdin: strings.NewReader(lines)}
	planned, err := scan.Plan(p.Context(), p.Project, scan.Options{Traces: traces})
	p.check(err)
	result, err := run.Execute(p.Context(), planned.Spec, run.Env{})
	p.check(err)
	return result.ID
}

func TestAScanIsASeriesOfItsOwn(t *testing.T) {
	t.Parallel()
	p := emptyProject(t, "")
	p.write("evals/ocena.yaml", "traffic: {must_not_include: [no idea]}\n")
	p.scan(`{"id": "monday", "input": "Hello", "output": "Hello."}`)
	id := p.scan(`{"id": "fine", "input": "Hello", "output": "Hello."}
		{"id": "clueless", "input": "<img src=x>Where is it?", "output": "I have no idea."}
		{"id": "unread"}`)

	trend := p.get(link("/", "agent", "traffic", "label", "scan langfuse"))
	trend.says("scan langfuse", "down 66.7 points")
	trend.lacks("Cases by run", "changed: cases")
	p.get(link("/run", "id", id)).says("Scan of traffic", "1 of 2 traces, 50.0%", "Where is it?", "trace:no_content")
	if paths := p.crawl(); !strings.Contains(strings.Join(paths, " "), "/trial") {
		t.Errorf("no link leads to a trace: %v", paths)
	}
}
