package store

import (
	"context"
	"math"
	"slices"

	"github.com/tidwall/gjson"

	"ocena"
)

const (
	// A text shorter than minPrompt takes less room than a reference to it.
	minPrompt = 256
	// mostPrompts bounds the rows that are read with a trial.
	mostPrompts = 32
)

// prompt is a part of a request that other trials are likely to send too, such as
// a system prompt or the definitions of tools. A run stores each once.
type prompt struct {
	hash string
	text []byte
}

// promptsOf finds what the requests hold beside their conversations. What it
// finds changes how much room a trial takes, and never what is read back.
func promptsOf(calls []*ocena.ModelCall) (prompts []prompt) {
	add := func(part gjson.Result) {
		if len(part.Raw) < minPrompt || len(prompts) == mostPrompts {
			return
		}
		text := []byte(part.Raw)
		if !slices.ContainsFunc(prompts, func(p prompt) bool { return isEditOf(text, p.text) }) {
			prompts = append(prompts, prompt{ocena.Digest(text), text})
		}
	}
	addIfInstruction := func(_, message gjson.Result) bool {
		role := message.Get("role").Str
		if role != "system" && role != "developer" {
			return false
		}
		add(message)
		return true
	}
	for _, call := range calls {
		gjson.ParseBytes(call.Request).ForEach(func(key, value gjson.Result) bool {
			switch key.Str {
			case "messages", "input", "contents":
				value.ForEach(addIfInstruction)
			default:
				add(value)
			}
			return true
		})
	}
	return prompts
}

// isEditOf reports whether text keeps most of an earlier one at its two ends, as
// when a prompt gives the time of each call. The earlier one then serves for both.
func isEditOf(text, earlier []byte) bool {
	kept := sharedStart(text, earlier)
	for back := 1; kept < min(len(text), len(earlier)) && text[len(text)-back] == earlier[len(earlier)-back]; back++ {
		kept++
	}
	return 2*kept > len(earlier)
}

func dictionary(prompts []prompt) (joined []byte) {
	for _, p := range prompts {
		joined = append(joined, p.text...)
	}
	return joined
}

// prompt reads one of a run's prompts.
func (s *Store) prompt(ctx context.Context, run *Run, hash string) (prompt, error) {
	packed, err := s.value(ctx, "SELECT body FROM prompts WHERE run = ? AND hash = ?", run.seq, hash)
	if err != nil {
		return prompt{}, err
	}
	text, err := decompress(packed, nil, math.MaxInt)
	if err != nil || ocena.Digest(text) != hash {
		return prompt{}, s.Explain(errCallBodies)
	}
	return prompt{hash, text}, nil
}
