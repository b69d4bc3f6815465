package agent

import (
	"bytes"
	"context"
	"errors"

	"ocena"
)

// attachmentsOf is a request's files, for a model.
func attachmentsOf(req ocena.Request) (attachments []ocena.Attachment) {
	for _, file := range req.Attachments {
		a := ocena.Attachment{Name: file.Name, MediaType: file.MediaType, Content: ocena.NewContent(file.Data)}
		attachments = append(attachments, a)
	}
	return attachments
}

var errAttachmentsLeftOut = errors.New("it leaves out the case's attachments, so the agent would not get them; " +
	"pass them on from .attachments, as in '{message: .input, files: [.attachments[]?.data]}'")

// checkPassedOn refuses a mapping that gave body whether or not req had its attachments.
func (m *mapping) checkPassedOn(ctx context.Context, req ocena.Request, body []byte) error {
	if req.Attachments == nil {
		return nil
	}
	req.Attachments = nil
	without, err := m.body(ctx, req)
	if err == nil && bytes.Equal(without, body) {
		return errAttachmentsLeftOut
	}
	return nil
}
