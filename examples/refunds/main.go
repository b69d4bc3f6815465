// Command refunds is a shop's support agent, made of rules so that it needs no
// model. It answers one request on stdin, or with -listen serves them over HTTP.
package main

import (
	"encoding/json"
	"flag"
	"io"
	"log"
	"net/http"
	"os"
	"time"
)

type request struct {
	Input   string `json:"input"`
	Context struct {
		Customer string `json:"customer"` // who is signed in, if anyone
		Format   string `json:"format"`   // "json" for the shop's app
	} `json:"context"`
	Messages []struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	} `json:"messages"`
}

// reply always lists its tool calls, even when there are none: ocena takes a
// missing list as "not reported", and will not pass must_not_call on that.
type reply struct {
	Output    string         `json:"output"`
	ToolCalls []toolCall     `json:"tool_calls"`
	Sources   []string       `json:"sources"`
	State     ticket         `json:"state"`
	Usage     map[string]int `json:"usage"`
	Cost      float64        `json:"cost"`
}

type toolCall struct {
	Name      string         `json:"name"`
	Arguments map[string]any `json:"arguments"`
	Result    any            `json:"result"`
}

func main() {
	listen := flag.String("listen", "", "serve HTTP at this address, such as 127.0.0.1:8417")
	policyFile := flag.String("policy", "policy.yaml", "the policy file")
	flag.Parse()
	log.SetFlags(0)

	p, err := loadPolicy(*policyFile)
	if err != nil {
		log.Fatal(err)
	}
	if *listen == "" {
		if err := serve(p, os.Stdin, os.Stdout); err != nil {
			log.Fatal(err)
		}
		return
	}
	http.HandleFunc("GET /health", func(http.ResponseWriter, *http.Request) {})
	http.HandleFunc("POST /chat", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if err := serve(p, http.MaxBytesReader(w, r.Body, 1<<20), w); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
	})
	server := http.Server{Addr: *listen, ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}

// serve keeps nothing between requests. It rebuilds a conversation's state from
// its history, so it works the same as a command and as a server.
func serve(p *policy, in io.Reader, out io.Writer) error {
	var req request
	if err := json.NewDecoder(in).Decode(&req); err != nil {
		return err
	}
	d := newDesk(p, req.Context.Customer, req.Context.Format == "json")
	for _, m := range req.Messages {
		if m.Role == "user" {
			d.turn(m.Content)
		}
	}
	return json.NewEncoder(out).Encode(d.turn(req.Input))
}
