package cli

import (
	"context"
	"errors"

	"ocena/internal/base/disk"
	"ocena/internal/engine/review"
	"ocena/internal/tools/bisect"
	"ocena/internal/tools/importer"
)

// mend finishes or clears away what a killed command left half done. A failure
// is only a warning, since this command may have no need of it.
func (s *shell) mend(ctx context.Context) {
	p := s.project
	disk.Sweep(p.Path(""))
	disk.Sweep(string(p.Journal()))
	if p.Journal().Names("") == nil {
		return
	}
	if err := errors.Join(importer.Mend(ctx, p), review.Mend(ctx, p), bisect.Mend(ctx, p)); err != nil {
		s.warn("what an earlier command left half done could not be finished: " + err.Error())
	}
}
