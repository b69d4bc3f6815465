package check

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ocena"
	"ocena/internal/base/match"
	"ocena/internal/base/plain"
)

// call is a tool call whose arguments are decoded when first needed.
type call struct {
	*ocena.ToolCall
	turn    int // its index in the view
	decoded bool
	value   any
}

// arguments is nil where the agent did not report them.
func (c *call) arguments() any {
	if !c.decoded {
		c.value, c.decoded = decoded(c.Arguments), true
	}
	return c.value
}

// tool is the calls to one tool, which all wishes for it share.
type tool struct {
	calls []int
	index *match.Index // of their arguments; made when first needed
}

// wish is an entry of must_call or must_not_call.
type wish struct {
	expectation
	ocena.Call
	pattern *match.Pattern // nil if any arguments do
	fits    []int          // the calls that it describes
	named   []int          // all calls to its tool
}

// others yields the calls to the wish's tool that it does not describe.
func (w wish) others(yield func(int) bool) {
	fits := w.fits
	for _, i := range w.named {
		if len(fits) > 0 && fits[0] == i {
			fits = fits[1:]
		} else if !yield(i) {
			return
		}
	}
}

// toolView is the calls that a view holds.
type toolView struct {
	*view
	calls  []call
	byName map[string]*tool
	silent int // the first turn that reported no tool_calls, or -1
}

func (v *view) tools(checks *ocena.Checks) {
	if len(checks.MustCall)+len(checks.MustNotCall)+len(checks.CallOrder) == 0 {
		return
	}
	tv := toolView{view: v, byName: map[string]*tool{}, silent: -1}
	for i := range v.turns {
		if v.turns[i].ToolCalls == nil && tv.silent < 0 {
			tv.silent = i
		}
		for j := range v.turns[i].ToolCalls {
			made := &v.turns[i].ToolCalls[j]
			if tv.byName[made.Name] == nil {
				tv.byName[made.Name] = new(tool)
			}
			tv.byName[made.Name].calls = append(tv.byName[made.Name].calls, len(tv.calls))
			tv.calls = append(tv.calls, call{ToolCall: made, turn: i})
		}
	}
	tv.mustCall(tv.wishes("must_call", checks.MustCall))
	for _, w := range tv.wishes("must_not_call", checks.MustNotCall) {
		tv.mustNotCall(w)
	}
	if len(checks.CallOrder) > 0 && v.complete {
		tv.callOrder(checks.CallOrder)
	}
}

func (v *toolView) wishes(key string, written []ocena.Call) []wish {
	wishes := make([]wish, 0, len(written))
	listed := map[string]int{}
	for _, c := range written {
		w := wish{expectation: v.expect(ocena.LayerTools, key, c.Name), Call: c}
		if listed[c.Name]++; listed[c.Name] > 1 {
			w.criterion += "#" + strconv.Itoa(listed[c.Name])
		}
		if !anyArguments(c) {
			var err error
			if w.pattern, err = v.patterns.get(string(c.Args), compilePattern); err != nil {
				w.broken(err)
				continue
			}
		}
		if t := v.byName[c.Name]; t != nil {
			w.named, w.fits = t.calls, v.fitting(t, w.pattern)
		}
		wishes = append(wishes, w)
	}
	return wishes
}

// fitting lists the calls to a tool whose arguments match the pattern.
func (v *toolView) fitting(t *tool, pattern *match.Pattern) (fits []int) {
	if pattern == nil {
		return t.calls
	}
	if t.index == nil {
		arguments := make([]any, len(t.calls))
		for at, i := range t.calls {
			arguments[at] = v.calls[i].arguments()
		}
		t.index = match.NewIndex(arguments)
	}
	for _, at := range t.index.Matching(pattern) {
		if i := t.calls[at]; v.calls[i].arguments() != nil {
			fits = append(fits, i)
		}
	}
	return fits
}

// anyArguments reports whether an entry asks nothing of the arguments.
func anyArguments(c ocena.Call) bool {
	return c.Args == nil || strings.Trim(string(c.Args), "{} \t\r\n") == ""
}

// unknown gives the error verdict if a call that the wish describes could have
// gone unseen, and reports whether it did.
func (v *toolView) unknown(w wish) bool {
	if v.silent >= 0 {
		w.unreported("tool_calls", v.silent)
		return true
	}
	for i := range w.others {
		if v.calls[i].arguments() == nil {
			w.unreported("arguments", v.calls[i].turn)
			return true
		}
	}
	return false
}

