package chat

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A label is a name or type that the agent chose for an event or a part. Its
// words say whether that is about a call, or is news beside the answer.
var (
	callLabels = []string{"tool", "tools", "toolcall", "function", "call", "calls", "action", "mcp"}
	newsLabels = []string{
		"status", "progress", "step", "log", "debug", "info", "warning", "trace", "start", "started", "id", "session",
		"title", "source", "sources", "citation", "citations", "metadata", "usage", "keepalive",
		"reasoning", "thinking", "thought", "thoughts",
	}
	failureLabels = []string{"error", "failed", "failure", "exception", "aborted", "cancelled", "canceled", "timeout"}
	labelWord     = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
)

func hasWord(label string, words []string) bool {
	return slices.ContainsFunc(labelWord.FindAllString(label, -1), func(word string) bool {
		return slices.Contains(words, strings.ToLower(word))
	})
}

// custom keeps the value of an event or part that a format leaves to the agent.
func (d *decoder) custom(label string, value gjson.Result) {
	d.labelled(label, value)
	o := object{{key: strings.TrimPrefix(label, "data-"), value: value}}
	if present(value) {
		d.keep(o)
		d.keepText(o)
	}
}

// labelled takes the value of an event or part for the mention of a call, if its label says that it is one.
func (d *decoder) labelled(label string, value gjson.Result) {
	if !hasWord(label, callLabels) {
		return
	}
	for item := range items(Decode(value)) {
		name := cmp.Or(item.Str, wordUnder(item, nameKeys), wordUnder(item, idKeys))
		if name == "" {
			d.leave("is about a tool by its type %q, but names none: %s", Headline(label), oneLine(item.Raw))
			return
		}
		d.mentions = append(d.mentions, Mention{Name: name})
	}
}

// wordUnder is the text under one of the keys, in an object or in the objects inside it.
func wordUnder(value gjson.Result, keys []string) string {
	o := members(value)
	word := o.get(keys...).Str
	for i := 0; word == "" && i < len(o); i++ {
		word = wordUnder(o[i].value, keys)
	}
	return word
}
