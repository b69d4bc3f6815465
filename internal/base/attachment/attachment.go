// Package attachment tells what a file is by its content, and reads and writes
// the attachments that a project keeps.
package attachment

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"ocena"
	"ocena/internal/base/strict"
)

// A conversation's attachments must fit in one request of 32 MB, in base64.
const (
	MaxBytes      = 10 << 20
	MaxTotalBytes = 20 << 20
	MaxCount      = 100
)

const supported = "attach a PNG, JPEG, GIF or WebP image, a PDF, or text in UTF-8"

// ErrTooLarge is the error for one file.
var ErrTooLarge = errors.New("is over the limit of " + strict.Size(MaxBytes) + " for an attachment")

// extensions has first the one that a new file of the type is given.
var extensions = map[string][]string{
	"image/png": {".png"}, "image/jpeg": {".jpg", ".jpeg"}, "image/gif": {".gif"}, "image/webp": {".webp"},
	ocena.MediaPDF: {".pdf"}, ocena.MediaText: {".txt"},
}

// Extension is the usual one of an attachment's media type, with its dot.
func Extension(a ocena.Attachment) string {
	if known := extensions[a.MediaType]; known != nil {
		return known[0]
	}
	return ""
}

// New makes an attachment of data, which may have no name. Its errors lack their subject.
func New(name string, data []byte) (ocena.Attachment, error) {
	mediaType, err := mediaTypeOf(data)
	if err != nil {
		return ocena.Attachment{}, err
	}
	a := ocena.Attachment{Name: name, MediaType: mediaType, Content: ocena.NewContent(data)}
	if extension := strings.ToLower(path.Ext(name)); a.IsText() && isBinary(extension) {
		const format = "holds text, not what %s stands for; it may be a failed download, or a pointer of Git LFS"
		return ocena.Attachment{}, fmt.Errorf(format, extension)
	}
	if name == "" {
		a.Name = "attachment" + Extension(a)
	}
	return a, nil
}

func isBinary(extension string) bool {
	for mediaType, known := range extensions {
		if slices.Contains(known, extension) {
			return mediaType != ocena.MediaText
		}
	}
	return false
}

func mediaTypeOf(data []byte) (string, error) {
	if len(data) > MaxBytes {
		return "", ErrTooLarge
	}
	sniffed := http.DetectContentType(data)
	switch {
	case len(data) == 0:
		return "", errors.New("is empty")
	case sniffed == ocena.MediaPDF || slices.Contains(ocena.ImageTypes, sniffed):
		return sniffed, nil
	case utf8.Valid(data) && bytes.IndexByte(data, 0) < 0:
		return ocena.MediaText, nil
	case strings.HasPrefix(sniffed, "text/"):
		return "", errors.New("is text that is not in UTF-8; save it as UTF-8")
	}
	return "", fmt.Errorf("is of a type that is not supported (%s); %s", sniffed, supported)
}

// CheckTotal refuses a conversation's attachments if they are too many or too large together.
func CheckTotal(all []*ocena.Attachment) error {
	var size int64
	for _, a := range all {
		size += a.Content.Size
	}
	switch {
	case len(all) > MaxCount:
		return fmt.Errorf("has %d attachments, which is over the limit of %d", len(all), MaxCount)
	case size > MaxTotalBytes:
		return fmt.Errorf("has attachments that together are over the limit of %s", strict.Size(MaxTotalBytes))
	}
	return nil
}
