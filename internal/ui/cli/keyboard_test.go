package cli

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"testing"
)

func TestAScreenfulCountsRowsAsATerminalDoes(t *testing.T) {
	for _, test := range []struct{ text, want string }{
		{"a\nb\nc\n", "a\nb\n"},
		{"abcd\nefgh", "abcd\nefgh"},
		{"abcdefghij", "abcdefgh"},
		{"日本語の文章", "日本語の"},
		{"\x1b[1mabcd\x1b[0m\nb\nc", "\x1b[1mabcd\x1b[0m\nb\n"},
	} {
		if got := screenful(test.text, 4, 2); got != test.want {
			t.Errorf("two rows of four columns of %q: got %q, want %q", test.text, got, test.want)
		}
	}
}

func pipedKeyboard(text string) *keyboard {
	s := &shell{env: Env{Stdin: strings.NewReader(text)}, buffer: bufio.NewWriter(io.Discard)}
	return s.keyboard()
}

func TestChoicesAreReadFromAPipe(t *testing.T) {
	keys := pipedKeyboard("\ufeffP\r\n\nfail  too curt")
	for _, want := range [][2]string{{"pass", ""}, {"fail", "too curt"}} {
		word, rest, err := keys.choose(t.Context(), reviewWords)
		if err != nil || [2]string{word, rest} != want {
			t.Errorf("got %q, %q and %v, want %q", word, rest, err, want)
		}
	}
	if _, _, err := keys.choose(t.Context(), reviewWords); !errors.Is(err, io.EOF) {
		t.Errorf("the end of the input gives %v", err)
	}
	if word, _, err := pipedKeyboard("pas\nfail\n").choose(t.Context(), reviewWords); err == nil {
		t.Errorf("a misspelt line is passed over for %q", word)
	}
}
