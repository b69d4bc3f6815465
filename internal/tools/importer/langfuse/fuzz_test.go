package langfuse

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

type replies func(*http.Request) string

func (r replies) RoundTrip(request *http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(r(request)))}, nil
}

// A server that gives two pages in turn for ever is not followed for ever.
func FuzzCursors(f *testing.F) {
	f.Add(`{"data": [{"id": "o", "traceId": "t", "type": "SPAN"}], "meta": {"cursor": "a&b=c"}}`, `{"data": [], "meta": {"cursor": "\u0000"}}`)
	f.Fuzz(func(t *testing.T, first, second string) {
		c, err := NewClient(func(string) string { return "http://localhost" })
		if err != nil {
			t.Fatal(err)
		}
		calls := 0
		c.http.Transport = replies(func(r *http.Request) string {
			if calls++; calls > 3 || len(r.URL.Query()) > 2 {
				t.Fatalf("call %d is to %s", calls, r.URL)
			}
			return []string{second, first}[calls%2]
		})
		_ = c.cursorPages(t.Context(), "v2/observations", url.Values{"limit": {"9"}}, func(string, []byte) error { return nil })
	})
}
