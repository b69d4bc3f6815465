package strict

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func TestLongListReadsAsTheWholeFileDoes(t *testing.T) {
	items := func(n int, format string) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format, i)
		}
		return text.String()
	}
	piece, long := items(pieceItems, "- id: a%d\n  tags: [x]\n"), items(2*pieceItems+1, "- id: b%d\n")
	for name, test := range map[string]struct {
		text     string
		inPieces bool
	}{
		"plain":               {"# cases\n---\n" + long, true},
		"CRLF":                {strings.ReplaceAll(long, "\n", "\r\n"), true},
		"bare dashes":         {items(2*pieceItems, "-\n  id: %d\n"), true},
		"kept blank lines":    {items(2*pieceItems, "- input: |+\n    %d\n\n# comment\n"), true},
		"other line breaks":   {"- \"a\u2028b\"\n" + long, true},
		"a distant anchor":    {"- &base {note: x}\n" + long + "- {<<: *base, id: z}\n", true},
		"short":               {piece, false},
		"a cut inside quotes": {items(pieceItems-1, "- %d\n") + "- \"a\n- b\"\n", false},
		"under a key":         {"tests:\n" + long, false},
		"a key after it":      {long + "key: value\n", false},
		"two documents":       {long + "---\n" + long, false},
		"an ended document":   {piece + "...\n" + long, false},
		"an indented start":   {"  - a\n" + long, false},
		"a late problem":      {long + "- {id: a, id: b}\n", false},
		"a comment at a cut":  {items(pieceItems-1, "- %d\n") + "- order #12\n" + long, false},
		"an alias of itself":  {"&all\n" + long + "- *all\n", false},
	} {
		t.Run(name, func(t *testing.T) {
			list, inPieces := longList([]byte(test.text))
			if inPieces != test.inPieces {
				t.Fatalf("read in pieces: %v, want %v", inPieces, test.inPieces)
			}
			if whole, problems := wholeYAML([]byte(test.text)); inPieces && !reflect.DeepEqual(whole, []Node{list}) {
				t.Errorf("the list differs from the one read whole, whose problems are %v", problems)
			}
		})
	}
}
