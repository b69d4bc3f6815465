package strict_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"ocena/internal/base/strict"
)

func TestLinesAroundTheSizeOfTheBuffer(t *testing.T) {
	for length := 64<<10 - 2; length <= 64<<10+1; length++ {
		for _, ending := range []string{"\n", "\r\n"} {
			want := []string{strings.Repeat("a", length), "b", strings.Repeat("c", length)}
			path := write(t, strings.Join(want, ending))
			var got []string
			err := strict.Lines(path, length, func(_ int, data []byte) error { got = append(got, string(data)); return nil })
			if err != nil || !slices.Equal(got, want) || strict.Lines(path, length, nil) != nil || strict.Lines(path, length-1, nil) == nil {
				t.Errorf("lines of %d bytes and %q: %d lines, %v", length, ending, len(got), err)
			}
		}
	}
}

func BenchmarkOneLongLine(b *testing.B) {
	path := b.TempDir() + "/line"
	if err := strict.AppendLines(path, bytes.Repeat([]byte("a"), 16<<20)); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if err := strict.Lines(path, 16<<20, func(int, []byte) error { return nil }); err != nil {
			b.Fatal(err)
		}
	}
}
