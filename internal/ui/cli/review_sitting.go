package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"ocena"
	"ocena/internal/app"
	"ocena/internal/base/plain"
	"ocena/internal/engine/review"
	"ocena/internal/ui/report"
)

var reviewWords = []string{"pass", "fail", "note", "skip", "undo", "quit"}

// sitting is one person's time with a sample.
type sitting struct {
	*shell
	*app.Review
	keys     *keyboard
	labeller string

	// shown is the item whose answer is on the screen, or -1.
	shown int
	note  string
	// done lists the items that were labelled or skipped, for undo.
	done []int
}

func (s *sitting) run(ctx context.Context) error {
	var err error
	for err == nil {
		if at := s.next(); at >= 0 {
			err = s.ask(ctx, at)
		} else {
			err = s.finish(ctx)
		}
	}
	if errors.Is(err, io.EOF) && !s.keys.terminal && !s.keys.heard {
		return errors.New("review needs a terminal, or one verdict a line on standard input; `ocena review RUN CASE --verdict pass` labels one answer")
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	s.out.Printf("\n%d of %s given.", len(s.Items)-s.Left(), plain.Count(len(s.Items), "verdict"))
	if s.next() >= 0 {
		s.out.Printf(" `ocena review` goes on from here.\n")
		return nil
	}
	s.out.Printf(" Commit evals/labels.jsonl; `ocena judge calibrate` measures the judge by it.\n")
	if s.Left() > 0 { // skipped ones must not keep next week's sample away
		return s.app.EndReview(ctx)
	}
	return nil
}

// next is the first item that is neither labelled nor skipped, or -1.
func (s *sitting) next() int {
	for at := range s.Items {
		if s.Items[at].Verdict == "" && !slices.Contains(s.done, at) {
			return at
		}
	}
	return -1
}

// finish offers to undo the last key, which can be a slip too. Its error is
// io.EOF unless that was taken.
func (s *sitting) finish(ctx context.Context) error {
	if !s.keys.terminal {
		return io.EOF
	}
	s.out.Printf("\nThat was the last. [u]ndo, or any other key to finish: ")
	key, err := s.keys.key(ctx)
	if s.out.Printf("\n"); err != nil {
		return err
	}
	if key != 'u' {
		return io.EOF
	}
	return s.undo(ctx)
}

// ask shows an item and acts on one command. To quit is io.EOF.
func (s *sitting) ask(ctx context.Context, at int) error {
	if err := s.show(ctx, at); err != nil {
		return err
	}
	s.out.Printf("%s ", report.Bold.Of("[p]ass  [f]ail  [n]ote  [s]kip  [u]ndo  [q]uit:"))
	word, rest, err := s.keys.choose(ctx, reviewWords)
	if s.out.Printf("%s\n", word); err != nil {
		return err
	}
	switch word {
	case "quit":
		return io.EOF
	case "undo":
		return s.undo(ctx)
	case "skip":
		s.done = append(s.done, at)
		return nil
	case "note":
		if s.note = rest; s.keys.terminal {
			s.out.Printf("note, saved with the verdict: ")
			s.note, err = s.keys.line(ctx)
		}
		return err
	}
	return s.label(ctx, at, app.Opinion{Verdict: review.Verdict(word), Note: strings.TrimSpace(s.note + " " + rest), Labeller: s.labeller})
}

func (s *sitting) show(ctx context.Context, at int) error {
	if at == s.shown {
		return nil
	}
	item := &s.Items[at]
	var text strings.Builder
	page := report.Printer{Out: &text, Color: s.out.Color, Secrets: s.out.Secrets}
	if s.shown < 0 || !item.SameAnswer(&s.Items[s.shown]) {
		transcript, _, err := s.app.ReviewAnswer(ctx, s.Review, item)
		if err != nil {
			return err
		}
		page.Printf("\n%s\n%s\n", report.Dim.Of(strings.Repeat("─", 60)), report.Bold.Of(item.CaseID))
		page.Transcript(transcript)
	}
	if item.Expected != "" {
		page.Printf("\n%s\n", report.Bold.Of("expected"))
		page.Block("  | ", item.Expected)
	}
	about := fmt.Sprintf("verdict %d of %d", at+1, len(s.Items))
	if item.Turn > 0 {
		about += fmt.Sprintf(", on turn %d only", item.Turn)
	}
	page.Printf("\n%s %s\n", report.Bold.Of("criterion"), report.Dim.Of("("+about+")"))
	page.Block("  | ", item.Rubric)
	s.shown, s.note = at, ""
	return s.keys.page(ctx, text.String())
}

func (s *sitting) label(ctx context.Context, at int, opinion app.Opinion) error {
	item := &s.Items[at]
	if err := s.app.Label(ctx, item.Target, opinion); err != nil {
		return err
	}
	item.Verdict, s.done = opinion.Verdict, append(s.done, at)
	_, judged, err := s.app.ReviewAnswer(ctx, s.Review, item)
	for _, v := range judged {
		mine := slices.IndexFunc(s.Items, func(other app.ReviewItem) bool { return other.SameAnswer(item) && other.Criterion == v.Criterion })
		if mine < 0 {
			continue
		}
		stance := report.Yellow.Of("the judge differs")
		if ocena.Outcome(s.Items[mine].Verdict) == v.Outcome {
			stance = report.Dim.Of("the judge agrees")
		}
		s.out.Printf("%s on %s: %s %s\n", stance, v.Criterion, report.Mark(v.Outcome), v.Reason)
	}
	return err
}

func (s *sitting) undo(ctx context.Context) error {
	if len(s.done) == 0 {
		s.out.Printf("Nothing to undo in this sitting; `ocena review RUN CASE --verdict` changes an older label.\n")
		return nil
	}
	item := &s.Items[s.done[len(s.done)-1]]
	if item.Verdict != "" {
		if err := s.app.Unlabel(ctx, item.Target); err != nil {
			return err
		}
	}
	item.Verdict, s.done, s.shown = "", s.done[:len(s.done)-1], -1
	return nil
}
