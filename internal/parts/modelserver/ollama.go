package modelserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"ocena"
	"ocena/internal/parts/llm"
)

// readTimeout allows for a slow machine to read a prompt, after those in its queue.
const readTimeout = 5 * time.Minute

// ollamaModel is an entry of /api/tags, the installed models, or /api/ps, the loaded ones.
type ollamaModel struct {
	Name          string `json:"name"`
	Digest        string `json:"digest"`
	ContextLength int64  `json:"context_length"`
}

// ollamaModel finds the model in one of those lists. It is zero if it is not there.
func (s *Server) ollamaModel(ctx context.Context, list string) (ollamaModel, error) {
	if s.root == nil {
		return ollamaModel{}, errUnsupported
	}
	var answer struct{ Models []ollamaModel }
	if err := s.get(ctx, s.root.JoinPath("api", list), &answer); err != nil {
		return ollamaModel{}, err
	}
	if answer.Models == nil {
		return ollamaModel{}, errUnsupported
	}
	for _, model := range answer.Models {
		if s.isModel(model.Name) {
			return model, nil
		}
	}
	return ollamaModel{}, nil
}

// ollamaContext is the model's context in tokens, or 0 if Ollama has not said.
// It is known only while the model is loaded, so the last answer is kept.
func (s *Server) ollamaContext(ctx context.Context) (tokens int, isOllama bool) {
	if s.notOllama.Load() {
		return 0, false
	}
	model, err := s.ollamaModel(ctx, "ps")
	if errors.Is(err, errUnsupported) && s.contextLength.Load() == 0 {
		s.notOllama.Store(true)
	}
	if model.ContextLength > 0 {
		s.contextLength.Store(model.ContextLength)
	}
	tokens = int(s.contextLength.Load())
	return tokens, err == nil || tokens > 0
}

// ollamaRefuses sends a prompt through Ollama's own API, which, unlike the ones
// that it imitates, can be told to refuse what does not fit.
func (s *Server) ollamaRefuses(ctx context.Context, prompt []byte) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(time.Duration(s.model.Timeout), readTimeout))
	defer cancel()
	_, err := s.send(ctx, http.MethodPost, s.root.JoinPath("api", "chat"), prompt)
	status, answered := errors.AsType[*statusError](err)
	switch {
	case err == nil:
		return false, nil
	case answered && strings.Contains(status.body, "context length"):
		return true, nil
	case answered && (status.code == http.StatusNotFound || status.code == http.StatusMethodNotAllowed):
		return false, nil // a proxy hides that API, and the counts must tell
	}
	message := fmt.Sprintf("cannot ask %s whether the prompt fits its model: %v", s.root.Host, err)
	return false, &ocena.Fault{Cause: llm.CauseUnavailable, Message: message}
}

// ollamaPrompt is req as a body for /api/chat that asks for one token, and for no cut.
func (s *Server) ollamaPrompt(req llm.Request) []byte {
	type object = map[string]any
	var messages, tools []object
	if req.System != "" {
		messages = append(messages, object{"role": "system", "content": req.System})
	}
	for _, m := range req.Messages {
		for _, result := range m.ToolResults {
			messages = append(messages, object{"role": "tool", "content": result.Content})
		}
		var calls []object
		for _, call := range m.ToolCalls {
			calls = append(calls, object{"function": object{"name": call.Name, "arguments": call.Arguments}})
		}
		if m.Text != "" || len(m.ToolResults) == 0 {
			text := strings.Join(append(attachedTexts(m), m.Text), "\n")
			messages = append(messages, object{"role": m.Role, "content": text, "tool_calls": calls})
		}
	}
	for _, tool := range req.Tools {
		function := object{"name": tool.Name, "description": tool.Description, "parameters": tool.Parameters}
		tools = append(tools, object{"type": "function", "function": function})
	}
	body, _ := json.Marshal(object{ // the raw values in it are valid JSON
		"model": s.model.Model, "messages": messages, "tools": tools,
		"stream": false, "truncate": false, "shift": false, "options": object{"num_predict": 1},
	})
	return body
}
