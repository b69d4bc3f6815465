package review

import (
	"cmp"
	"strings"

	"ocena"
	"ocena/internal/base/pii"
	"ocena/internal/parts/judge"
)

// owners finds the labels of a question's own case, which would give its verdict
// away. An id is not enough: a case may have been renamed or copied, or be a trace.
// So a label is also its own if the user says the same in both, or the one
// conversation starts with the other. To leave out too many costs little.
type owners struct {
	policy *pii.Policy
	byMark map[string][]*Label
}

// The kinds of mark.
const (
	ofCase  = "case "
	ofWhole = "whole "
	ofStart = "start "
)

// CaseOrID is the case that the label names, or else the label's own name.
func (l *Label) CaseOrID() string { return cmp.Or(l.Case, l.ID) }

// caseMarks are the same for labels that were made of one case.
func (l *Label) caseMarks() []string {
	marks := []string{ofCase + l.CaseOrID()}
	if l.Origin.Request != "" {
		marks = append(marks, ofWhole+l.Origin.Request)
	}
	return marks
}

func (o *owners) add(l *Label) {
	marks := l.caseMarks()
	starts := transcriptRequests(l.Transcript, l.Turn)
	marks = append(marks, ofWhole+lastOf(starts))
	for _, start := range starts {
		marks = append(marks, ofStart+start)
	}
	for _, m := range marks {
		o.byMark[m] = append(o.byMark[m], l)
	}
}

func (o *owners) of(q judge.Question) map[*Label]bool {
	own := map[*Label]bool{}
	found := map[string]bool{}
	for _, m := range o.marksOf(q) {
		found[m] = true
		for _, l := range o.byMark[m] {
			// Its case may have other labels, from before its input was edited.
			for _, m := range l.caseMarks() {
				found[m] = true
			}
		}
	}
	for m := range found {
		for _, l := range o.byMark[m] {
			own[l] = true
		}
	}
	return own
}

// marksOf takes each request both as it is and as a label would hold it, redacted.
func (o *owners) marksOf(q judge.Question) (marks []string) {
	add := func(starts []string) {
		if starts != nil {
			marks = append(marks, ofStart+lastOf(starts))
		}
		for _, start := range starts {
			marks = append(marks, ofWhole+start)
		}
	}
	if q.Transcript != nil {
		add(transcriptRequests(q.Transcript, q.Criterion.Turn))
	}
	for _, c := range q.Cases {
		marks = append(marks, ofCase+c.ID)
		if c.Source != nil { // a trace is labelled under its own id
			for trace := range strings.FieldsSeq(c.Source.Ref) {
				marks = append(marks, ofCase+trace)
			}
		}
		add(caseRequests(c))
		hidden := new(ocena.Transcript)
		if q.Transcript != nil {
			*hidden = *q.Transcript
		}
		scope := scopeOf(o.policy, c, hidden)
		add(transcriptRequests(hidden, q.Criterion.Turn))
		inputs := c.Inputs()
		for i := range inputs {
			inputs[i] = scope.Text(inputs[i])
		}
		add(requests(inputs))
	}
	return marks
}

// requests has a hash of the first message, of the first two, and so on.
func requests(messages []string) (hashes []string) {
	hash := ""
	for _, message := range messages {
		hash = ocena.Digest([]byte(hash + strings.Join(wordsOf(message), " ")))[:16]
		hashes = append(hashes, hash)
	}
	return hashes
}

// caseRequests takes a simulated user by its goal, since its words differ in each trial.
func caseRequests(c *ocena.Case) []string {
	if c.User != nil {
		return requests(append(c.Inputs(), c.User.Goal))
	}
	return requests(c.Inputs())
}

// transcriptRequests goes up to a turn, or with 0 to the end. Where a label
// gives no input, only the reply can tell it from others.
func transcriptRequests(t *ocena.Transcript, turn int) []string {
	var messages []string
	for i := range min(cmp.Or(turn, len(t.Turns)), len(t.Turns)) {
		messages = append(messages, cmp.Or(t.Turns[i].Input, t.Turns[i].Output))
	}
	return requests(messages)
}

func lastOf(hashes []string) string {
	if hashes == nil {
		return ""
	}
	return hashes[len(hashes)-1]
}
