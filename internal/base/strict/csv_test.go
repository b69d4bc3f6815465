package strict

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestATableIsReadHoweverItWasSaved(t *testing.T) {
	hasID := func(row []string) bool { return slices.Contains(row, "id") }
	for _, c := range []struct {
		text     string
		isHeader func([]string) bool
		want     string
	}{
		{"id,q\n1,a;b\n", nil, `1["id" "q"] 2["1" "a;b"]`},
		{"id;q\r\n1;a,b\r\n", nil, `1["id" "q"] 2["1" "a,b"]`},
		{"\"id\"\t\"q, r\"\r1\t a\r", nil, `1["id" "q, r"] 2["1" " a"]`},
		{"\n;;\nid|q\n1|a", nil, `3["id" "q"] 4["1" "a"]`},
		{"q\na;b\n", nil, `1["q"] 2["a;b"]`},
		{"Cases, \"March\n\nid; q\n1; a\n", hasID, `3["id" "q"] 4["1" "a"]`},
	} {
		reader, err := CSV(strings.NewReader(c.text), c.isHeader)
		if err != nil {
			t.Fatalf("%q: %v", c.text, err)
		}
		var rows []string
		for row, err := reader.Read(); err == nil; row, err = reader.Read() {
			line, _ := reader.FieldPos(0)
			rows = append(rows, fmt.Sprintf("%d%q", line, row))
		}
		if got := strings.Join(rows, " "); got != c.want {
			t.Errorf("%q: got %s, want %s", c.text, got, c.want)
		}
	}
	if _, err := CSV(strings.NewReader("a,b\n1,2\n"), hasID); !errors.Is(err, ErrNoHeader) {
		t.Errorf("got %v", err)
	}
}
