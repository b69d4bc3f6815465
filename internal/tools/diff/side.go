package diff

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"ocena/internal/engine/gate"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/fingerprint"
	"ocena/internal/parts/store"
)

// Side is one of the runs that are compared.
type Side struct {
	*store.Run
	Summary *summary.Summary
	// Selection is equal for runs whose cases were chosen in the same way, and
	// Answers for runs that graded the same transcripts.
	Selection, Answers string
	// Judges are the models that were set to grade, cheap first.
	Judges []string
	// Confirmed are the cases that the run's regression gate found broken, and
	// WorseThan the ids of its baseline's runs, if that raised an alarm.
	Confirmed []gate.Suspect
	WorseThan []string
}

// Sides reads what a comparison needs of each run.
func Sides(ctx context.Context, runs ...*store.Run) ([]*Side, error) {
	sides := make([]*Side, len(runs))
	for i, run := range runs {
		side, err := readSide(ctx, run)
		if err != nil {
			return nil, err
		}
		sides[i] = side
	}
	return sides, nil
}

func readSide(ctx context.Context, run *store.Run) (*Side, error) {
	figures, err := summary.OfRun(ctx, run)
	if err != nil {
		return nil, err
	}
	side := &Side{Run: run, Summary: figures, Answers: run.AnswersID(), Selection: selection(run)}
	side.readAlarm()
	side.Judges, err = side.readJudges(ctx)
	return side, err
}

func selection(run *store.Run) string {
	var files []string
	for _, file := range run.Options.CaseFiles {
		files = append(files, filepath.Base(file))
	}
	return fmt.Sprintf("%q", [][]string{files, run.Options.Sets, run.Options.Globs, run.Options.IDs})
}

// readAlarm takes over what the run's regression gate found.
func (s *Side) readAlarm() {
	// A gate that was left undecided, as by a judge that cannot be believed, proves nothing.
	if s.Gate == nil || s.Gate.Exit != gate.Fails {
		return
	}
	decision, err := gate.Recorded(s.Run)
	if err != nil || decision.Comparison == nil || !decision.Comparison.Alarm {
		return
	}
	recorded := decision.Comparison
	s.WorseThan = recorded.Runs
	for _, suspect := range recorded.Suspects {
		if suspect.State == gate.Broken {
			s.Confirmed = append(s.Confirmed, suspect)
		}
	}
}

func (s *Side) readJudges(ctx context.Context) ([]string, error) {
	var models []string
	for _, part := range s.Fingerprint {
		if !part.IsJudge() {
			continue
		}
		snapshot, err := s.snapshot(ctx, part)
		if err != nil {
			return nil, err
		}
		for _, item := range snapshot.Items {
			models = append(models, item.Name)
		}
	}
	return models, nil
}

// snapshot reads a part of the run's fingerprint.
func (s *Side) snapshot(ctx context.Context, part store.Part) (*fingerprint.Snapshot, error) {
	data, err := s.Store().Blob(ctx, part.Hash)
	if err != nil {
		return nil, err
	}
	snapshot := new(fingerprint.Snapshot)
	if err := json.Unmarshal(data, snapshot); err != nil {
		return nil, fmt.Errorf("the fingerprint of run %s is damaged at %s: %w", s.ID, part.Name, err)
	}
	return snapshot, nil
}
