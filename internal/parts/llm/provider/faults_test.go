package provider_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"ocena"
	"ocena/internal/base/config"
	"ocena/internal/parts/llm"
	"ocena/internal/parts/llm/provider"
	"ocena/internal/testenv/fakellm"
)

func faultOf(t *testing.T, m config.Model) *ocena.Fault {
	t.Helper()
	resp, err := complete(t, m, hello)
	fault, ok := errors.AsType[*ocena.Fault](err)
	if !ok {
		t.Fatalf("got %+v and %v, want a fault", resp, err)
	}
	return fault
}

func TestFaults(t *testing.T) {
	type reply = fakellm.Reply
	quota := ocena.Fault{Cause: llm.CauseQuota, Fatal: true}
	truncated := ocena.Fault{Cause: llm.CauseTruncated}
	limited := func(wait time.Duration) ocena.Fault {
		return ocena.Fault{Cause: llm.CauseRateLimit, Overload: true, Unsent: true, Limited: true, RetryAfter: wait}
	}
	elsewhere := fakellm.New(t, fakellm.InTurn(reply{}))
	tests := map[string]struct {
		reply reply
		want  ocena.Fault
		says  string
	}{
		"bad key":            {reply{Status: 401, Text: "wrong key " + fakellm.Key}, ocena.Fault{Cause: llm.CauseAuth, Fatal: true}, "wrong key [key]; check the key in"},
		"bad key, Gemini":    {reply{Status: 400, Body: `[{"error":{"code":400,"message":"API key not valid.","status":"INVALID_ARGUMENT"}}]`}, ocena.Fault{Cause: llm.CauseAuth, Fatal: true}, "400: API key not valid;"},
		"unknown model":      {reply{Status: 404, Body: `{"error":"model not found"}`}, ocena.Fault{Cause: llm.CauseNotFound, Fatal: true}, "404: model not found; check the model id"},
		"redirect":           {reply{Status: 307, Header: http.Header{"Location": {elsewhere.URL + "/v1/messages"}}}, ocena.Fault{Cause: llm.CauseNotFound, Fatal: true}, "base_url"},
		"spend limit":        {fakellm.Quota(), quota, "waiting will not"},
		"contract limit":     {reply{Status: 429, Code: "contract_spend_limit_reached"}, quota, ""},
		"no quota":           {reply{Status: 429, Body: `{"error":{"type":"insufficient_quota","code":null}}`}, quota, ""},
		"no credit":          {reply{Status: 429, Code: "credit_balance_exhausted"}, quota, ""},
		"usage limit":        {reply{Status: 429, Code: "organization_usage_limit_exceeded"}, quota, ""},
		"key's limit":        {reply{Status: 429, Code: "api_key_spend_limit_exceeded"}, quota, ""},
		"rate limit":         {reply{Status: 429, Code: "rate_limit_exceeded", Text: "see your spend_limit page", Header: http.Header{"Retry-After": {"7"}}}, limited(7 * time.Second), ""},
		"wait in ms":         {reply{Status: 429, Header: http.Header{"Retry-After": {"1"}, "Retry-After-Ms": {"250"}}}, limited(250 * time.Millisecond), ""},
		"wait as a date":     {reply{Status: 429, Header: http.Header{"Date": {"Mon, 02 Jan 2006 15:04:05 GMT"}, "Retry-After": {"Mon, 02 Jan 2006 15:04:35 GMT"}}}, limited(30 * time.Second), ""},
		"wait by the limits": {reply{Status: 429, Header: http.Header{"X-Ratelimit-Remaining-Requests": {"0"}, "X-Ratelimit-Reset-Requests": {"1.5s"}}}, limited(1500 * time.Millisecond), ""},
		"overloaded":         {reply{Status: 529}, ocena.Fault{Cause: llm.CauseUnavailable, Overload: true, Unsent: true}, ""},
		"crash":              {reply{Status: 500, Body: "<html>\n  oops</html>"}, ocena.Fault{Cause: llm.CauseUnavailable, Overload: true}, "500: <html> oops"},
		"dropped":            {reply{Drop: true}, ocena.Fault{Cause: llm.CauseUnreachable, Overload: true}, "broke off"},
		"flagged":            {reply{Status: 403, Body: `{"error":{"code":403,"message":"no","metadata":{"reasons":["violence"],"flagged_input":"billing_"}}}`}, ocena.Fault{Cause: llm.CauseRejected}, "content filter"},
		"forbidden":          {reply{Status: 403, Body: `{"error":{"code":403,"message":"no","metadata":{}}}`}, ocena.Fault{Cause: llm.CauseAuth, Fatal: true}, "check the key"},
		"the other API":      {reply{Status: 404, Text: "This model is only supported in v1/responses"}, ocena.Fault{Cause: llm.CauseRejected, Fatal: true}, "api: responses"},
		"Bedrock's model":    {reply{Status: 400, Body: `{"message":"The provided model identifier is invalid."}`}, ocena.Fault{Cause: llm.CauseNotFound, Fatal: true}, "model id"},
		"too long, Bedrock":  {reply{Status: 400, Body: `{"message":"Input is too long for requested model."}`}, truncated, ""},
		"bad request":        {reply{Status: 400, Text: "unknown field"}, ocena.Fault{Cause: llm.CauseRejected}, "unknown field"},
		"too long":           {reply{Status: 400, Text: "prompt is too long: 250000 tokens > 200000 maximum"}, truncated, "larger context"},
		"too long, llama":    {reply{Status: 400, Body: `{"error":{"code":400,"message":"no","type":"exceed_context_size_error"}}`}, truncated, ""},
		"too long, vLLM":     {reply{Status: 400, Body: `{"object":"error","message":"This model's maximum context length is 4096 tokens."}`}, truncated, ""},
		"a web page":         {reply{Body: "<html>Welcome</html>"}, ocena.Fault{Cause: llm.CauseMalformed}, "Welcome"},
		"no message":         {reply{Body: `{"choices":[]}`}, ocena.Fault{Cause: llm.CauseMalformed}, ""},
		"oversized":          {reply{Body: strings.Repeat(" ", ocena.MaxReplyBytes+1)}, ocena.Fault{Cause: llm.CauseTooLarge}, "16 MiB"},
	}
	eachProvider(t, func(t *testing.T, name string) {
		for title, test := range tests {
			server := fakellm.New(t, fakellm.InTurn(test.reply))
			got := *faultOf(t, server.Model(name, claude))
			if !strings.Contains(got.Message, test.says) || strings.Contains(got.Message+got.Detail, fakellm.Key) {
				t.Errorf("%s: the fault says %q, with the detail %q", title, got.Message, got.Detail)
			}
			got.Message, got.Detail = "", ""
			if got != test.want || server.Calls() != 1 {
				t.Errorf("%s: got %#v after %d calls, want %#v after one", title, got, server.Calls(), test.want)
			}
		}
	})
	if elsewhere.Calls() > 0 {
		t.Error("a redirect was followed")
	}
}

