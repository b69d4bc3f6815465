package install

import "testing"

func TestAnEntryIsAddedAndNothingElseChanges(t *testing.T) {
	const refused = ""
	for _, test := range []struct{ text, want string }{
		{"# only a comment", "# only a comment\na:\n  b:\n    c: 1\n"},
		{"x: 2 # mine\r\n", "x: 2 # mine\r\na:\r\n  b:\r\n    c: 1\r\n"},
		{"a:\nx: 2\n", "a:\n  b:\n    c: 1\nx: 2\n"},
		{"a: # mine\n    x: 2\n", "a: # mine\n    b:\n      c: 1\n    x: 2\n"},
		{"\"a\":\n b:\n  x: 2\n", "\"a\":\n b:\n  c: 1\n  x: 2\n"},
		{"a: {b: {c: 5}}", "a: {b: {c: 5}}"},
		{"a: {x: 2}\n", refused},
		{`{"x": 2}`, refused},
		{"a: [x]\n", refused},
		{"[a.b]\nx = 2\n", refused},
		{"x: 2\n---\ny: 3\n", refused},
		// The entry would be shared with x, or would hide what a takes from it.
		{"a: &both\n  y: 2\nx: *both\n", refused},
		{"x: &base\n  b: {y: 2}\na:\n  <<: *base\n", refused},
	} {
		got, ok := addEntry(test.text, []string{"a", "b", "c"}, "1")
		if !ok {
			got = refused
		}
		if got != test.want {
			t.Errorf("%q: got %q, want %q", test.text, got, test.want)
		}
	}
}
