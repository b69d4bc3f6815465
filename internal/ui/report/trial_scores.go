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

// RetrievalOf takes a nil case where relevance is not to be shown.
func RetrievalOf(documents []ocena.Document, c *ocena.Case) Retrieval {
	var grades map[string]float64
	if c != nil && c.Relevant != nil {
		grades, _ = check.RelevantGrades(c.Relevant) // a stored case was validated as it was loaded
	}
	var r Retrieval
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

// scored writes what only the grading saw, and the scores.
func (p *Printer) scored(t *ocena.Trial, c *ocena.Case) {
	for _, part := range [][2]string{{"expected", c.ExpectedText()}, {"metadata", string(c.Metadata)}} {
		if part[1] != "" {
			p.Printf("\n%s\n", Bold.Of(part[0]))
			p.Block("  | ", part[1])
		}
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
	if r.Documents == nil {
		p.Printf("%s nothing\n", Bold.Of("retrieved"))
	}
	for _, document := range r.Documents {
		p.Printf("%s %d. %s", Bold.Of("retrieved"), document.Rank, document.ID)
		if document.Relevance != "" {
			p.Printf("  %s", Green.Of(document.Relevance))
		}
		p.Printf("\n")
		if document.Text != "" {
			p.Block("  | ", document.Text)
		}
	}
	if len(r.Missed) > 0 {
		p.Printf("%s %s\n", Bold.Of("relevant, and not retrieved"), strings.Join(r.Missed, ", "))
	}
}
