package chat

import (
	"encoding/base64"
	"strings"
	"testing"
)

func TestAUsersFileBecomesAnAttachmentInEveryFormat(t *testing.T) {
	const picture = "GIF89a\xfb\xff\xfe\xfb"
	spell := strings.NewReplacer(
		"URLSAFE", base64.URLEncoding.EncodeToString([]byte(picture)),
		"DATA", "data:image/gif;base64,"+base64.StdEncoding.EncodeToString([]byte(picture)),
		"B64", base64.StdEncoding.EncodeToString([]byte(picture)))
	read := func(message string) (string, error) {
		line := `{"id": "a", "messages": [` + spell.Replace(message) + `, {"role": "assistant", "content": "ok"}]}`
		_, transcript, err := Recorded([]byte(line))
		if err != nil {
			return "", err
		}
		var found []string
		for _, a := range transcript.Turns[0].Attachments {
			data, _ := a.Content.Bytes()
			found = append(found, a.Name, a.MediaType, string(data))
		}
		return strings.Join(found, " "), nil
	}
	user := func(part string) string { return `{"role": "user", "content": [` + part + `]}` }
	const unnamed, named = "attachment.gif image/gif " + picture, "a.gif image/gif " + picture
	for message, want := range map[string]string{
		user(`{"type": "image_url", "image_url": {"url": "DATA", "detail": "low"}}`):                                       unnamed,
		user(`{"type": "file", "file": {"filename": "../a.gif", "file_data": "DATA"}}`):                                    named,
		user(`{"type": "input_image", "image_url": "DATA"}`):                                                               unnamed,
		user(`{"type": "input_file", "filename": "a.gif", "file_data": "DATA"}`):                                           named,
		user(`{"type": "image", "source": {"type": "base64", "media_type": "image/gif", "data": "B64"}}`):                  unnamed,
		user(`{"type": "document", "title": "terms", "source": {"type": "text", "data": "Pay soon."}}`):                    "terms text/plain Pay soon.",
		user(`{"type": "image", "base64": "B64", "mime_type": "image/svg+xml"}`):                                           unnamed,
		user(`{"type": "image", "image": "B64"}`):                                                                          unnamed,
		user(`{"image": {"format": "gif", "source": {"bytes": "B64"}}}`):                                                   unnamed,
		`{"role": "user", "parts": [{"inlineData": {"mimeType": "image/gif", "data": "URLSAFE"}}]}`:                        unnamed,
		`{"role": "user", "parts": [{"type": "file", "filename": "a.gif", "url": "DATA"}]}`:                                named,
		`{"role": "user", "parts": [{"type": "blob", "modality": "image", "content": "B64"}]}`:                             unnamed,
		`{"role": "user", "content": "See.", "images": ["B64"]}`:                                                           unnamed,
		`{"kind": "request", "parts": [{"part_kind": "user-prompt", "content": [{"kind": "binary", "data": "URLSAFE"}]}]}`: unnamed,
	} {
		if got, err := read(message); got != want {
			t.Errorf("%s gives %q, %v", message, got, err)
		}
	}
	for message, want := range map[string]string{
		user(`{"type": "image", "source": {"type": "url", "url": "https://example.com/a.png"}}`): "not in the message itself",
		user(`{"type": "input_file", "file_id": "file-1"}`):                                      "not in the message itself",
		user(`{"type": "file", "data": "UEsDBAoAAAAAAA=="}`):                                     "not supported",
		`{"role": "assistant", "content": [{"type": "image", "image": "B64"}]}`:                  "not the user's",
	} {
		if _, err := read(message); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", message, err)
		}
	}
}
