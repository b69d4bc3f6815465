package web

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"ocena"
	"ocena/internal/base/jq"
	"ocena/internal/base/match"
	"ocena/internal/base/plain"
	"ocena/internal/base/secret"
)

// These keep a page usable, whatever an agent sent.
const (
	chatBytes    = 1 << 20
	longestText  = 32 << 10
	shortestText = 240
	mostTurns    = 500
	mostItems    = 100 // calls, messages, sources and changes, each, in one turn
)

// chat is a transcript made ready for a page.
type chat struct {
	System  []span
	Turns   []turn
	Outputs []output
	// LeftOut counts the turns after those shown.
	LeftOut int
}

type turn struct {
	N int
	// Anchored turns are the target of a link.
	Anchored    bool
	Input       []span
	Attachments []*attachmentView
	Steps       []turnStep
	Retrieval   *retrieval
	Sources     []string
	Changes     []change
	State       []span
	// Files is nil unless the turn changed a workspace, or was the first in one.
	Files *filesChanged
	// LeftOut counts the calls, messages, sources and changes past mostItems.
	LeftOut int
}

// turnStep is a tool call, or else something said.
type turnStep struct {
	Call *call
	Said []span
}

type call struct {
	Name, Brief       string
	Arguments, Result []span
	// Blamed marks a tool that a failed check names.
	Blamed bool
	// Unreported marks one that the model asked for, and the agent left out.
	Unreported bool
}

// change is one path in the state. An empty side means that it was absent.
type change struct{ Path, Before, After string }

// cutterFor shares some bytes between a transcript's texts and a number of others.
func cutterFor(t *ocena.Transcript, others, bytes int, secrets *secret.Set) *cutter {
	var sizes []int
	for i := 0; t != nil && i < len(t.Turns); i++ {
		turn := &t.Turns[i]
		sizes = append(sizes, len(turn.Input), len(turn.Output), len(turn.State))
		for _, a := range turn.Attachments {
			if a.IsText() {
				sizes = append(sizes, int(a.Content.Size))
			}
		}
		for _, document := range turn.Retrieved {
			sizes = append(sizes, len(document.Text))
		}
		sizes = append(sizes, diffSizes(t, i)...)
		for _, said := range turn.Interim {
			sizes = append(sizes, len(said))
		}
		for _, call := range slices.Concat(turn.ToolCalls, turn.Unreported) {
			sizes = append(sizes, len(call.Arguments), len(call.Result))
		}
	}
	return cutterOf(sizes, others, bytes, secrets)
}

// cutterOf leaves short texts whole, and their share to the long ones.
func cutterOf(sizes []int, others, bytes int, secrets *secret.Set) *cutter {
	slices.Sort(sizes)
	left := len(sizes) + others + 1
	for _, size := range sizes {
		if size > bytes/left {
			break
		}
		bytes, left = bytes-size, left-1
	}
	return &cutter{limit: min(max(bytes/left, shortestText), longestText), secrets: secrets}
}

// chat marks what the verdicts found in the replies, and the tools that they blame.
// With a case, it marks the relevant documents too.
func (c *cutter) chat(t *ocena.Transcript, verdicts []ocena.Verdict, of *ocena.Case) *chat {
	if t == nil {
		return nil
	}
	shown := &chat{System: c.text(t.System), Outputs: c.outputs(verdicts)}
	var state json.RawMessage
	for i, exchange := range first(t.Turns, mostTurns, &shown.LeftOut) {
		var phrases []string
		var failed []*ocena.Verdict
		for j := range verdicts {
			if v := &verdicts[j]; failedIn(v, i+1) {
				phrases = append(phrases, v.Found)
				failed = append(failed, v)
			}
		}
		one := turn{N: i + 1, Input: c.text(exchange.Input), Attachments: c.attachments(exchange.Attachments)}
		for _, s := range exchange.Steps() {
			isOutput := s.Kind == ocena.StepText && s.Index == len(exchange.Interim)
			switch {
			case s.Index >= mostItems && !isOutput:
				one.LeftOut++
			case s.Kind == ocena.StepText:
				one.Steps = append(one.Steps, turnStep{Said: c.text(s.Text, phrases...)})
			default:
				one.Steps = append(one.Steps, turnStep{Call: c.call(*s.Call, failed)})
			}
		}
		for _, asked := range first(exchange.Unreported, mostItems, &one.LeftOut) {
			unreported := c.call(asked, failed)
			unreported.Unreported = true
			one.Steps = append(one.Steps, turnStep{Call: unreported})
		}
		one.Retrieval = c.retrieval(exchange.Retrieved, of)
		for _, source := range first(exchange.Sources, mostItems, &one.LeftOut) {
			one.Sources = append(one.Sources, c.line(string(source), 300))
		}
		if exchange.StateBefore != nil {
			state = exchange.StateBefore
		}
		if exchange.State != nil {
			one.State, one.Changes = c.json(exchange.State), first(c.changes(state, exchange.State), mostItems, &one.LeftOut)
			state = exchange.State
		}
		one.Files = c.filesChanged(t, i)
		shown.Turns = append(shown.Turns, one)
		c.cut = c.cut || one.LeftOut+shown.LeftOut > 0
	}
	return shown
}

