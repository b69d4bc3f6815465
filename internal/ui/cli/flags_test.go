package cli

import (
	"testing"
	"time"
)

func TestFlagsRefuseWhatWouldMeanSomethingElse(t *testing.T) {
	for _, test := range []struct {
		flag    parsed
		refused []string
	}{
		{count(new(int)), []string{"", "0", "-1", "1.5", "many"}},
		{percent(new(*float64)), []string{"", "NaN", "101", "-1", "0.9"}},
		{dollars(new(*float64)), []string{"", "NaN", "Inf", "-1", "1,50"}},
		{word(new(string)), []string{""}},
		{words(new([]string)), []string{""}},
		{moment(new(time.Time)), []string{"", "7", "-1h", "-1d", "1.5d", "08/01/2026"}},
		{reportPath(new(string)), []string{"", "cases.jsonl", "OCENA.YAML", "results.db"}},
	} {
		for _, text := range test.refused {
			if test.flag.Set(text) == nil {
				t.Errorf("%q is taken as %s", text, test.flag.Type())
			}
		}
	}
}

func TestFlagsAreReadAsPeopleWriteThem(t *testing.T) {
	var share, sum *float64
	if err := percent(&share).Set("90%"); err != nil || *share != 90 {
		t.Errorf("90%% gives %v, %v", *share, err)
	}
	if err := dollars(&sum).Set("$0.50"); err != nil || *sum != 0.5 {
		t.Errorf("$0.50 gives %v, %v", *sum, err)
	}
	var at time.Time
	if err := moment(&at).Set("2026-08-01"); err != nil || !at.Equal(time.Date(2026, 8, 1, 0, 0, 0, 0, time.UTC)) {
		t.Errorf("a date gives %v, %v", at, err)
	}
	const week = 7 * 24 * time.Hour
	earliest := time.Now().Add(-week)
	if err := moment(&at).Set("7d"); err != nil || at.Before(earliest) || at.After(time.Now().Add(-week)) {
		t.Errorf("7d gives %v, %v", at, err)
	}
}
