package observe

import (
	"net/http"
	"regexp"
	"strings"

	"ocena"
)

// apiOf is empty for a path that ocena does not read.
func apiOf(r *http.Request, path string) ocena.API {
	path = strings.TrimSuffix(strings.ReplaceAll(path, "%3A", ":"), "/")
	switch {
	case r.Method != http.MethodPost:
		return ""
	case strings.HasSuffix(path, "/chat/completions"):
		return ocena.ChatCompletions
	case strings.HasSuffix(path, "/responses"):
		return ocena.Responses
	case strings.HasSuffix(path, "/messages") && !strings.Contains(path, "/threads/"):
		return ocena.Messages
	case strings.HasSuffix(path, ":generateContent"), strings.HasSuffix(path, ":streamGenerateContent"):
		return ocena.GenerateContent
	}
	return ""
}

// toolless are the paths whose answers can hold no tool call.
var toolless = regexp.MustCompile(`/(embeddings|moderations|count_tokens|input_tokens|rerank|traces/ingest)/?$|` +
	`/(audio|images|files|uploads?|vector_stores|cachedContents|conversations)(/|$)|` +
	`(:|%3A)(countTokens|embedContent|batchEmbedContents)$`)

// asksNoModel reports whether a request is known to be no model call, and so passes unrecorded.
func asksNoModel(r *http.Request, path string) bool {
	if r.Header.Get("Upgrade") != "" {
		return false
	}
	return r.Method != http.MethodPost || apiOf(r, path) == "" && toolless.MatchString(path)
}
