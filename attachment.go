package ocena

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// The media types of attachments, besides ImageTypes.
const (
	MediaPDF  = "application/pdf"
	MediaText = "text/plain"
)

// ImageTypes are the media types of the images that can be attached.
var ImageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// Attachment is a file that comes with a message of the user's. A case file
// gives only its Path, and the rest is filled in as the case is loaded.
type Attachment struct {
	// Path starts at the project folder. It is no part of what a case measures.
	Path      string  `json:"-"`
	Name      string  `json:"name"`
	MediaType string  `json:"media_type"`
	Content   Content `json:"content"`
}

// AttachedFile is an attachment as an agent is sent it. In JSON, Data is in base64.
type AttachedFile struct {
	Name      string `json:"name"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// IsImage reports whether it is of one of the ImageTypes.
func (a Attachment) IsImage() bool { return slices.Contains(ImageTypes, a.MediaType) }

// IsText reports whether its content is UTF-8 text.
func (a Attachment) IsText() bool { return a.MediaType == MediaText }

// Read gets its bytes.
func (a Attachment) Read() (AttachedFile, error) {
	data, err := a.Content.Bytes()
	if err != nil {
		return AttachedFile{}, fmt.Errorf("the attachment %s: %w", a.Name, err)
	}
	return AttachedFile{a.Name, a.MediaType, data}, nil
}

// UnmarshalText takes a path.
func (a *Attachment) UnmarshalText(path []byte) error {
	if len(path) == 0 {
		return errors.New("is empty; give a file's path from the project folder")
	}
	*a = Attachment{Path: string(path)}
	return nil
}

// loadedAttachment has none of Attachment's methods.
type loadedAttachment Attachment

// MarshalJSON writes just the path of one that is not loaded.
func (a Attachment) MarshalJSON() ([]byte, error) {
	if a.Content.Hash == "" {
		return json.Marshal(a.Path)
	}
	return json.Marshal(loadedAttachment(a))
}

// UnmarshalJSON reads either of MarshalJSON's forms.
func (a *Attachment) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &a.Path)
	}
	return json.Unmarshal(data, (*loadedAttachment)(a))
}

// AttachmentsOf lists what goes with a turn's message, counted from 0. The case's own go with the first.
func (c *Case) AttachmentsOf(turn int) []Attachment {
	var all []Attachment
	if turn == 0 {
		all = append(all, c.Attachments...)
	}
	if turn < len(c.Turns) {
		all = append(all, c.Turns[turn].Attachments...)
	}
	return all
}

// AllAttachments points to the case's own attachments, and then its turns'.
func (c *Case) AllAttachments() (all []*Attachment) {
	for i := range c.Attachments {
		all = append(all, &c.Attachments[i])
	}
	for i := range c.Turns {
		for j := range c.Turns[i].Attachments {
			all = append(all, &c.Turns[i].Attachments[j])
		}
	}
	return all
}

// WithOwnAttachments is a copy of the case whose attachments can be changed.
func (c *Case) WithOwnAttachments() Case {
	own := *c
	own.Attachments = slices.Clone(c.Attachments)
	own.Turns = slices.Clone(c.Turns)
	for i := range own.Turns {
		own.Turns[i].Attachments = slices.Clone(own.Turns[i].Attachments)
	}
	return own
}
