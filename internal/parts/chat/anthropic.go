package chat

import "cmp"

// anthropicEvent reads the events of Anthropic's Messages API.
func (s *Stream) anthropicEvent(e event) bool {
	index := e.id("index")
	switch {
	case e.kind == "message_start" && e.get("message").IsObject():
		s.anthropicStart(e.child("message"))
	case e.kind == "content_block_start":
		for _, part := range s.parts(e.take("content_block"), Assistant, "content") {
			if part.Kind == Call {
				s.beginCall(index, part)
			} else {
				s.add(Message{Role: Assistant, Parts: []Part{part}})
			}
		}
	case e.kind == "content_block_delta":
		delta := e.child("delta")
		if piece, found := delta.takeText("partial_json"); found {
			s.callAt(index).pieces.WriteString(piece)
		}
		if piece, found := delta.takeText("text"); found {
			s.say("", piece)
		}
		delta.skip("citation")
		s.account(delta)
	case e.kind == "content_block_stop":
		delete(s.calls, index)
		s.glance(e.child("content_block")) // the SDK's helpers repeat it
	case e.kind == "message_delta" && e.get("delta").IsObject() && !e.get("delta").Get("text").Exists():
		if s.answer.Usage != nil {
			s.answer.Usage.Output += count(e.get("usage").Get("output_tokens"))
		}
		s.glance(e.child("delta"))
	default:
		return false
	}
	return true
}

func (s *Stream) anthropicStart(message object) {
	s.endMessage()
	s.done = false
	s.stopped = ""
	s.answer.Model = cmp.Or(message.word("model"), s.answer.Model)
	if u := usage(message.take("usage")); u != nil {
		u.Output = 0 // counted in full by message_delta
		u.Reasoning = 0
		s.spend(u)
	}
	message.skip("container")
	s.add(Message{Role: Assistant, Parts: s.message(message, Assistant).Parts})
}
