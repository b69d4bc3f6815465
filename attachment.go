package ocena

// Attachment is a file that came with a message of the user's.
type Attachment struct {
	Name      string  `json:"name"`
	MediaType string  `json:"media_type"`
	Content   Content `json:"content"`
}
