package chat

import (
	"slices"
	"strings"

	"ocena"
)

// Question is the user's input to a turn, which tells that turn's messages from
// the history. The role alone does not: supervisors and critics speak in it too.
type Question struct {
	text string
	// earlier counts the user's inputs before it, and repeats those that hold the same words.
	earlier, repeats int
}

// NewQuestion takes a turn's input, and the user's inputs before it.
func NewQuestion(input string, earlier []string) *Question {
	q := &Question{text: strings.TrimSpace(input), earlier: len(earlier)}
	for _, said := range earlier {
		if strings.Contains(said, q.text) {
			q.repeats++
		}
	}
	return q
}

// QuestionOf is the question that a request puts.
func QuestionOf(request ocena.Request) *Question {
	var earlier []string
	for _, m := range request.Messages {
		if RoleNamed(m.Role) == User {
			earlier = append(earlier, m.Content)
		}
	}
	return NewQuestion(request.Input, earlier)
}

// isIn reports whether a message holds the input, which an application may have wrapped in a prompt.
func (q *Question) isIn(m Message) bool { return m.FromUser() && strings.Contains(m.Text(), q.text) }

// Split leaves the history out of a whole conversation. The unsure messages may
// be this turn's or not: all of them if the input is not there, and those
// between its places if it is there more often than the user said it.
func (q *Question) Split(all []Message) (turn, unsure []Message) {
	var places []int
	for i, m := range all {
		if q.isIn(m) {
			places = append(places, i)
		}
	}
	switch {
	case places != nil:
		last := len(places) - 1
		return all[places[last]+1:], all[places[min(q.repeats, last)]:places[last]]
	case slices.ContainsFunc(all, Message.FromUser):
		return nil, all
	}
	return all, nil
}

// Opens reports whether messages that should all be new, such as a node's update or
// a model's output, are the whole conversation instead, as a subgraph returns it.
func (q *Question) Opens(all []Message) bool {
	first := slices.IndexFunc(all, func(m Message) bool { return m.Role != System && m.Role != Aside })
	if first < 0 || !all[first].FromUser() {
		return false
	}
	return q.isIn(all[first]) || q.earlier > 0 && slices.ContainsFunc(all, q.isIn)
}

// MentionsIn lists the calls of messages.
func MentionsIn(messages []Message) []Mention {
	var found []Mention
	for _, m := range messages {
		for _, call := range m.Of(Call) {
			found = append(found, Mention{ID: call.ID, Name: call.Name})
		}
	}
	return found
}
