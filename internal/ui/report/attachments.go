package report

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"ocena"
)

// Attachment names a file, with its type and size.
func Attachment(a ocena.Attachment) string {
	return fmt.Sprintf("%s (%s, %s)", a.Name, a.MediaType, humanize.IBytes(uint64(a.Content.Size)))
}

func (p *Printer) attachments(all []ocena.Attachment) {
	for _, a := range all {
		p.Printf("%s %s\n", Bold.Of("attachment"), Attachment(a))
	}
}
