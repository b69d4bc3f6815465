package modelserver

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"ocena"
	"ocena/internal/parts/llm"
)

// CheckShown makes sure, where the server can say, that its model was shown the
// attachments. Ollama may drop those that a model cannot read, and answer anyway.
func (s *Server) CheckShown(ctx context.Context, attachments []ocena.Attachment) error {
	at := slices.IndexFunc(attachments, func(a ocena.Attachment) bool { return !a.IsText() })
	if s == nil || at < 0 {
		return nil
	}
	if _, isOllama := s.ollamaContext(ctx); !isOllama {
		return nil
	}
	pdf := slices.IndexFunc(attachments, func(a ocena.Attachment) bool { return a.MediaType == ocena.MediaPDF })
	if pdf >= 0 {
		return s.unshown(attachments[pdf], "Ollama does not read PDFs")
	}
	if s.ollamaLacksVision(ctx) {
		return s.unshown(attachments[at], "Ollama says that it has no vision")
	}
	return nil
}

func (s *Server) unshown(a ocena.Attachment, why string) *ocena.Fault {
	message := s.model.Model + " cannot be shown " + a.Name + ": " + why + "; use another model"
	return &ocena.Fault{Cause: llm.CauseAttachment, Message: message}
}

// ollamaLacksVision is false unless Ollama says so.
func (s *Server) ollamaLacksVision(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	question, _ := json.Marshal(map[string]string{"model": s.model.Model})
	body, err := s.send(ctx, http.MethodPost, s.root.JoinPath("api", "show"), question)
	var answer struct{ Capabilities []string }
	if err != nil || json.Unmarshal(body, &answer) != nil {
		return false
	}
	return answer.Capabilities != nil && !slices.Contains(answer.Capabilities, "vision")
}
