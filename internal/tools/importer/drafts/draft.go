package drafts

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ocena"
	"ocena/internal/base/pii"
)

// manyCalls is how many calls in one turn are worth a look.
const manyCalls = 6

// What makes a draft interesting, in the order of its weight.
const (
	forError    = 8000
	forLowScore = 4000
	forNewPath  = 2000 // only the best draft of each, so that the top is varied
	forMany     = 1000
)

// draft is what ranking needs of a case; the case itself waits in the vault.
type draft struct {
	data            []byte
	slot            slot
	marks           []string
	signature, path string
	example         string
	traces, similar int
	score           int
	uncovered       bool
}

// draft makes one redacted case of a conversation's turns.
func (im *importer) draft(turns []reading) (outcome, error) {
	c := ocena.Case{Tags: im.Tags, Context: turns[0].Context, Source: &ocena.Source{From: im.Format.Name}}
	d := &draft{traces: len(turns), example: strings.Clone(turns[0].Trace)}
	var t ocena.Transcript
	for _, input := range turns[0].History {
		t.Turns = append(t.Turns, ocena.Exchange{Input: input})
	}
	earlier := len(t.Turns)
	var private []pii.Private
	var failed, low []string
	most := 0
	for _, turn := range turns {
		// One turn spans several traces if each model call has its own, or if it was tried again.
		if last := len(t.Turns) - 1; last >= earlier && t.Turns[last].Input == turn.Input && t.Turns[last].Output == "" {
			if len(turn.ToolCalls) < len(t.Turns[last].ToolCalls) {
				turn.ToolCalls = slices.Concat(t.Turns[last].ToolCalls, turn.ToolCalls)
			}
			t.Turns = t.Turns[:last]
		}
		t.Turns = append(t.Turns, turn.Exchange)
		private = append(private, turn.Private...)
		failed = append(failed, turn.Failed...)
		low = append(low, turn.LowScores...)
		most = max(most, len(turn.ToolCalls))
	}
	note := func(weight int, applies bool, why string) {
		if applies {
			d.score += weight
			c.Source.Why = append(c.Source.Why, why)
		}
	}
	note(forError, failed != nil, "error in "+strings.Join(slices.Compact(failed), ", "))
	note(forLowScore, low != nil, "low score: "+strings.Join(low, ", "))
	note(forMany, most >= manyCalls, fmt.Sprintf("%d tool calls", most))
	d.score += min(most, 99) * 10

	scope := im.Policy.Apply(&c, &t, private...)
	var ids []string
	for _, turn := range turns {
		ids = append(ids, reference(turn.Trace, scope))
	}
	var history []string
	for _, exchange := range t.Turns[:earlier] {
		history = append(history, exchange.Input)
	}
	t.Turns = t.Turns[earlier:]
	Suggest(&c, history, &t, scope)
	if last := turns[len(turns)-1]; last.Failed != nil && last.Output == "" { // the calls before a crash must not be enough
		if c.Turns == nil {
			needReply(&c.Checks)
		} else {
			needReply(&c.Turns[len(c.Turns)-1].Checks)
		}
	}
	c.Source.Ref, c.Source.Output = strings.Join(ids, " "), t.Output()
	c.ID = stem(&t) + "-" + ocena.Digest([]byte(ids[0]))[:10]

	d.marks, d.signature, d.path = origins(&c), signature(&c), toolPath(&c)
	var err error
	d.data, err = json.Marshal(&c)
	return outcome{draft: d}, err
}

var (
	plainID  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.:-]+$`) })
	randomID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[0-9a-f-]{32,36}$`) })
	notSlug  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^a-z0-9]+`) })
)

// reference is a trace's id, unless the application put something else in it,
// such as an address or the user's id.
func reference(id string, scope *pii.Scope) string {
	if randomID().MatchString(id) || plainID().MatchString(id) && scope.Text(id) == id {
		return id
	}
	return ocena.Digest([]byte(id))
}

// stem starts an id with the last tool called, which mostly says what was done.
// The user's words would be more telling, but an id outlives any correction to them.
func stem(t *ocena.Transcript) string {
	calls := t.ToolCalls()
	if len(calls) == 0 {
		return "reply"
	}
	slug := notSlug().ReplaceAllString(strings.ToLower(calls[len(calls)-1].Name), "-")
	return cmp.Or(strings.Trim(slug[:min(len(slug), 40)], "-"), "call")
}
