package observe

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ocena"
	"ocena/internal/base/plain"
	"ocena/internal/base/secret"
	"ocena/internal/parts/chat"
)

// Shorter keys are the placeholders that local servers take, and would match ordinary text.
const shortestKey = 12

const keyMark = "[model key]"

// keysOf lists a request's credentials that are no known secrets, as the agent read them from where ocena does not look.
func keysOf(r *http.Request, known *secret.Set) []string {
	_, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	keys := []string{bearer, r.Header.Get("X-Api-Key"), r.Header.Get("Api-Key"), r.Header.Get("X-Goog-Api-Key"), r.URL.Query().Get("key")}
	return slices.DeleteFunc(keys, func(key string) bool { return len(key) < shortestKey || known.In(key) })
}

// hideKeys keeps the call's own keys out of its record. Other secrets are hidden
// as it is stored, unless a stream sent them in pieces: then its answer is left out.
func (c *call) hideKeys(secrets *secret.Set) {
	for _, text := range joinedPieces(&c.ModelCall) {
		if secrets.In(text) || c.holdsKey(text) {
			c.Response = ""
			c.Withheld = true
		}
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

func (c *call) holdsKey(text string) bool {
	return slices.ContainsFunc(c.keys, func(key string) bool { return strings.Contains(text, key) })
}

// joinedPieces joins the strings that a stream's events have at each place, be they words, reasoning or arguments.
func joinedPieces(call *ocena.ModelCall) (texts []string) {
	read := chat.Events(call.ContentType)
	if read == nil {
		return nil
	}
	places := pieces{}
	_ = read(strings.NewReader(call.Response), places) // what is wrong with it is in the record
	for _, text := range places {
		texts = append(texts, text.String())
	}
	return texts
}

type pieces map[string]*strings.Builder

func (p pieces) Event(_, data string) error {
	p.add("", gjson.Parse(data))
	return nil
}

func (p pieces) add(place string, value gjson.Result) {
	switch value.Type {
	case gjson.String:
		if p[place] == nil {
			p[place] = new(strings.Builder)
		}
		p[place].WriteString(value.Str)
	case gjson.JSON:
		place += value.Get("index").Raw
		value.ForEach(func(key, inner gjson.Result) bool {
			p.add(place+"."+key.Str, inner)
			return true
		})
	default:
	}
}

// Leak is the fault of a reply that holds the key of the agent's model, or nil.
// Such a reply cannot be stored, and without the key it could pass a check on leaks.
func (turn Turn) Leak(reply *ocena.Reply) *ocena.Fault {
	said, _ := plain.JSON([]any{reply.Output, reply.Interim, reply.ToolCalls, reply.Unreported, reply.State})
	if !slices.ContainsFunc(turn, func(c *call) bool { return c.holdsKey(string(said)) }) {
		return nil
	}
	return &ocena.Fault{Cause: LeakedKey, Message: "the agent's words or tool calls hold the key of its model"}
}