func (v *toolView) mustCall(wishes []wish) {
	short, taken := v.assign(wishes)
	for i, w := range wishes {
		switch {
		case w.Times != nil && len(w.fits) > *w.Times:
			w.fail("tool called %s, want %d: %s", times(len(w.fits)), *w.Times, w.describe())
		case !v.complete:
		case v.silent < 0 && w.Times == nil && !short[i]:
			w.pass()
		case v.unknown(w):
		case !short[i]:
			w.pass()
		default:
			w.fail("%s", v.shortfall(w, taken))
		}
	}
}

// assign gives each wish calls of its own. It reports which wishes are left
// short, and which calls are taken.
func (v *toolView) assign(wishes []wish) (short, taken []bool) {
	short, taken = make([]bool, len(wishes)), make([]bool, len(v.calls))
	var slots []int
	var suits [][]int
	for i, w := range wishes {
		need := 1
		if w.Times != nil {
			need = *w.Times
		}
		short[i] = len(w.fits) < need
		// With times and no args, an entry is the tool's total, and leaves its
		// calls to the entries that say more about them.
		if w.Times == nil || w.pattern != nil {
			for range min(need, len(w.fits)) {
				slots, suits = append(slots, i), append(suits, w.fits)
			}
		}
	}
	for slot, call := range match.Pair(suits, len(v.calls)) {
		if call < 0 {
			short[slots[slot]] = true
		} else {
			taken[call] = true
		}
	}
	return short, taken
}

// shortfall says why a wish was not met, by the nearest call that no other took.
func (v *toolView) shortfall(w wish, taken []bool) string {
	var nearest []match.Mismatch
	for i := range w.others {
		if !taken[i] && (nearest == nil || !w.pattern.Differs(v.calls[i].arguments(), len(nearest))) {
			if found := w.pattern.Mismatches(v.calls[i].arguments()); nearest == nil || len(found) < len(nearest) {
				nearest = found
			}
		}
	}
	switch {
	case len(w.named) == 0:
		return "tool not called: " + w.Name
	case nearest != nil:
		return fmt.Sprintf("tool called with other arguments: %s: %s", w.Name, differences("args", nearest))
	case w.Times != nil && len(w.fits) < *w.Times:
		return fmt.Sprintf("tool called %s, want %d: %s", times(len(w.fits)), *w.Times, w.describe())
	}
	return fmt.Sprintf("tool not called again: %s (called %s, and each entry needs its own call)", w.describe(), times(len(w.named)))
}

func differences(name string, mismatches []match.Mismatch) string {
	lines := make([]string, len(mismatches))
	for i, m := range mismatches {
		lines[i] = m.In(name)
	}
	return firstFew(lines, "; ")
}

func (w wish) describe() string {
	if w.pattern == nil {
		return w.Name
	}
	return w.Name + " with " + match.Show(w.Args)
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return strconv.Itoa(n) + " times"
}

func (v *toolView) mustNotCall(w wish) {
	if len(w.fits) > 0 {
		w.fail("forbidden tool called%s: %s", v.in(v.calls[w.fits[0]].turn), w.describe())
		return
	}
	if v.unknown(w) {
		return
	}
	for i := range w.others {
		if text, garbled := v.calls[i].arguments().(string); garbled && w.pattern.WantsObject() {
			w.broken(fmt.Errorf("the arguments of %s are not an object, so they cannot be ruled out: %s", w.Name, match.Show(text)))
			return
		}
	}
	w.pass()
}

// callOrder looks for the names in order, with any other calls between them.
func (v *toolView) callOrder(order []string) {
	e := v.expect(ocena.LayerTools, "call_order", "")
	if v.silent >= 0 {
		e.unreported("tool_calls", v.silent)
		return
	}
	next := 0
	names := make([]string, len(v.calls))
	for i, c := range v.calls {
		if names[i] = c.Name; next < len(order) && c.Name == order[next] {
			next++
		}
	}
	if next == len(order) {
		e.pass()
		return
	}
	e.cause += ":" + order[next]
	if !slices.Contains(names, order[next]) {
		e.fail("tool not called: %s", order[next])
		return
	}
	e.fail("tools out of order: no %s after %s (called: %s)", order[next], order[next-1], plain.Clip(strings.Join(names, ", "), 200))
}
