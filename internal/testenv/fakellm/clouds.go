package fakellm

import (
	"net/http"
	"strings"
)

// routeClouds serves the same APIs at the paths that the clouds have for them.
func (s *Server) routeClouds(mux *http.ServeMux) {
	const vertex = "POST /projects/{project}/locations/{region}"
	mux.HandleFunc("POST /model/{model}/invoke", s.complete(anthropic))
	mux.HandleFunc(vertex+"/publishers/anthropic/models/{call}", func(w http.ResponseWriter, r *http.Request) {
		r.SetPathValue("model", strings.TrimSuffix(r.PathValue("call"), ":rawPredict"))
		s.complete(anthropic)(w, r)
	})
	mux.HandleFunc(vertex+"/endpoints/openapi/chat/completions", s.complete(openai))
	mux.HandleFunc("POST /deployments/{deployment}/chat/completions", s.complete(openai))
	for _, folder := range []string{"/anthropic", "/openai", "/gateway"} {
		mux.Handle(folder+"/", http.StripPrefix(folder, mux))
	}
}
