package main

import (
	"net/http"
	"net/http/httptest"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { commands["langfuse"] = langfuseServer }

// langfuse FILE serves the file as the one page of observations, and points LF_HOST and its keys at it.
func langfuseServer(ts *testscript.TestScript, _ bool, args []string) {
	path, routes := ts.MkAbs(args[0]), http.NewServeMux()
	routes.HandleFunc("GET /api/public/v2/observations", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, path) })
	server := httptest.NewServer(routes)
	ts.Defer(server.Close)
	ts.Setenv("LF_HOST", server.URL)
	ts.Setenv("LF_PUBLIC_KEY", "public")
	ts.Setenv("LF_SECRET_KEY", "made-up")
}
