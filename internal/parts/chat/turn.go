package chat

import (
	"fmt"
	"slices"
	"strings"

	"ocena"
)

// step is a text or a call that may still grow.
type step struct {
	Part
	// pieces are the text, or the call's arguments, as far as they have been streamed.
	pieces strings.Builder
	// open is set on a call whose arguments are still being streamed.
	open bool
	// finished is set on a call whose message has ended.
	finished bool
	// renamed is set on a call whose name has come again, with neither an id nor arguments since.
	renamed bool
	// seams are the places in a text at which another message may begin.
	seams []int
	// resumes is the text that this one may continue, since only calls came between them.
	resumes *step
}

func newStep(part Part) *step {
	s := &step{Part: part}
	s.pieces.WriteString(part.Text)
	return s
}

// addSteps adds steps to a reply. Blank texts are no steps.
func addSteps(reply *ocena.Reply, steps []*step) {
	for _, s := range steps {
		text := s.pieces.String()
		switch {
		case s.Kind == Call && s.open && text != "":
			s.Arguments = Arguments(text)
			fallthrough
		case s.Kind == Call:
			reply.AddToolCall(s.ToolCall)
		case strings.TrimSpace(text) != "":
			reply.AddText(text)
		}
	}
}

// callLog knows the calls of a conversation, and gives them their results.
type callLog struct {
	calls []*step
	// index has the first indexed calls under each key that a result can name.
	// It is built late, since most lists hold no separate results.
	index   map[callRef][]*step
	indexed int
	// turnStart is where the newest turn's calls begin.
	turnStart int
	// earlier holds the last call of earlier turns under each id.
	earlier map[string]*step
	// otherNames are those of results that have a call's id, and not its name.
	otherNames []string
}

// callRef is an id, or a name, or with neither any call. idless limits the last
// two to calls that have no id.
type callRef struct {
	id, name string
	idless   bool
}

func (l *callLog) add(call *step) { l.calls = append(l.calls, call) }

// beginTurn keeps a call that never got its result from taking a later call's.
func (l *callLog) beginTurn() {
	if l.earlier == nil {
		l.earlier = map[string]*step{}
	}
	for _, call := range l.calls[l.turnStart:] {
		if call.ID != "" {
			l.earlier[call.ID] = call
		}
	}
	l.index = nil
	l.turnStart = len(l.calls)
	l.indexed = len(l.calls)
}

func (l *callLog) updateIndex() {
	if l.index == nil {
		l.index = map[callRef][]*step{}
	}
	for _, call := range l.calls[l.indexed:] {
		refs := []callRef{{}, {name: call.Name}, {id: call.ID}}
		if call.ID == "" {
			refs = []callRef{{}, {name: call.Name}, {idless: true}, {name: call.Name, idless: true}}
		}
		for _, ref := range refs {
			l.index[ref] = append(l.index[ref], call)
		}
	}
	l.indexed = len(l.calls)
}

// owner is the call that a result answers: the oldest that still waits, since
// some servers use one id for every call, and older formats have none.
func (l *callLog) owner(result Part) *step {
	l.updateIndex()
	refs := []callRef{{name: result.Name}}
	if result.ID != "" {
		refs = []callRef{{id: result.ID}, {name: result.Name, idless: true}}
	}
	for _, ref := range refs {
		queue := l.index[ref]
		for len(queue) > 1 && queue[0].Result != nil {
			queue = queue[1:]
		}
		if len(queue) == 0 {
			continue
		}
		l.index[ref] = queue
		// Under its id, a call may be answered again.
		if queue[0].Result == nil || ref.id != "" {
			return queue[0]
		}
	}
	return l.earlier[result.ID]
}

// answer reports whether the result's call is known.
func (l *callLog) answer(result Part) bool {
	call := l.owner(result)
	if call == nil {
		return false
	}
	if result.Name != "" && result.Name != call.Name {
		l.otherNames = append(l.otherNames, "result of: "+result.Name)
	}
	if result.Result != nil {
		call.Result = result.Result
	}
	return true
}

// provesCall reports whether a result says all that its call would have.
func provesCall(result Part) bool { return result.Name != "" && result.Arguments != nil }

func strayResult(result Part) error {
	return fmt.Errorf("has the result of a tool call that is not there (id %q, name %q)",
		Headline(result.ID), Headline(result.Name))
}

// check finds a mention of a call that was not read.
func (l *callLog) check(mentions []Mention) error {
	if len(mentions) == 0 {
		return nil
	}
	known := map[Mention]bool{}
	idless := map[string]bool{}
	for _, call := range l.calls {
		known[Mention{ID: call.ID, Name: call.Name}] = true
		known[Mention{Name: call.Name}] = true
		known[Mention{Name: call.ID}] = true // a bare word may be either
		idless[call.Name] = idless[call.Name] || call.ID == ""
	}
	at := slices.IndexFunc(mentions, func(m Mention) bool {
		return !known[Mention{ID: m.ID, Name: m.Name}] && !idless[m.Name]
	})
	if at < 0 {
		return nil
	}
	return fmt.Errorf("holds a call to %q in a place where ocena does not read calls", Headline(mentions[at].Name))
}
