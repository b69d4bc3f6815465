package chat

import (
	"github.com/tidwall/gjson"
)

// messageEvent reads an event that is a message, or holds one under "message",
// as those of Ollama, Strands and Claude's Agent SDK do. Text alone is a piece,
// and a list of parts is a whole message.
func (s *Stream) messageEvent(e event) bool {
	o := members(e.get("message"))
	switch {
	case o.holds("role"):
		e.skip("message")
	case e.holds("role") && roleOf(e.object) != Assistant && roleOf(e.object) != "", promisesCall(e.object),
		e.holds("role") && e.get("content", "parts").IsArray() && !e.holds("output"):
		o = e.object
	default:
		return false
	}
	if err := s.answer.extras(e.object); err != nil {
		s.fail("is wrong: %w", err)
	}
	whole := o.get("content", "parts").IsArray()
	m := s.message(o, Assistant)
	if whole {
		s.restate(s.mark, m)
	} else {
		s.add(m)
	}
	if m.Role != Assistant || e.get("done").Type == gjson.True {
		s.endMessage()
	}
	if e.holds("output", "tool_calls") && e.holds("message") {
		s.replyKeys(e)
	}
	return true
}

// snapshot takes all the messages of a conversation, of which this turn's may have been streamed.
func (s *Stream) snapshot(messages []Message) {
	turn, unsure := s.question.Split(messages)
	s.mentions = append(s.mentions, MentionsIn(unsure)...)
	s.unplaced = len(unsure) > 0 && len(unsure) == len(messages)
	if !s.unplaced {
		s.restate(0, turn...)
	}
}
