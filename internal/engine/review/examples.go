package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"ocena"
	"ocena/internal/base/pii"
	"ocena/internal/base/secret"
	"ocena/internal/parts/check"
	"ocena/internal/parts/judge"
)

// Examples chooses the labels that a judge is shown. The choice rests on the
// labels file and the cases alone, so every checkout makes the same one, and a
// label added at the end displaces another only if it has more to teach.
// It is safe for concurrent use.
type Examples struct {
	owners owners
	id     string
	// usable are those that fit in a prompt: the most instructive first, and then the oldest.
	usable []*example
	// rankings holds, by a criterion's text, the labels on it and on criteria like it.
	rankings sync.Map
}

type example struct {
	judge.Example
	label *Label
	// words are those of each of its criteria.
	words [][]string
}

// NewExamples takes the labels in their file's order.
func NewExamples(questions []Question, policy *pii.Policy, secrets *secret.Set) *Examples {
	x := &Examples{owners: owners{policy: policy, byMark: map[string][]*Label{}}}
	var id strings.Builder
	for _, q := range questions {
		e := &example{label: q.Label}
		e.Example = secret.HideIn(secrets, judge.Example{
			Name: q.ID, Criteria: q.Criteria, Transcript: q.Transcript, Verdict: ocena.Outcome(q.Verdict), Note: q.Note,
		})
		if q.Overruled { // it moves the example up, which a fingerprint must show
			e.Name += ", overruled"
		}
		for _, criterion := range e.Criteria {
			e.words = append(e.words, wordSet(criterion.Text))
		}
		x.owners.add(q.Label)
		if e.Fits() {
			x.usable = append(x.usable, e)
		}
		fmt.Fprintln(&id, e.Digest(), q.Overruled, q.CaseOrID(), q.Origin.Request)
	}
	slices.SortStableFunc(x.usable, func(a, b *example) int { return b.worth() - a.worth() })
	x.id = ocena.Digest([]byte(id.String()))
	return x
}

// ID changes whenever a choice may.
func (x *Examples) ID() string { return x.id }

// worth puts disagreements first, and among equals those with a note.
func (e *example) worth() (worth int) {
	if e.label.Overruled {
		worth += 2
	}
	if e.Note != "" {
		worth++
	}
	return worth
}

// Choose takes labels on the question's criterion, then on criteria like it, and then any others.
func (x *Examples) Choose(q judge.Question, n int) (chosen []*judge.Example) {
	if len(x.usable) == 0 {
		return nil
	}
	passed := x.owners.of(q)
	for _, candidates := range [][]*example{x.ranking(q.Criterion.Text), x.usable} {
		for _, e := range candidates {
			if len(chosen) == n {
				return chosen
			}
			if !passed[e.label] {
				passed[e.label] = true
				chosen = append(chosen, &e.Example)
			}
		}
	}
	return chosen
}

// How close a label's criterion is to the one that is asked.
const (
	unlike = iota
	alike
	same
)

func (x *Examples) ranking(criterion string) []*example {
	if ranked, ok := x.rankings.Load(criterion); ok {
		return ranked.([]*example)
	}
	words := wordSet(criterion)
	closeness := map[*example]int{}
	var ranked []*example
	for _, e := range x.usable {
		if c := e.closeness(words); c != unlike {
			closeness[e] = c
			ranked = append(ranked, e)
		}
	}
	slices.SortStableFunc(ranked, func(a, b *example) int {
		order := cmp.Or(closeness[b]-closeness[a], b.worth()-a.worth())
		if order == 0 && a.label.Overruled { // a new correction must reach the judge, however many it has had
			return b.label.line - a.label.line
		}
		return order
	})
	x.rankings.Store(criterion, ranked)
	return ranked
}

// closeness takes criteria as alike if half of all their words are in both.
func (e *example) closeness(words []string) (closeness int) {
	for _, own := range e.words {
		shared := 0
		for _, word := range words {
			if _, found := slices.BinarySearch(own, word); found {
				shared++
			}
		}
		switch all := len(own) + len(words) - shared; {
		case shared == all:
			return same
		case 2*shared >= all:
			closeness = alike
		}
	}
	return closeness
}

func wordSet(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(wordsOf(text))))
}

// wordsOf leaves out letter case and punctuation.
func wordsOf(text string) []string {
	return strings.FieldsFunc(check.Fold(text), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) })
}
