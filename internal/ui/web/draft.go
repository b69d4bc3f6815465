package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"ocena"
	"ocena/internal/base/secret"
	"ocena/internal/parts/casefile"
	"ocena/internal/tools/importer"
	"ocena/internal/tools/importer/drafts"
)

var errScript = errors.New("a `script` check runs a command, so a page can neither save nor promote a draft that has one; " +
	"take it out, or edit evals/drafts.jsonl and type `ocena promote`")

func draftsPage(r *request) (*view, error) {
	all, err := importer.Drafts(r.project)
	v := struct {
		Drafts []ocena.Case
		Pager  pager
		Done   string
	}{Done: r.query.Get("done")}
	v.Drafts, v.Pager = paged(r, all)
	return &view{template: "drafts", title: "Drafts", data: v}, err
}

type draftView struct {
	*ocena.Case
	// Text is the case as JSON, or what the person typed if that was refused.
	Text           string
	Problem        string
	Saved          bool
	Previous, Next string
}

func (r *request) draft() (*draftView, error) {
	all, err := importer.Drafts(r.project)
	if err != nil {
		return nil, err
	}
	id := r.query.Get("id")
	at := slices.IndexFunc(all, func(c ocena.Case) bool { return c.ID == id })
	if at < 0 {
		return nil, refusal{http.StatusNotFound, fmt.Sprintf("no draft has the id %q; it may have been promoted or discarded", id)}
	}
	v := &draftView{Case: &all[at], Saved: r.query.Has("saved")}
	if at > 0 {
		v.Previous = link("/draft", "id", all[at-1].ID)
	}
	if at+1 < len(all) {
		v.Next = link("/draft", "id", all[at+1].ID)
	}
	line, err := casefile.Marshal(v.Case)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = json.Indent(&text, secret.HideExactly(r.project.Secrets(), json.RawMessage(line)), "", "  ")
	v.Text = text.String()
	return v, err
}

func draftPage(r *request) (*view, error) {
	v, err := r.draft()
	return &view{template: "draft", title: "Draft " + r.query.Get("id"), data: v}, err
}

// changeDraft gives a refused edit back as it was typed, so that nothing is lost.
func changeDraft(r *request) (*view, error) {
	v, err := r.draft()
	if err != nil {
		return nil, err
	}
	target, err := v.change(r)
	if err != nil {
		v.Text, v.Problem = r.form.Get("text"), err.Error()
		return &view{template: "draft", title: "Draft " + v.ID, data: v, status: http.StatusUnprocessableEntity}, nil //nolint:nilerr // the page shows it
	}
	return &view{redirect: target}, nil
}

// revealed is the edited text, with the secrets that the page hid put back. Only
// the draft's own are, or a page could copy any secret into a case.
func (v *draftView) revealed(r *request) ([]byte, error) {
	line, err := casefile.Marshal(v.Case)
	if err != nil {
		return nil, err
	}
	own := r.project.Secrets().Within(string(line))
	text, whole := secret.Reveal(own, json.RawMessage(r.form.Get("text")))
	if !whole {
		return nil, drafts.ErrHidden
	}
	return text, nil
}

func (v *draftView) change(r *request) (target string, err error) {
	if r.form.Has("discard") {
		return link("/drafts", "done", "discarded"), importer.DiscardDrafts(r.ctx, r.project, v.ID)
	}
	text, err := v.revealed(r)
	if err != nil {
		return "", err
	}
	// This is the reader that the edit goes through, so no spelling gets past it.
	edited, err := casefile.Parse(text, &ocena.Checks{StateUnchanged: true})
	if err != nil {
		return "", err
	}
	if edited.Script != nil || slices.ContainsFunc(edited.Turns, func(t ocena.Turn) bool { return t.Script != nil }) {
		return "", errScript
	}
	if edited, err = importer.EditDraft(r.ctx, r.project, v.ID, text); err != nil {
		return "", err
	}
	v.Case = &edited
	if !r.form.Has("promote") {
		return link("/draft", "id", edited.ID, "saved", 1), nil
	}
	_, err = importer.PromoteDrafts(r.ctx, r.project, importer.PromoteOptions{AllowLost: r.form.Has("lost")}, edited.ID)
	return link("/drafts", "done", "promoted"), err
}
