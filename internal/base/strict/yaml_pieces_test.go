package strict

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func repeated(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestPiecesReadAsTheWholeFileDoes(t *testing.T) {
	long := repeated(pieceValues, "- id: b%d\n")
	for name, test := range map[string]struct {
		text  string
		isCut bool
	}{
		"plain":              {"# cases\n---\n" + long, true},
		"CRLF":               {strings.ReplaceAll(long, "\n", "\r\n"), true},
		"bare dashes":        {repeated(pieceValues, "-\n  id: %d\n"), true},
		"indented":           {repeated(pieceValues, "  - id: %d\n    tags:\n    - x\n"), true},
		"in braces":          {repeated(pieceValues, "- {\n  id: %d\n}\n"), true},
		"kept blank lines":   {repeated(pieceValues, "- input: |+\n    - %d\n\n# comment\n"), true},
		"a distant anchor":   {"- &base {note: x}\n" + long + "- {<<: *base, id: z}\n", true},
		"a directive":        {"%YAML 1.1\n---\n" + long + "...\n", true},
		"two documents":      {long + "---\nid: a\n---\n" + long, true},
		"a key after it":     {long + "key: value\n", true},
		"a late problem":     {long + "- {id: a, id: b}\n", true},
		"a late mistake":     {long + "- a: b: c\n", true},
		"a comment at a cut": {repeated(pieceValues-1, "- %d\n") + "- order #12\n" + long, true},
		"short":              {"- \"a\n- b\"\n", false},
		"under a key":        {"tests:\n" + long, false},
		"in a block of text": {"--- |\n" + repeated(pieceValues, " - id: %d\n"), false},
		"an indented start":  {"  - a\n" + long, false},
		"an alias of itself": {"&all\n" + long + "- *all\n", false},
	} {
		t.Run(name, func(t *testing.T) {
			data := []byte(test.text)
			if isCut := len(slices.Collect(pieces(data))) > 1; isCut != test.isCut {
				t.Errorf("cut: %v, want %v", isCut, test.isCut)
			}
			documents, wantProblems := ParseYAML(data)
			var got, want []Node
			for _, root := range documents {
				if root.Kind == List {
					want = append(want, root.items...)
				} else {
					want = append(want, root)
				}
			}
			problems := EachYAMLItem(data, func(item Node) { got = append(got, item) })
			if len(problems) != len(wantProblems) || problems != nil && problems[0].Line != wantProblems[0].Line {
				t.Errorf("got %+v, want %+v", []Problem(problems), []Problem(wantProblems))
			}
			if problems == nil && !reflect.DeepEqual(got, want) {
				t.Error("the items differ from those read whole")
			}
		})
	}
}

func TestTheLimitOnValuesIsOnEachItem(t *testing.T) {
	// These are not valid YAML, so their problem shows that they were never parsed.
	for _, item := range []string{
		"- [" + strings.Repeat("1,", maxYAMLValues),
		"- a:\n" + strings.Repeat("  - 1\n", maxYAMLValues) + "]",
		"---\n" + strings.Repeat("? \n", maxYAMLValues+1) + "]",
	} {
		data := []byte("- first\n" + item)
		problems := EachYAMLItem(data, func(Node) {})
		if len(problems) != 1 || problems[0].Line < 2 || problems[0].Line > 3 || problems[0].Message != tooManyValues {
			t.Errorf("%.20q: got %v", item, problems)
		}
		if _, problems := ParseYAML(data); problems.Error() != tooManyValues {
			t.Errorf("%.20q, read whole: got %v", item, problems)
		}
	}
	item := "- '" + strings.Repeat(",", maxYAMLValues-1) + "'\n"
	count := 0
	problems := EachYAMLItem([]byte(item+item), func(Node) { count++ })
	if problems != nil || count != 2 {
		t.Errorf("got %d items and %v", count, problems)
	}
}
