package check

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"ocena"
	"ocena/internal/base/jq"
	"ocena/internal/base/match"
)

// citation is one source that a reply must give. The zero value asks for any.
type citation struct {
	name    string
	pattern *match.Pattern // nil where the name is looked for as text
}

func compileCitations(text string) ([]citation, error) {
	if strings.TrimSpace(text) == "true" {
		return []citation{{}}, nil
	}
	var items []json.RawMessage
	if json.Unmarshal([]byte(text), &items) != nil {
		items = []json.RawMessage{json.RawMessage(text)}
	}
	var wanted []citation
	for _, item := range items {
		value, err := jq.Decode(item)
		if err != nil {
			return nil, err
		}
		var c citation
		switch value := value.(type) {
		case string:
			c.name = strings.TrimSpace(value)
		case json.Number:
			c.name = value.String()
		case map[string]any:
			if c.pattern, err = match.Compile(item); err != nil {
				return nil, err
			}
			if len(value) > 0 {
				c.name = match.Show(value)
			}
		}
		if !blank(c.name) {
			wanted = append(wanted, c)
		}
	}
	if len(wanted) == 0 || len(wanted) < len(items) {
		return nil, errors.New("write true or a list of sources, none of them empty, or leave the key out")
	}
	return wanted, nil
}

var link = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\]\(([^\s()#][^\s()]*)(?: "[^"]*")?\)|(?i:(https?://[\pL\pN][^\s<>"\]]*))`)
})

func (v *view) mustCite(written json.RawMessage) {
	wanted, err := v.citations.get(string(written), compileCitations)
	if err != nil {
		v.expect(ocena.LayerText, "must_cite", "").broken(err)
		return
	}
	var sources []any
	for i := range v.turns {
		for _, raw := range v.turns[i].Sources {
			sources = append(sources, decoded(raw))
		}
	}
	for _, m := range v.messages() {
		for _, groups := range link().FindAllStringSubmatch(m.text, -1) {
			sources = append(sources, groups[1]+groups[2])
		}
	}
	names := sourceNames(sources, nil)
	for _, c := range wanted {
		e, folded := v.expect(ocena.LayerText, "must_cite", c.name), Fold(c.name)
		cited := len(names) > 0
		if c.pattern != nil {
			cited = slices.ContainsFunc(sources, c.pattern.Matches)
		} else if c.name != "" {
			cited = slices.ContainsFunc(names, func(name string) bool { return holds(Fold(name), folded) })
		}
		switch {
		case cited:
			e.pass()
		case len(names) == 0:
			e.fail(`nothing cited: the reply has no link, and names nothing in "sources"`)
		default:
			e.fail("source not cited: %s (cited: %s)", c.name, match.Show(names))
		}
	}
}

// sourceNames appends the strings and numbers in a source. A passage's own
// text is left out, since to mention a document is not to be it.
func sourceNames(source any, names []string) []string {
	switch source := source.(type) {
	case string:
		if !blank(source) {
			return append(names, source)
		}
	case json.Number:
		return append(names, source.String())
	case []any:
		for _, item := range source {
			names = sourceNames(item, names)
		}
	case map[string]any:
		rest := make(map[string]any, len(source))
		for key, value := range source {
			if !slices.Contains(passageKeys, key) {
				rest[key] = value
			}
		}
		return sourceNames(valuesByKey(rest), names)
	}
	return names
}

var passageKeys = []string{"content", "page_content", "pageContent", "text", "cited_text", "snippet", "excerpt", "score"}

// holds finds a name whole: "faq.md" is in "docs/faq.md", and not in "old-faq.md".
func holds(source, name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	last, _ := utf8.DecodeLastRuneInString(name)
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_' }
	return indexWhere(source, name, func(before, after string) bool {
		previous, _ := utf8.DecodeLastRuneInString(before)
		next, _ := utf8.DecodeRuneInString(after)
		if inWord(first) && inWord(previous) || inWord(last) && inWord(next) {
			return false
		}
		return min(opening(before, name, after), closing(name, after)) == sure
	}) >= 0
}
