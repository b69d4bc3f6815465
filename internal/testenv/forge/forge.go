// Package forge stands in for the comments of request 7 on GitHub and GitLab, as their API references describe them.
package forge

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"unicode/utf8"
)

// Token may write, and ReadToken only read.
const (
	Token     = "made-up-comment-token"
	ReadToken = "made-up-reading-token"
)

// Kind is one service's API.
type Kind struct {
	list, one, edit string
	author, name    string
	// account is the token's. GitHub does not tell a job's token whose it is.
	account      string
	tellsAccount bool
	maxLength    int
}

// The services.
var (
	GitHub = Kind{"/repos/team/app/issues/7/comments", "/repos/team/app/issues/comments/{id}", "PATCH",
		"user", "login", "github-actions[bot]", false, 65_536}
	GitLab = Kind{"/projects/{project}/merge_requests/7/notes", "/projects/{project}/merge_requests/7/notes/{id}",
		"PUT", "author", "username", "project_1_bot", true, 1_000_000}
)

type comment struct {
	id           int
	author, body string
}

// Server is a running stand-in. It stops when the test ends.
type Server struct {
	URL  string
	kind Kind

	mu       sync.Mutex
	comments []comment
	lastID   int
	refusal  int
}

// New starts a server.
func New(t testing.TB, kind Kind) *Server {
	s := &Server{kind: kind}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /user", s.user)
	mux.HandleFunc("GET "+kind.list, s.list)
	mux.HandleFunc("POST "+kind.list, s.write)
	mux.HandleFunc(kind.edit+" "+kind.one, s.write)
	mux.HandleFunc("DELETE "+kind.one, s.write)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		token := r.Header.Get("Authorization")
		switch {
		case s.refusal != 0:
			w.Header().Set("Location", "/user")
			w.WriteHeader(s.refusal)
		case token == "Bearer "+Token, token == "Bearer "+ReadToken && r.Method == http.MethodGet:
			mux.ServeHTTP(w, r)
		default:
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

func (s *Server) user(w http.ResponseWriter, _ *http.Request) {
	if !s.kind.tellsAccount {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	_ = json.NewEncoder(w).Encode(map[string]string{s.kind.name: s.kind.account})
}

func (s *Server) list(w http.ResponseWriter, r *http.Request) {
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	page, _ := strconv.Atoi(r.FormValue("page"))
	size = min(size, 100)
	listed := []any{}
	for i, c := range s.comments {
		if i/size == page-1 {
			author := map[string]string{s.kind.name: c.author}
			listed = append(listed, map[string]any{"id": c.id, "body": c.body, s.kind.author: author})
		}
	}
	_ = json.NewEncoder(w).Encode(listed)
}

// write lets the token change anyone's comment, as GitHub does.
func (s *Server) write(w http.ResponseWriter, r *http.Request) {
	var sent struct{ Body string }
	_ = json.NewDecoder(r.Body).Decode(&sent) // a deletion has none
	at := slices.IndexFunc(s.comments, func(c comment) bool { return strconv.Itoa(c.id) == r.PathValue("id") })
	switch {
	case utf8.RuneCountInString(sent.Body) > s.kind.maxLength:
		w.WriteHeader(http.StatusUnprocessableEntity)
	case r.Method == http.MethodPost:
		s.add(s.kind.account, sent.Body)
		w.WriteHeader(http.StatusCreated)
	case at < 0:
		w.WriteHeader(http.StatusNotFound)
	case r.Method == http.MethodDelete:
		s.comments = slices.Delete(s.comments, at, at+1)
		w.WriteHeader(http.StatusNoContent)
	default:
		s.comments[at].body = sent.Body
	}
}

func (s *Server) add(author, body string) {
	s.lastID++
	s.comments = append(s.comments, comment{3_000_000_000 + s.lastID, author, body})
}

// Account is the token's.
func (s *Server) Account() string { return s.kind.account }

// Add posts a comment as someone.
func (s *Server) Add(author, body string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.add(author, body)
}

// Refuse answers every later request with a status.
func (s *Server) Refuse(status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusal = status
}

// Own lists the texts of the token's comments.
func (s *Server) Own() []string { return s.By(s.kind.account) }

// By lists the texts of someone's comments.
func (s *Server) By(author string) (bodies []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.comments {
		if c.author == author {
			bodies = append(bodies, c.body)
		}
	}
	return bodies
}
