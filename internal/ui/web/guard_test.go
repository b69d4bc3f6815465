package web

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

const token = "made-up-token-for-pages"

// knock sends a request to the guard alone. Headers are given as name and value in turn.
func knock(g Guard, method, host, target, body string, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, target, strings.NewReader(body))
	r.Host = host
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	w := httptest.NewRecorder()
	g.around(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })).ServeHTTP(w, r)
	return w
}

func TestOnLoopbackOnlyOwnNamesAndOriginsAreAnswered(t *testing.T) {
	for _, c := range []struct {
		method, host, origin string
		admitted             bool
	}{
		{"GET", "127.0.0.1:7357", "", true},
		{"GET", "LOCALHOST:9000", "", true},
		{"GET", "[::1]:7357", "", true},
		{"GET", "rebound.example:7357", "", false},
		{"GET", "localhost.rebound.example", "", false},
		{"GET", "127.0.0.1.rebound.example", "", false},
		{"GET", "192.0.2.7:7357", "", false},
		{"GET", "", "", false},
		{"GET", "localhost:7357", "http://other.example", false},
		{"POST", "localhost:7357", "http://localhost:7357", true},
		{"POST", "localhost:7357", "", false},
		{"POST", "localhost:7357", "null", false},
		{"POST", "localhost:7357", "http://localhost:3000", false},
		{"POST", "rebound.example", "http://rebound.example", false},
	} {
		w := knock(Guard{}, c.method, c.host, "/", "", "Origin", c.origin)
		if want := map[bool]int{true: http.StatusNoContent, false: http.StatusForbidden}[c.admitted]; w.Code != want {
			t.Errorf("%+v: status %d", c, w.Code)
		}
		if policy := w.Header().Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("the policy is %q", policy)
		}
	}
}

func TestOffLoopbackATokenIsRequired(t *testing.T) {
	for _, host := range []string{"", "0.0.0.0", "::", "192.0.2.7", "evals.example"} {
		if _, err := NewGuard(host, nil, ""); err == nil {
			t.Errorf("%q needs no token", host)
		}
	}
	if _, err := NewGuard("127.0.0.1", []string{"proxy.example"}, ""); err == nil {
		t.Error("a proxy needs no token")
	}
	if _, err := NewGuard("", nil, "short"); err == nil {
		t.Error("a short token is taken")
	}
	g, err := NewGuard("", []string{"Evals.example"}, token)
	if err != nil {
		t.Fatal(err)
	}
	const host = "evals.example:7357"
	for _, target := range []string{"/", "/trial.txt", "/?token=", "/?token=" + token + "x"} {
		for _, host := range []string{host, "localhost:7357", "192.0.2.7"} {
			if w := knock(g, "GET", host, target, "", "Cookie", "ocena7357="+token); w.Code != http.StatusUnauthorized || strings.Contains(w.Body.String(), token) {
				t.Errorf("%s%s: status %d", host, target, w.Code)
			}
		}
	}
	if w := knock(g, "GET", "rebound.example", "/?token="+token, ""); w.Code != http.StatusForbidden {
		t.Errorf("a foreign name got status %d", w.Code)
	}
	for want, w := range map[string]*httptest.ResponseRecorder{
		"/run?id=1":      knock(g, "GET", host, "/run?id=1&token="+token, ""),
		"/other.example": knock(g, "GET", host, "//other.example?token="+token, ""),
		"/runs":          knock(g, "POST", host, "/runs", "token="+token, "Origin", "http://"+host, "Content-Type", "application/x-www-form-urlencoded"),
	} {
		cookie, err := http.ParseSetCookie(w.Header().Get("Set-Cookie"))
		if err != nil || w.Header().Get("Location") != want || !cookie.HttpOnly || strings.Contains(cookie.Value, token) {
			t.Fatalf("signing in gave %v, want a cookie and %s", w.Header(), want)
		}
		if w := knock(g, "GET", host, "/", "", "Cookie", cookie.Name+"="+cookie.Value); w.Code != http.StatusNoContent {
			t.Errorf("with the cookie: status %d", w.Code)
		}
	}
}
