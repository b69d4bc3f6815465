package traffic

import "ocena"

// packedReading holds the bytes that an attachment's JSON leaves out.
type packedReading struct {
	*Reading
	Files [][]byte `json:"files,omitempty"`
}

func (r *Reading) contents() (all []*ocena.Content) {
	for _, attachments := range append([][]ocena.Attachment{r.Attachments}, r.HistoryAttachments...) {
		for i := range attachments {
			all = append(all, &attachments[i].Content)
		}
	}
	return all
}

func withFiles(r *Reading) packedReading {
	packed := packedReading{Reading: r}
	for _, content := range r.contents() {
		data, _ := content.Bytes() // a trace's are in memory
		packed.Files = append(packed.Files, data)
	}
	return packed
}

func (p packedReading) restoreFiles() {
	for i, content := range p.contents() {
		*content = ocena.NewContent(p.Files[i])
	}
}
