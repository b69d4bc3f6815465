package web

import (
	"encoding/base64"
	"html/template"
	"strings"

	"ocena"
	"ocena/internal/ui/report"
)

// mostEmbedded is how many bytes of images and PDFs one page or saved run holds.
const mostEmbedded = 24 << 20

// attachmentView is an attachment made ready for a page. Only its Facts are sure to be set.
type attachmentView struct {
	Facts string
	Text  []span
	Image bool
	// Download is the name that a PDF is saved under.
	Download string
	// Hash marks every place of one image or PDF. Only the first has its URL, and the page's script shares that.
	Hash ocena.ContentHash
	URL  template.URL
	// Lack says why it is not shown.
	Lack string

	attachment ocena.Attachment
}

func (c *cutter) attachments(all []ocena.Attachment) (views []*attachmentView) {
	for _, a := range all {
		v := &attachmentView{Facts: c.line(report.Attachment(a), 200), attachment: a}
		views = append(views, v)
		if !a.IsText() {
			continue
		}
		data, err := a.Content.Bytes()
		if err != nil {
			v.Lack = err.Error()
		}
		v.Text = c.text(string(data))
	}
	return views
}

// gallery puts each image and PDF in a page once. They are data URLs of a few
// fixed types, so nothing that a browser would run is ever given its own type.
type gallery struct {
	embedded map[ocena.ContentHash]bool
	bytes    int
}

func (g *gallery) addChat(c *chat) {
	for i := 0; c != nil && i < len(c.Turns); i++ {
		g.add(c.Turns[i].Attachments)
	}
}

func (g *gallery) add(views []*attachmentView) {
	for _, v := range views {
		if a := v.attachment; a.IsImage() || a.MediaType == ocena.MediaPDF {
			g.embed(v)
		}
	}
}

func (g *gallery) embed(v *attachmentView) {
	a := v.attachment
	if !g.embedded[a.Content.Hash] {
		if g.bytes+int(a.Content.Size) > mostEmbedded {
			v.Lack = "left out, to keep the page small"
			return
		}
		data, err := a.Content.Bytes()
		if err != nil {
			v.Lack = err.Error()
			return
		}
		if g.embedded == nil {
			g.embedded = map[ocena.ContentHash]bool{}
		}
		g.embedded[a.Content.Hash] = true
		g.bytes += len(data)
		v.URL = template.URL("data:" + a.MediaType + ";base64," + base64.StdEncoding.EncodeToString(data))
	}
	v.Hash = a.Content.Hash
	v.Image = a.IsImage()
	if !v.Image {
		v.Download = strings.TrimSuffix(a.Name, ".pdf") + ".pdf"
	}
}
