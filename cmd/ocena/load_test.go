package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	commands["many"], commands["narrow"], commands["hold"], commands["batches"] = many, narrow, hold, batches
}

// many N KEYS writes a suite of the cases c1 to cN, each with its id as its
// input and with the given JSON keys.
func many(ts *testscript.TestScript, _ bool, args []string) {
	n, err := strconv.Atoi(args[0])
	ts.Check(err)
	var suite strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&suite, "{\"id\": \"c%d\", \"input\": \"c%[1]d\", %s}\n", i, args[1])
	}
	ts.Check(os.MkdirAll(ts.MkAbs("evals"), 0o755))
	ts.Check(os.WriteFile(ts.MkAbs("evals/cases.jsonl"), []byte(suite.String()), 0o644))
}

// narrow N serves an agent on $AGENT_URL that returns 500 above N in flight.
func narrow(ts *testscript.TestScript, _ bool, args []string) {
	capacity, err := strconv.ParseInt(args[0], 10, 64)
	ts.Check(err)
	var flying atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		defer flying.Add(-1)
		if flying.Add(1) > capacity {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		time.Sleep(200 * time.Millisecond)
		_, _ = io.WriteString(w, `{"output": "ok"}`)
	}))
	ts.Defer(server.Close)
	ts.Setenv("AGENT_URL", server.URL)
}

// hold keeps the model server's batches in progress, and ! hold lets them end.
func hold(ts *testscript.TestScript, neg bool, _ []string) { serversOf(ts).models.HoldBatches(!neg) }

// batches N requires that many batches to have been submitted in all.
func batches(ts *testscript.TestScript, _ bool, args []string) {
	if got := strconv.Itoa(serversOf(ts).models.Batches()); got != args[0] {
		ts.Fatalf("%s batches were submitted, want %s", got, args[0])
	}
}
