package wire

import (
	"net/http"
	"strings"
	"testing"
)

func FuzzRefusal(f *testing.F) {
	f.Add(429, `{"error": {"type": "rate_limit_error", "code": 7, "message": "slow down"}}`, "1.5", "0")
	f.Add(400, `[{"error": "credit balance is too low"}]`, "Wed, 21 Oct 2026 07:28:00 GMT", "12")
	f.Fuzz(func(t *testing.T, status int, body, wait, remaining string) {
		if fault := new(Server).Refusal(status, []byte(body)); fault.Cause == "" || fault.Message == "" {
			t.Errorf("got %+v", fault)
		}
		for _, name := range []string{"Retry-After", "Retry-After-Ms", "X-Ratelimit-Reset-Requests"} {
			if got := RetryAfter(http.Header{name: {wait}, "X-Ratelimit-Remaining-Requests": {remaining}}); got < 0 {
				t.Errorf("%s gives %v", name, got)
			}
		}
	})
}

func TestErrorsInsideErrorsAreReadOnlySoDeep(t *testing.T) {
	nested := func(depth int) []byte {
		return []byte(strings.Repeat(`{"error":`, depth) + `{"message":"inner"}` + strings.Repeat("}", depth))
	}
	// Each level reads all that it holds, so a deep body would cost the square of its size.
	if near, far := readProblem(nested(2), 0), readProblem(nested(5000), 0); near.message != "inner" || far.message == "inner" {
		t.Errorf("got %.40q and %.40q", near.message, far.message)
	}
}