func (c *cutter) call(made ocena.ToolCall, failed []*ocena.Verdict) *call {
	return &call{
		Name:      c.line(made.Name, 100),
		Brief:     c.line(string(made.Arguments), 120),
		Arguments: c.json(made.Arguments),
		Result:    c.json(made.Result),
		Blamed:    slices.ContainsFunc(failed, func(v *ocena.Verdict) bool { return blames(v, made) }),
	}
}

func failedIn(v *ocena.Verdict, turn int) bool {
	return v.Outcome == ocena.Fail && (v.Turn == 0 || v.Turn == turn)
}

func blames(v *ocena.Verdict, call ocena.ToolCall) bool {
	kind, tool, _ := strings.Cut(v.Cause, ":")
	return tool == call.Name && (kind == "must_call" || kind == "must_not_call")
}

// turnOf is the first turn that shows why a verdict failed, or 0.
func turnOf(v *ocena.Verdict, turns []ocena.Exchange) int {
	for i, exchange := range turns {
		says := func(text string) bool { return v.Found != "" && strings.Contains(text, v.Found) }
		if failedIn(v, i+1) && (v.Turn > 0 || says(exchange.Output) || slices.ContainsFunc(exchange.Interim, says) ||
			slices.ContainsFunc(slices.Concat(exchange.ToolCalls, exchange.Unreported), func(call ocena.ToolCall) bool { return blames(v, call) })) {
			return i + 1
		}
	}
	return 0
}

// first is the start of a list. It adds the length of the rest to leftOut.
func first[T any](all []T, most int, leftOut *int) []T {
	*leftOut += max(0, len(all)-most)
	return all[:min(len(all), most)]
}

// changes lists the paths at which two states differ. It has nothing to say
// where the earlier one is unknown.
func (c *cutter) changes(before, after json.RawMessage) []change {
	if before == nil || slices.Equal(before, after) {
		return nil
	}
	was, is := c.paths(before), c.paths(after)
	both := maps.Clone(was)
	maps.Copy(both, is)
	var changes []change
	for _, path := range slices.Sorted(maps.Keys(both)) {
		// An empty list or object that gains an entry shows as that entry alone.
		filled := (was[path] == "" || is[path] == "") && (both[path] == "{}" || both[path] == "[]")
		if was[path] != is[path] && !filled {
			changes = append(changes, change{c.line(path, 200), was[path], is[path]})
		}
	}
	return changes
}

func (c *cutter) paths(state json.RawMessage) map[string]string {
	value, _ := jq.Decode(secret.HideIn(c.secrets, state)) // a transcript's JSON was validated when it was read
	paths := map[string]string{}
	flatten("state", value, paths)
	return paths
}

func flatten(path string, value any, into map[string]string) {
	fields, _ := value.(map[string]any)
	for key, field := range fields {
		flatten(path+"."+plain.Clip(key, 100), field, into)
	}
	items, _ := value.([]any)
	for i, item := range items {
		flatten(path+"["+strconv.Itoa(i)+"]", item, into)
	}
	if len(fields)+len(items) == 0 {
		into[path] = match.Show(value)
	}
}
