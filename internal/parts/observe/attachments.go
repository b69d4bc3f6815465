package observe

import (
	"bytes"
	"encoding/base64"
	"slices"

	"ocena"
	"ocena/internal/parts/chat"
	"ocena/internal/parts/llm"
)

// findAttachments notes the images and PDFs in the request. Any other file stays just a part of it.
func (c *call) findAttachments() {
	// Each API has one of these beside a file's data, and most requests need not be read for none.
	marks := []string{"base64", "inline_data", "inlineData"}
	if !slices.ContainsFunc(marks, func(mark string) bool { return bytes.Contains(c.Request, []byte(mark)) }) {
		return
	}
	for _, m := range chat.ReadModelRequest(&c.ModelCall).Messages {
		found, _ := m.Attachments()
		for _, a := range found {
			same := func(known ocena.Attachment) bool { return known.Content.Equal(a.Content) }
			if !a.IsText() && !slices.ContainsFunc(c.Attachments, same) {
				c.Attachments = append(c.Attachments, a)
			}
		}
	}
}

// mostTokens bounds the request's tokens: one a byte, but for the attachments, which are not billed by their bytes.
func (c *call) mostTokens() int {
	most := len(c.Request) + llm.AttachmentTokens(c.Attachments).Most
	for _, a := range c.Attachments {
		most -= base64.RawStdEncoding.EncodedLen(int(a.Content.Size))
	}
	return most
}
