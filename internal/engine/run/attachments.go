package run

import (
	"context"
	"fmt"

	"ocena/internal/base/strict"
)

// checkAttachments refuses a run whose agent would be asked about files that it cannot be sent.
func (s *Spec) checkAttachments(context.Context) error {
	if s.recording != nil || !s.agent.Text {
		return nil
	}
	for i := range s.cases {
		if c := &s.cases[i]; c.AllAttachments() != nil {
			const format = "the case %s has attachments, which agent %s cannot be sent, since it has `text: true`; " +
				"have it read the request as JSON, or put the files in a workspace"
			return fmt.Errorf(format, strict.Quote(c.ID), s.agent.Name)
		}
	}
	return nil
}
