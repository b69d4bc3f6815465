package models

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ocena/internal/base/config"
)

// Ladder lists the judges that grade, cheap first: the one that is named, or
// else those called cheap and strict. The last has the final word.
func Ladder(settings *config.Settings, name string) ([]config.Judge, error) {
	names := []string{name}
	if name == "" {
		names = settings.Ladder()
	}
	if len(names) == 0 && len(settings.Judges) > 0 {
		others := strings.Join(slices.Sorted(maps.Keys(settings.Judges)), ", ")
		return nil, fmt.Errorf("no judge is named cheap or strict; rename one, or choose with --judge: %s", others)
	}
	if len(names) == 0 {
		return nil, errors.New("no judge is configured; set ANTHROPIC_API_KEY, or add `judges` to evals/ocena.yaml")
	}
	ladder := make([]config.Judge, len(names))
	for i, name := range names {
		model, err := settings.Judge(name)
		if err != nil {
			return nil, err
		}
		ladder[i] = model
	}
	return ladder, nil
}

// IDs lists the models' ids.
func IDs(ladder []Judge) (ids []string) {
	for _, j := range ladder {
		ids = append(ids, j.Config.Model)
	}
	return ids
}
