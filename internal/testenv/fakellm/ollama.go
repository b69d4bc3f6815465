package fakellm

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"
	"unicode"

	"ocena"
)

// Beside returns a base_url at which s has more routes, such as a list of models.
func (s *Server) Beside(t testing.TB, routes map[string]http.HandlerFunc) string {
	target, _ := url.Parse(s.URL)
	mux := http.NewServeMux()
	mux.Handle("/", httputil.NewSingleHostReverseProxy(target))
	for pattern, handler := range routes {
		mux.Handle(pattern, handler)
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}

// Ollama returns the base_url of a server that fits prompts into a context as
// Ollama 0.24 does: it drops the oldest messages, cuts what is still too long,
// and answers. Its tokeniser takes a token for each byte outside ASCII.
func Ollama(t testing.TB, model string, contextLength int, script Script) string {
	server := New(t, func(r Request) Reply {
		tokens := smallModelTokens(r.System + r.Prompt())
		for i := len(r.Messages) - 2; i >= 0; i-- {
			more := smallModelTokens(r.Messages[i].Text)
			if tokens+more > contextLength {
				break
			}
			tokens += more
		}
		reply := script(r)
		reply.Usage = &ocena.Usage{Input: min(tokens, contextLength), Output: 1}
		return reply
	})
	return server.Beside(t, map[string]http.HandlerFunc{
		"GET /api/ps": func(w http.ResponseWriter, _ *http.Request) {
			loaded := object{"name": model + ":latest", "context_length": contextLength}
			_ = json.NewEncoder(w).Encode(object{"models": []object{loaded}})
		},
		"POST /api/chat": func(w http.ResponseWriter, r *http.Request) {
			body := struct {
				Messages []struct{ Content string }
				Truncate bool
			}{Truncate: true}
			_ = json.NewDecoder(r.Body).Decode(&body)
			tokens := 0
			for _, m := range body.Messages {
				tokens += smallModelTokens(m.Content)
			}
			if tokens > contextLength && !body.Truncate {
				http.Error(w, `{"error":"the input length exceeds the context length"}`, http.StatusBadRequest)
			}
		},
	})
}

func smallModelTokens(text string) int {
	quarters := 0
	for _, b := range []byte(text) {
		quarters++
		if b > unicode.MaxASCII {
			quarters += 3
		}
	}
	return quarters / 4
}
