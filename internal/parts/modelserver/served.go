package modelserver

import (
	"context"
	"encoding/json"
	"slices"

	"ocena"
)

// listedModel is what identifies an entry of GET /v1/models. Its "created" is
// left out, since llama.cpp and vLLM give the time of the request.
type listedModel struct {
	ID string `json:"id"`
	// Root is vLLM's path to the weights, and Meta llama.cpp's figures about them.
	Root string          `json:"root,omitempty"`
	Meta json.RawMessage `json:"meta,omitempty"`
}

// Served identifies the model that now stands behind the name in the settings.
// It is "" if the server tells no more than that name. No model is called.
func (s *Server) Served(ctx context.Context) string {
	if s == nil {
		return ""
	}
	if model, _ := s.ollamaModel(ctx, "tags"); model.Digest != "" {
		return model.Digest
	}
	var list struct{ Data []listedModel }
	if s.get(ctx, s.api.JoinPath("models"), &list) != nil {
		return ""
	}
	at := slices.IndexFunc(list.Data, func(m listedModel) bool { return s.isModel(m.ID) })
	if len(list.Data) == 1 {
		at = 0 // a server with one model may answer to any name
	}
	if at < 0 {
		return ""
	}
	model := list.Data[at]
	if s.isModel(model.ID) && model.Root == "" && model.Meta == nil {
		return ""
	}
	description, _ := json.Marshal(model) // it was just decoded
	return ocena.Digest(description)
}
