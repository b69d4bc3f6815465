package chat

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"ocena"
)

// ErrNoReply is Transcript's error for messages in which the agent never answers.
var ErrNoReply = errors.New(`"messages" holds no reply of the agent's`)

// Transcript reads a list of chat messages in OpenAI's (chat or Responses) or
// Anthropic's format. A turn's last text is its Output and the earlier ones
// are Interim; results are joined to their calls; ToolCalls is never nil.
// A last message of the user's that got no reply, such as a goodbye, is left out.
func Transcript(messages []byte) (*ocena.Transcript, error) {
	value, err := parse(`"messages"`, messages)
	if err != nil {
		return nil, err
	}
	return transcript(value)
}

func transcript(messages gjson.Result) (*ocena.Transcript, error) {
	if !messages.IsArray() {
		return nil, errors.New(`"messages" is not a list`)
	}
	var r reader
	for i, message := range messages.Array() {
		o := members(message)
		var err error
		switch kind := o.get("type").Str; {
		case o.has("role"):
			err = r.message(o)
		case isCall(kind), isResult(kind), isReasoning(kind), kind == "mcp_list_tools":
			err = r.entry(message)
		default:
			err = errors.New(`has no "role"`)
		}
		if err != nil {
			return nil, fmt.Errorf("message %d %w", i+1, err)
		}
	}
	if !r.answered && len(r.turns) > 0 {
		r.turns = r.turns[:len(r.turns)-1]
	}
	if len(r.turns) == 0 {
		return nil, ErrNoReply
	}
	return &ocena.Transcript{System: r.system, Turns: r.turns}, nil
}

// reader builds turns from messages.
type reader struct {
	system  string
	turns   []ocena.Exchange
	waiting map[string][]place
	// asked and answered describe the newest turn.
	asked, answered bool
}

func (r *reader) current() *ocena.Exchange {
	if len(r.turns) == 0 {
		r.begin()
	}
	return &r.turns[len(r.turns)-1]
}

func (r *reader) begin() {
	r.turns = append(r.turns, ocena.Exchange{Reply: ocena.Reply{ToolCalls: []ocena.ToolCall{}}})
	// A call that never got its result must not take a later call's.
	clear(r.waiting)
}

func (r *reader) message(o object) error {
	content := o.get("content", "parts")
	switch role := strings.ToLower(o.get("role").Str); role {
	case "system", "developer":
		r.system = join(r.system, text(content))
	case "user", "human":
		if !r.results(content) || text(content) != "" {
			r.ask(text(content))
		}
	case "tool", "function":
		if !r.results(content) {
			r.result(o)
		}
	case "assistant", "ai", "model":
		return r.assistant(o, content)
	default:
		return fmt.Errorf("has the role %q; use system, user, assistant or tool", role)
	}
	return nil
}

// results takes the tool results among content blocks, and reports whether
// there were any.
func (r *reader) results(content gjson.Result) (found bool) {
	for _, block := range blocks(content) {
		if o := members(block); isResult(o.get("type").Str) {
			r.result(o)
			found = true
		}
	}
	return found
}

func (r *reader) ask(input string) {
	if r.asked && r.answered {
		r.begin()
	}
	// A greeting goes with the first turn, so that turns keep their numbers.
	turn := r.current()
	if turn.Output != "" {
		turn.Interim, turn.Output = append(turn.Interim, turn.Output), ""
	}
	turn.Input = join(turn.Input, input)
	r.asked, r.answered = true, false
}

func (r *reader) say(said string) {
	turn := r.current()
	r.answered = true
	if strings.TrimSpace(said) != "" {
		turn.AddText(said)
	}
}

func (r *reader) assistant(o object, content gjson.Result) error {
	if content.Type == gjson.String {
		r.say(content.Str)
	} else if present(content) && content.Type != gjson.JSON {
		return errors.New(`has a "content" that is neither text nor a list of blocks`)
	}
	if refusal := o.get("refusal").Str; refusal != "" {
		r.say(refusal)
	}
	if err := r.assistantBlocks(content); err != nil {
		return err
	}
	inBlocks := map[string]bool{} // LangChain lists a call both as a block and beside the content
	for _, block := range blocks(content) {
		if b := members(block); isCall(b.get("type").Str) {
			inBlocks[b.get("call_id", "id").Str] = true
		}
	}
	for _, call := range o.get("tool_calls", "function_call").Array() {
		if id := call.Get("id").Str; id != "" && inBlocks[id] {
			continue
		}
		if err := r.entry(call); err != nil {
			return fmt.Errorf("has a tool call that %w", err)
		}
	}
	return nil
}

func (r *reader) assistantBlocks(content gjson.Result) error {
	var said strings.Builder // citations split one text into many blocks
	for _, block := range blocks(content) {
		if part, ok := blockText(block); ok {
			said.WriteString(part)
			continue
		}
		kind := block.Get("type").Str
		if isReasoning(kind) || isMedia(kind) {
			continue
		}
		if !isCall(kind) && !isResult(kind) {
			return fmt.Errorf("has a block that is neither text nor a tool call: %s", Headline(block.Raw))
		}
		r.say(said.String())
		said.Reset()
		if err := r.entry(block); err != nil {
			return fmt.Errorf("has a tool call that %w", err)
		}
	}
	if said.Len() > 0 {
		r.say(said.String())
	}
	return nil
}

func isMedia(kind string) bool {
	switch kind {
	case "image", "image_url", "audio", "file", "blob", "uri", "document", "source":
		return true
	}
	return false
}

// text is the text of a message's content, a string or a list of blocks.
func text(content gjson.Result) string {
	all, _ := plainText(content)
	return all
}

// plainText also reports whether the content holds text and nothing else.
func plainText(content gjson.Result) (all string, plain bool) {
	if content.Type == gjson.String {
		return content.Str, true
	}
	var parts []string
	list := blocks(content)
	for _, block := range list {
		if part, ok := blockText(block); ok {
			parts = append(parts, part)
			plain = block.Get("type").Exists()
		}
	}
	return strings.Join(parts, "\n"), plain && len(parts) == len(list)
}

func blocks(content gjson.Result) []gjson.Result {
	if content.Type != gjson.JSON {
		return nil
	}
	return content.Array()
}

func blockText(block gjson.Result) (string, bool) {
	if block.Type == gjson.String {
		return block.Str, true
	}
	o := members(block)
	if kind := o.get("type").Str; !isText(kind) && (kind != "" || !o.has("text")) {
		return "", false
	}
	if o.get("thought").Bool() {
		return "", true
	}
	return o.get("text", "content", "refusal").Str, true
}

func join(before, more string) string {
	if before == "" || more == "" {
		return before + more
	}
	return before + "\n\n" + more
}