func TestErrorInsideASuccess(t *testing.T) {
	server := fakellm.New(t, fakellm.InTurn(fakellm.Reply{Body: `{"error":{"code":429,"message":"upstream is busy"}}`}))
	if fault := faultOf(t, server.Model("openai", "m")); fault.Cause != llm.CauseRateLimit {
		t.Errorf("got %#v", fault)
	}
}

func TestDeadlineCoversTheBody(t *testing.T) {
	eachProvider(t, func(t *testing.T, name string) {
		m := fakellm.New(t, fakellm.InTurn(fakellm.Reply{Hang: true})).Model(name, claude)
		m.Timeout = ocena.Duration(100 * time.Millisecond)
		if fault := faultOf(t, m); fault.Cause != llm.CauseTimeout || !fault.Overload || fault.Unsent {
			t.Errorf("got %#v", fault)
		}
	})
}

func TestCancellationIsNotAFault(t *testing.T) {
	eachProvider(t, func(t *testing.T, name string) {
		ctx, cancel := context.WithCancel(t.Context())
		server := fakellm.New(t, func(fakellm.Request) fakellm.Reply { cancel(); return fakellm.Reply{Hang: true} })
		client, _ := provider.New(server.Model(name, claude))
		if _, err := client.Complete(ctx, hello); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func TestRefusedConnectionIsUnsent(t *testing.T) {
	eachProvider(t, func(t *testing.T, name string) {
		closed := httptest.NewServer(nil)
		closed.Close()
		m := fakellm.New(t, nil).Model(name, claude)
		m.BaseURL = strings.Replace(closed.URL, "//", "//user:made-up-password@", 1) + "/made-up-path"
		fault := faultOf(t, m)
		if fault.Cause != llm.CauseUnreachable || !fault.Unsent || strings.Contains(fault.Message, "made-up") {
			t.Errorf("got %#v", fault)
		}
	})
}

func TestRateLimitIsTheTightestAllowance(t *testing.T) {
	usage := &ocena.Usage{Input: 900, Output: 100}
	for want, header := range map[llm.RateLimit]http.Header{
		{}: {"X-Ratelimit-Remaining-Tokens": {"-1"}, "X-Ratelimit-Reset-Tokens": {"1s"}},
		{Remaining: 3, Reset: 6 * time.Minute}: {
			"X-Ratelimit-Remaining-Requests": {"50"}, "X-Ratelimit-Reset-Requests": {"20ms"},
			"X-Ratelimit-Remaining-Tokens": {"3500"}, "X-Ratelimit-Reset-Tokens": {"6m0s"},
		},
		{Remaining: 2, Reset: 10 * time.Second}: {
			"Date":                                   {"Mon, 02 Jan 2006 15:04:05 GMT"},
			"Anthropic-Ratelimit-Requests-Remaining": {"2"}, "Anthropic-Ratelimit-Requests-Reset": {"2006-01-02T15:04:15Z"},
			"Anthropic-Ratelimit-Output-Tokens-Remaining": {"8000"}, "Anthropic-Ratelimit-Output-Tokens-Reset": {"2006-01-02T15:04:45Z"},
		},
	} {
		server := fakellm.New(t, fakellm.InTurn(fakellm.Reply{Header: header, Usage: usage}))
		if got := mustComplete(t, server.Model("anthropic", "m"), hello).Limit; got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
