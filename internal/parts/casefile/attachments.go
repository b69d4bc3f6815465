package casefile

import (
	"ocena"
	"ocena/internal/base/attachment"
	"ocena/internal/base/strict"
)

// LoadAttachments fills in the cases' attachments from the project folder. Its error is strict.Problems.
func LoadAttachments(dir string, cases []ocena.Case, places map[string]Place) error {
	loader := attachment.Loader{Dir: dir}
	var problems strict.Problems
	for i := 0; i < len(cases) && !problems.Full(); i++ {
		c := &cases[i]
		report := func(message string) {
			place := places[c.ID]
			problems = append(problems, strict.Problem{File: place.File, Line: place.Line, Message: message})
		}
		all := c.AllAttachments()
		for _, a := range all[:min(len(all), attachment.MaxCount)] {
			if err := loader.Load(a); err != nil {
				report("attachments: " + err.Error())
			}
		}
		if err := attachment.CheckTotal(all); err != nil {
			report("the case " + strict.Quote(c.ID) + " " + err.Error())
		}
	}
	return problems.Err()
}

// withPaths is a copy of the case whose attachments are as a file names them.
func withPaths(c *ocena.Case) *ocena.Case {
	written := c.WithOwnAttachments()
	for _, a := range written.AllAttachments() {
		if a.Path != "" {
			*a = ocena.Attachment{Path: a.Path}
		}
	}
	return &written
}
