package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func dotenvOf(t *testing.T, text string) (map[string]string, error) {
	path := filepath.Join(t.TempDir(), ".env")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return readDotenv(path)
}

func TestDotenvValues(t *testing.T) {
	t.Setenv("OUTER", "real")
	for text, want := range map[string]string{
		"A=1":                            "1",
		"\uFEFFexport A = 1 \r\nB=2\r\n": "1",
		"B=2\rA=1\r":                     "1",
		"\xff\xfeA\x00=\x001\x00":        "1",
		"A=1\nA=2":                       "2",
		"A=a#b # one # two":              "a#b",
		"A=1\t# a comment":               "1",
		"A= # fill this in\nB=2":         "",
		`A=pa$$w$ORD$`:                   `pa$$w$ORD$`,
		`A="{\"a\": \"b\"}" # it's "so"`: `{"a": "b"}`,
		"A=\"one\r\ntwo\\nthree\"":       "one\ntwo\nthree",
		`A=C:\new`:                       `C:\new`,
		`A='${OUTER} \n'`:                `${OUTER} \n`,
		"B=b\nOUTER=file\nA=${B}/${OUTER}/${UNSET_ONE}/${UNSET_ONE:-d}": "b/real//d",
	} {
		values, err := dotenvOf(t, text)
		if got, found := values["A"]; err != nil || !found || got != want {
			t.Errorf("%q gives %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestMalformedDotenvGivesItsLineAndNoText(t *testing.T) {
	for text, line := range map[string]int{
		"A=1\nsk-hush hush\nB=2":            2,
		"A='x\ny'\n\n# c\nhush!=1":          5,
		"A=1\nB=\"hush\nC=3\n":              2,
		"A=1\nB=\"hush\nC=\"hush\"\nD=4":    2,
		"A=\"a\\\"\nb\"\n=hush":             3,
		"A=${B:-hush\n":                     1,
		"A=1\r\nB=2\r\nC=hush\xff\r\nD=4\n": 3,
	} {
		_, err := dotenvOf(t, text)
		said := fmt.Sprint(err)
		if !strings.Contains(said, fmt.Sprintf(".env:%d: ", line)) || strings.Contains(said, "hush") {
			t.Errorf("%q gives %v, want line %d", text, err, line)
		}
	}
}
