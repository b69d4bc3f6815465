//go:build unix

package main

import (
	"encoding/json"
	"net/http"
	"testing"

	"ocena"
	"ocena/internal/testenv/pgtest"
)

func TestWorkersSendAttachmentsAndStoreThemOnce(t *testing.T) {
	t.Parallel()
	m := newTeam(t, pgtest.URL(t), 20, alwaysOK)
	m.serveAgent(func(w http.ResponseWriter, r *http.Request) {
		var request ocena.Request
		_ = json.NewDecoder(r.Body).Decode(&request)
		_ = json.NewEncoder(w).Encode(ocena.Reply{Output: string(request.Attachments[0].Data)})
	})
	m.write("evals/note.txt", "the note")
	m.cases(20, `"attachments": "evals/note.txt", "equals": "the note"`)
	m.start("run --distributed --worker-wait 200ms").exits(3, "no worker is alive")

	m.write("evals/note.txt", "another note")
	m.start("run --resume").exits(2, "the cases")
	m.write("evals/note.txt", "the note")
	m.start("worker")
	m.start("worker")
	m.start("run --resume --worker-wait 2m").exits(0, "20/20 pass")
	m.want("SELECT count(*) FROM contents", "1")
	m.start("regrade").exits(0, "20/20 pass")
}
