package source

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"ocena"
	"ocena/internal/base/plain"
	"ocena/internal/base/strict"
)

// Match gives the lines that have no id to the cases that have their input. Position in the file never counts.
// It lists the lines whose input no case has.
func (a *Answers) Match(cases []ocena.Case) (strays []string, err error) {
	if !a.hasInputs {
		return nil, nil
	}
	asking := map[inputKey][]*ocena.Case{}
	var ownIDs int
	for i := range cases {
		c := &cases[i]
		ownIDs += min(1, len(a.lines[c.ID]))
		if c.Input != "" {
			asking[keyOf(c.Input)] = append(asking[keyOf(c.Input)], c)
		}
	}
	problems := a.checkInputs(cases, asking)
	if ownIDs == 0 {
		a.dropIDs()
	}
	byInput := map[inputKey][]recording{}
	for _, line := range a.unnamed {
		byInput[line.input] = append(byInput[line.input], line)
	}
	for _, line := range a.unnamed {
		lines := byInput[line.input]
		switch {
		case asking[line.input] == nil:
			strays = append(strays, strconv.Itoa(line.line))
		case line.line != lines[0].line || problems.Full():
		default:
			if err := a.share(lines, asking[line.input]); err != nil {
				problems = append(problems, strict.Problem{File: a.path, Line: line.line, Message: err.Error()})
			}
		}
	}
	if len(a.lines) == 0 && problems == nil {
		const message = `no line has the id of a case, or its whole input under "input"`
		return nil, strict.Problems{{File: a.path, Message: message}}
	}
	a.unnamed = nil
	return strays, problems.Err()
}

// inputKey stands for an input, so that only an index is held in memory. It is empty for a line that has none.
type inputKey string

func keyOf(input string) inputKey {
	if input == "" {
		return ""
	}
	// Saving a file may change outer space, line endings and how accents are composed.
	input = strings.ReplaceAll(strings.TrimSpace(norm.NFC.String(input)), "\r\n", "\n")
	return inputKey(ocena.Digest([]byte(input)))
}

// checkInputs finds lines whose id and input name different cases, as where rows were numbered and then sorted.
func (a *Answers) checkInputs(cases []ocena.Case, asking map[inputKey][]*ocena.Case) (problems strict.Problems) {
	for i := range cases {
		c := &cases[i]
		for _, line := range a.lines[c.ID] {
			others := asking[line.input]
			if others == nil || c.Input == "" || line.input == keyOf(c.Input) || problems.Full() {
				continue
			}
			const format = "the line has the id %s, but the input of case %s; correct its id, or leave it out"
			message := fmt.Sprintf(format, strict.Quote(c.ID), strict.Quote(others[0].ID))
			problems = append(problems, strict.Problem{File: a.path, Line: line.line, Message: message})
		}
	}
	return problems
}

// dropIDs is for a file whose ids are all its own, and none a case's: its lines go by their input.
func (a *Answers) dropIDs() {
	a.ids = slices.DeleteFunc(a.ids, func(id string) bool {
		lines := a.lines[id]
		if slices.ContainsFunc(lines, func(line recording) bool { return line.input == "" }) {
			return false
		}
		a.unnamed = append(a.unnamed, lines...)
		delete(a.lines, id)
		return true
	})
	slices.SortFunc(a.unnamed, func(x, y recording) int { return x.line - y.line })
}

// share gives lines to the cases that have their input, if it cannot matter which gets which.
func (a *Answers) share(lines []recording, cases []*ocena.Case) error {
	if len(cases) == 1 {
		a.lines[cases[0].ID] = append(a.lines[cases[0].ID], lines...)
		return nil
	}
	question := func(c *ocena.Case) string {
		asked := c.Question()
		return asked.Hash()
	}
	switch {
	case len(lines)%len(cases) == 0 && allAlike(cases, (*ocena.Case).Hash):
	case allAlike(cases, question) && a.sameAnswer(lines):
	default:
		ids := make([]string, len(cases))
		for i, c := range cases {
			ids[i] = c.ID
		}
		const format = "%d cases have the input %s, and it matters which answer is whose; " +
			"give each line with it an id: %s"
		return fmt.Errorf(format, len(cases), strict.Quote(cases[0].Input), plain.List(ids))
	}
	for i := range max(len(lines), len(cases)) {
		id := cases[i%len(cases)].ID
		a.lines[id] = append(a.lines[id], lines[i%len(lines)])
	}
	return nil
}

func allAlike(cases []*ocena.Case, hash func(*ocena.Case) string) bool {
	first := hash(cases[0])
	return !slices.ContainsFunc(cases[1:], func(c *ocena.Case) bool { return hash(c) != first })
}

func (a *Answers) sameAnswer(lines []recording) bool {
	first, firstErr := a.read(lines[0])
	return !slices.ContainsFunc(lines[1:], func(line recording) bool {
		other, err := a.read(line)
		return firstErr != nil || err != nil || !reflect.DeepEqual(first, other)
	})
}
