package web

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"ocena"
	"ocena/internal/engine/gate"
	"ocena/internal/engine/project"
	"ocena/internal/engine/review"
	"ocena/internal/parts/store"
)

// reviewView holds nothing that tells the judge's verdict on an answer until
// the person has given theirs: no outcome, no cause, and no link to the trial.
type reviewView struct {
	Given, Total int
	// Item is nil before a sample is drawn, and after its last answer.
	Item *reviewItem
	Chat *chat
	Cut  bool
	// Last is the item that was just labelled.
	Last       *reviewItem
	Back, Skip string
	// Problem is why no sample could be drawn.
	Problem   string
	MinLabels int
}

type reviewItem struct {
	*review.Item
	Number int
	// Judged and Href are set once the whole answer is labelled.
	Judged []review.Judged
	Href   string
}

func reviewPage(r *request) (*view, error) {
	if _, err := r.project.RunByID(r.ctx, ""); err != nil {
		return nil, err
	}
	sample, err := review.Last(r.ctx, r.project)
	v := &reviewView{MinLabels: gate.MinLabels}
	page := &view{template: "review", title: "Review", data: v}
	if sample == nil {
		return page, err
	}
	v.Total, v.Given = len(sample.Items), len(sample.Items)-sample.Left()
	if last := r.position(sample, "last"); last >= 0 && sample.Items[last].Verdict != "" {
		if v.Last, _, err = openItem(r, sample, last); err != nil {
			return nil, err
		}
	}
	at := r.position(sample, "item")
	if at < 0 {
		at = unlabelledFrom(sample, 0)
	}
	if at < 0 {
		return page, nil
	}
	var answer *review.Answer
	if v.Item, answer, err = openItem(r, sample, at); err != nil {
		// One answer that is gone must not block the way to a new sample.
		v.Item, v.Problem = nil, err.Error()
		return page, nil //nolint:nilerr // the page shows it
	}
	cut := cutterFor(answer.Transcript, 0, chatBytes, r.project.Secrets())
	if r.query.Has("whole") {
		cut.limit = ocena.MaxReplyBytes
	}
	v.Chat, v.Cut = cut.chat(answer.Transcript, answer.Tests, nil), cut.cut
	new(gallery).addChat(v.Chat)
	if at > 0 {
		v.Back = link("/review", "item", at)
	}
	if next := unlabelledFrom(sample, at+1); next >= 0 && next != at {
		v.Skip = link("/review", "item", next+1)
	}
	return page, nil
}

// position is the index of the item that a parameter numbers, or -1.
func (r *request) position(sample *review.Sample, parameter string) int {
	if n, err := strconv.Atoi(r.query.Get(parameter)); err == nil && n >= 1 && n <= len(sample.Items) {
		return n - 1
	}
	return -1
}

// unlabelledFrom goes round to the items that were skipped. It is -1 if none is left.
func unlabelledFrom(sample *review.Sample, start int) int {
	for i := range sample.Items {
		if at := (start + i) % len(sample.Items); sample.Items[at].Verdict == "" {
			return at
		}
	}
	return -1
}

func openItem(r *request, sample *review.Sample, at int) (*reviewItem, *review.Answer, error) {
	answer, err := sample.Answer(r.ctx, r.project, &sample.Items[at])
	if err != nil {
		return nil, nil, err
	}
	item := &reviewItem{Item: &sample.Items[at], Number: at + 1, Judged: answer.Judged}
	if answer.Judged != nil {
		item.Href = trialLink(item.RunID, item.CaseID, item.N)
	}
	return item, answer, nil
}

func drawSample(r *request) (*view, error) {
	opts := review.Options{New: true}
	if r.form.Has("calibration") {
		opts.Count = gate.MinLabels
	}
	_, err := review.Start(r.ctx, r.project, opts)
	if _, broken := errors.AsType[*store.Failure](err); err == nil || broken || errors.Is(err, project.ErrNoRuns) {
		return &view{redirect: "/review"}, err
	}
	return &view{template: "review", title: "Review", data: &reviewView{Problem: err.Error(), MinLabels: gate.MinLabels}}, nil
}

// label takes the answer by name and not by number, since the sample may have
// been drawn anew while the page was open.
func label(r *request) (*view, error) {
	sample, err := review.Last(r.ctx, r.project)
	if err != nil {
		return nil, err
	}
	n, _ := strconv.Atoi(r.form.Get("n"))
	target := review.Target{RunID: r.form.Get("run"), CaseID: r.query.Get("case"), N: n, Criterion: r.form.Get("criterion")}
	at := -1
	if sample != nil {
		at = slices.IndexFunc(sample.Items, func(item review.Item) bool { return item.Target == target })
	}
	if at < 0 {
		return nil, refusal{http.StatusConflict, "that answer is not in the current sample, so nothing was saved; open Review again"}
	}
	if r.form.Has("undo") {
		return &view{redirect: link("/review", "item", at+1)}, review.RemoveLabel(r.ctx, r.project, target)
	}
	opinion := review.Opinion{Note: strings.TrimSpace(strings.ReplaceAll(r.form.Get("note"), "\r\n", "\n"))}
	if err := opinion.Verdict.UnmarshalText([]byte(r.form.Get("verdict"))); err != nil {
		return nil, refusal{http.StatusBadRequest, err.Error()}
	}
	if err := review.SetLabel(r.ctx, r.project, target, opinion); err != nil {
		return nil, err
	}
	sample.Items[at].Verdict = opinion.Verdict
	if next := unlabelledFrom(sample, at); next >= 0 {
		return &view{redirect: link("/review", "item", next+1, "last", at+1)}, nil
	}
	return &view{redirect: link("/review", "last", at+1)}, nil
}

// Mark is the person's verdict.
func (i *reviewItem) Mark() mark { return personMark(i.Verdict) }

func personMark(v review.Verdict) mark { return markOf(ocena.Outcome(v)) }
