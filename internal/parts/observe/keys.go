package observe

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"ocena/internal/base/secret"
	"ocena/internal/parts/chat"
)

// Shorter keys are the placeholders that local servers take, and would match ordinary text.
const shortestKey = 12

const keyMark = "[model key]"

// keysOf lists a request's credentials. The agent may have read them from where ocena does not look.
func keysOf(r *http.Request) []string {
	_, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	keys := []string{bearer, r.Header.Get("X-Api-Key"), r.Header.Get("Api-Key"), r.Header.Get("X-Goog-Api-Key"), r.URL.Query().Get("key")}
	return slices.DeleteFunc(keys, func(key string) bool { return len(key) < shortestKey })
}

// hideKeys keeps the call's own keys out of its record. Other secrets are hidden
// as it is stored, unless a stream sent them in pieces: then its answer is left out.
func (c *call) hideKeys(secrets *secret.Set) {
	var said strings.Builder
	for _, part := range c.answer.Parts {
		said.WriteString(part.Text + " " + string(part.Arguments) + " ")
	}
	saidKey := slices.ContainsFunc(c.keys, func(key string) bool { return strings.Contains(said.String(), key) })
	if saidKey || chat.Events(c.ContentType) != nil && secrets.In(said.String()) {
		c.Response = ""
		c.Withheld = true
	}
	for _, key := range c.keys {
		if bytes.Contains(c.Request, []byte(key)) {
			c.Request = bytes.ReplaceAll(c.Request, []byte(key), []byte(keyMark))
		}
		if strings.Contains(c.Response, key) {
			c.Response = strings.ReplaceAll(c.Response, key, keyMark)
			c.Withheld = true
		}
		c.Problem = strings.ReplaceAll(c.Problem, key, keyMark)
		c.Miss = strings.ReplaceAll(c.Miss, key, keyMark)
	}
}
