package casefile

import (
	"errors"
	"slices"

	"ocena"
	"ocena/internal/base/config"
	"ocena/internal/base/strict"
	"ocena/internal/base/table"
)

// openDataset finds the header. A data set that names no columns is given those that are called as a case's keys.
func openDataset(path string, d *config.Dataset) (*table.Table, error) {
	var wanted []string
	for _, m := range d.Mappings {
		wanted = append(wanted, m.Columns...)
	}
	if d.Mappings == nil {
		wanted = []string{"input"}
	}
	t, err := table.Open(path, d.Sheet, func(titles []string) bool {
		return !slices.ContainsFunc(wanted, func(column string) bool { return !table.Has(titles, column) })
	})
	if errors.Is(err, table.ErrNoHeader) {
		t, err = likeliestHeader(path, d.Sheet, wanted)
	}
	if err != nil {
		return nil, err
	}
	if d.Mappings != nil {
		return t, nil
	}
	for _, key := range strict.Keys[ocena.Case]() {
		if key == "input" || key != "metadata" && table.Has(t.Columns, key) {
			d.Mappings = append(d.Mappings, config.Mapping{Key: key, Columns: []string{key}})
		}
	}
	return t, nil
}

// likeliestHeader opens a sheet at the row that was probably meant, so that a message can list its columns.
func likeliestHeader(path, sheet string, hints []string) (t *table.Table, err error) {
	filled := func(titles []string) (n int) {
		for _, title := range titles {
			if !blank(title) {
				n++
			}
		}
		return n
	}
	hinted := func(titles []string) bool {
		return slices.ContainsFunc(hints, func(hint string) bool { return table.Has(titles, hint) })
	}
	for _, isHeader := range []func([]string) bool{
		func(titles []string) bool { return filled(titles) > 1 && hinted(titles) },
		func(titles []string) bool { return filled(titles) > 1 },
		func(titles []string) bool { return filled(titles) > 0 },
	} {
		t, err = table.Open(path, sheet, isHeader)
		if several, ok := errors.AsType[*table.SheetsError](err); ok {
			t, err = table.Open(path, several.Sheets[0], isHeader)
		}
		if !errors.Is(err, table.ErrNoHeader) {
			break
		}
	}
	return t, err
}
