package llm

import (
	"bytes"
	"compress/zlib"
	"image"
	"image/png"
	"strings"
	"testing"

	"ocena"
)

func TestAttachmentsCountByAreaAndPagesNotByBytes(t *testing.T) {
	var picture, objects bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1500, 500))); err != nil {
		t.Fatal(err)
	}
	packer := zlib.NewWriter(&objects)
	_, _ = packer.Write([]byte("<</Type/Pages>>" + strings.Repeat("<</Type /Page>>", 40)))
	packer.Close()
	for name, c := range map[string]struct {
		mediaType, data string
		want            Tokens
	}{
		"an image":          {"image/png", picture.String() + strings.Repeat("x", 1<<20), Tokens{1_100, 6_000}},
		"of no known size":  {"image/webp", "RIFF", Tokens{1_600, 50_000}},
		"a PDF":             {ocena.MediaPDF, "<</Type/Pages>> <</Type/Page>> <</Type /Page >>", Tokens{5_000, 20_000}},
		"with packed pages": {ocena.MediaPDF, "<</Type/ObjStm/N 41>>\nstream\r\n" + objects.String() + "\nendstream", Tokens{100_000, 400_000}},
		"text":              {ocena.MediaText, "one two three", Tokens{3, 13}},
	} {
		got := AttachmentTokens([]ocena.Attachment{{MediaType: c.mediaType, Content: ocena.NewContent([]byte(c.data))}})
		got.Most -= caption
		if got != c.want {
			t.Errorf("%s counts as %v, want %v", name, got, c.want)
		}
	}
}
