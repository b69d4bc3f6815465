package frameworks_test

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

var traceID = regexp.MustCompile(`"traceId":"\w+"`)

// export sends a recording to the receiver in protobuf, as part of the request's trace.
func export(t *testing.T, receiver, traceparent string, recording []byte) error {
	ids := strings.Split(traceparent, "-")
	recording = traceID.ReplaceAll(recording, []byte(`"traceId":"`+ids[1]+`"`))
	// Logs go first, so that the test does not depend on how long ocena waits for them.
	spans := ptrace.NewTraces()
	for line := range bytes.Lines(recording) {
		if bytes.HasPrefix(line, []byte(`{"resourceLogs"`)) {
			logs, err := new(plog.JSONUnmarshaler).UnmarshalLogs(line)
			if err != nil {
				return err
			}
			body, _ := new(plog.ProtoMarshaler).MarshalLogs(logs)
			post(t, receiver+"/v1/logs", body)
			continue
		}
		batch, err := new(ptrace.JSONUnmarshaler).UnmarshalTraces(line)
		if err != nil {
			return err
		}
		batch.ResourceSpans().MoveAndAppendTo(spans.ResourceSpans())
	}
	var parent [8]byte
	if _, err := hex.Decode(parent[:], []byte(ids[2])); err != nil {
		return err
	}
	adopt(spans, parent)
	body, err := new(ptrace.ProtoMarshaler).MarshalTraces(spans)
	post(t, receiver+"/v1/traces", body)
	return err
}

// adopt gives the root spans a parent.
func adopt(spans ptrace.Traces, parent [8]byte) {
	for _, resource := range spans.ResourceSpans().All() {
		for _, scope := range resource.ScopeSpans().All() {
			for _, span := range scope.Spans().All() {
				if span.ParentSpanID().IsEmpty() {
					span.SetParentSpanID(parent)
				}
			}
		}
	}
}

func post(t *testing.T, url string, body []byte) {
	response, err := http.Post(url, "application/x-protobuf", bytes.NewReader(body))
	if err != nil {
		t.Error(err)
		return
	}
	response.Body.Close()
}

func TestLiveSpans(t *testing.T) {
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	probe.Close()
	url := serve(t, func(w http.ResponseWriter, r *http.Request, file string) {
		if err := export(t, "http://"+probe.Addr().String(), r.Header.Get("traceparent"), load(t, file)); err != nil {
			t.Error(err)
		}
		fmt.Fprint(w, `{"output": "Done."}`)
	})
	agent := fmt.Sprintf("{url: %q, traces: true, traces_port: %d}", url, probe.Addr().(*net.TCPAddr).Port)
	// Without content, nothing shows Gemini's calls, nor the name of the Agents SDK's handoff.
	unproven := []string{"gemini_sdk/bare.jsonl", "openai_agents/bare.jsonl"}
	for file, trial := range run(t, recordings(t, "*.jsonl"), agent) {
		got, want := toldBy(trial), append(callsOf(story(file)), "Done.")
		switch {
		case slices.Contains(unproven, file):
			got, want = trial.Causes, []string{"agent:incomplete_spans"}
		case strings.HasSuffix(file, "bare.jsonl"):
			got, want = names(got), names(want)
		}
		expect(t, file, got, want)
	}
}

// names are a story's tools, sorted, since spans of parallel calls have no order.
func names(steps []string) []string {
	for i, step := range steps {
		if name, _, _ := strings.Cut(step, "{"); name != "" {
			steps[i] = name
		}
	}
	slices.Sort(steps)
	return steps
}
