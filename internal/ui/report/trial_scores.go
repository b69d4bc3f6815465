package report

import (
	"fmt"
	"maps"
	"strings"

	"ocena"
	"ocena/internal/parts/check"
)

// TrialScore is one score of a trial, in words.
type TrialScore struct {
	Name  string
	Value Styled
	Why   string
}

// TrialScores lists the scores that a trial has, and then those that it lacks.
func TrialScores(r *ocena.Result) (scores []TrialScore) {
	for _, score := range r.Scores {
		why := score.Reason
		switch {
		case score.Expected != "" && score.Value < 1:
			why = fmt.Sprintf("expected %s, given %s", score.Expected, Label(score.Given))
		case score.Missed != nil:
			why = "wrong or absent: " + strings.Join(score.Missed, ", ")
		}
		scores = append(scores, TrialScore{score.Name, Plain.Of(Mean(score.Value)), why})
	}
	for _, name := range r.Unscored {
		scores = append(scores, TrialScore{Name: name, Value: Yellow.Of("not measured")})
	}
	return scores
}

// Retrieval is what the agent retrieved in one turn, beside what the case calls relevant.
type Retrieval struct {
	// Title is "retrieved", with the turn if there are several.
	Title     string
	Documents []Retrieved
	// Missed are relevant and were not retrieved, highest grade first.
	Missed []string
}

// Retrieved is a document at its rank. Relevance is empty unless it is relevant.
type Retrieved struct {
	ocena.Document
	Rank      int
	Relevance string
}

// Retrievals has one for each turn that reported what it retrieved.
func Retrievals(t *ocena.Transcript, c *ocena.Case) (all []Retrieval) {
	var grades map[string]float64
	if c.Relevant != nil {
		grades, _ = check.Grades(c.Relevant) // a stored case was validated as it was loaded
	}
	maps.DeleteFunc(grades, func(_ string, grade float64) bool { return grade <= 0 })
	for i := 0; t != nil && i < len(t.Turns); i++ {
		if t.Turns[i].Retrieved == nil {
			continue
		}
		r := retrieval(t.Turns[i].Retrieved, grades)
		if len(t.Turns) > 1 {
			r.Title += fmt.Sprintf(" in turn %d", i+1)
		}
		all = append(all, r)
	}
	return all
}

func retrieval(documents []ocena.Document, grades map[string]float64) Retrieval {
	r := Retrieval{Title: "retrieved"}
	missed := maps.Clone(grades)
	for i, document := range documents {
		one := Retrieved{Document: document, Rank: i + 1}
		switch grade := grades[document.ID]; {
		case grade == 1:
			one.Relevance = "relevant"
		case grade > 0:
			one.Relevance = fmt.Sprintf("relevant, grade %g", grade)
		}
		delete(missed, document.ID)
		r.Documents = append(r.Documents, one)
	}
	r.Missed = lowestFirst(missed, func(grade float64) float64 { return -grade })
	return r
}

// scored writes what only the grading saw, what was retrieved, and the scores.
func (p *Printer) scored(t *ocena.Trial, c *ocena.Case) {
	for _, part := range [][2]string{{"expected", c.ExpectedText()}, {"metadata", string(c.Metadata)}} {
		if part[1] != "" {
			p.Printf("\n%s\n", Bold.Of(part[0]))
			p.Block("  | ", part[1])
		}
	}
	for _, r := range Retrievals(t.Transcript, c) {
		p.retrieval(r)
	}
	var rows [][]any
	for _, score := range TrialScores(&t.Result) {
		rows = append(rows, []any{"", score.Name, score.Value, score.Why})
	}
	if rows != nil {
		p.Printf("\n%s\n", Bold.Of("scores"))
		p.Table(rows)
	}
}

func (p *Printer) retrieval(r Retrieval) {
	p.Printf("\n%s\n", Bold.Of(r.Title))
	if r.Documents == nil {
		p.Printf("  nothing\n")
	}
	for _, document := range r.Documents {
		p.Printf("  %d. %s", document.Rank, document.ID)
		if document.Relevance != "" {
			p.Printf("  %s", Green.Of(document.Relevance))
		}
		p.Printf("\n")
		if document.Text != "" {
			p.Block("     | ", document.Text)
		}
	}
	if len(r.Missed) > 0 {
		p.Printf("  relevant, and not retrieved: %s\n", strings.Join(r.Missed, ", "))
	}
}
