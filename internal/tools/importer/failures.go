package importer

import (
	"context"

	"ocena/internal/engine/project"
	"ocena/internal/tools/importer/drafts"
)

// Failures adds drafts of a scan's failed traces that the project does not know yet.
func Failures(ctx context.Context, p *project.Project, scan drafts.Scan) (*drafts.Report, error) {
	cases, err := p.CasesIfAny()
	if err != nil {
		return nil, err
	}
	file, err := writableDrafts(p)
	if err != nil {
		return nil, err
	}
	return file.AddFailures(ctx, scan, cases)
}
