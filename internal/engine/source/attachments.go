package source

import "ocena"

// readAttachments gets the bytes for one request, so that only the trials in flight hold any.
func readAttachments(attachments []ocena.Attachment) (files []ocena.AttachedFile, err error) {
	for _, a := range attachments {
		file, err := a.Read()
		if err != nil {
			return nil, &ocena.Fault{Cause: "case:attachment", Message: err.Error()}
		}
		files = append(files, file)
	}
	return files, nil
}

// addAttachments gives the case's to each recorded turn that has none of its own, as a judge must see them.
func addAttachments(c *ocena.Case, t *ocena.Transcript) {
	for i := range t.Turns {
		if t.Turns[i].Attachments == nil {
			t.Turns[i].Attachments = c.AttachmentsOf(i)
		}
	}
}
