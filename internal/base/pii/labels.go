package pii

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// Labels that are not themselves kinds of private value.
const (
	ordinary   Kind = "ordinary"
	lastDigits Kind = "last digits"
)

// labelKinds are the languages' lists of labels for numbers.
var labelKinds = map[string]Kind{
	"phones": Phone, "cards": Card, "banks": Bank, "last_digits": lastDigits, "ordinary": ordinary,
}

// labelBefore reads what the words before a number call it.
func labelBefore(text string, i int) Kind {
	before := text[max(0, i-48):i]
	if last, _ := utf8.DecodeLastRuneInString(before); strings.ContainsRune("$€£¥", last) {
		return ordinary
	}
	if kind := englishLabel(before); kind != "" {
		return kind
	}
	words := lastWords(text[max(0, i-80):i])
	for _, l := range loadLexicon().languages {
		kind, word := l.label(words)
		if kind != "" && (loadLexicon().signs[word] != nil || slices.Contains(loadLexicon().spokenNear(text, i), l)) {
			return kind
		}
	}
	return ""
}

func englishLabel(before string) Kind {
	apart := false // "the order at 415-..." is not the order's number
	for range 5 {
		before = strings.TrimRightFunc(before, func(r rune) bool { return !isWord(r) })
		start := len(strings.TrimRightFunc(before, isLetter))
		word := strings.ToLower(before[start:])
		switch kind := numberLabels()[word]; {
		case kind == ordinary && apart:
			return ""
		case links().has(word):
			apart = true
		case kind != "" || !fillers().has(word):
			return kind
		}
		before = before[:start]
	}
	return ""
}

// lastWords are those after the last digit in text, folded, from the end backwards.
func lastWords(text string) (words []string) {
	for w := range wordsOf(text[strings.LastIndexAny(text, "0123456789")+1:]) {
		words = append(words, w.folded)
	}
	slices.Reverse(words)
	return words
}

// label is the kind of the first word that is no filler, and that word.
func (l *language) label(words []string) (Kind, string) {
	for _, word := range words {
		if kind := l.labels[word]; kind != "" {
			return kind, word
		}
		if kind := numberLabels()[word]; kind != "" && kind != ordinary {
			return kind, word
		}
		if !l.has("fillers", word) && !l.has("copulas", word) {
			break
		}
	}
	return "", ""
}

// fieldLists are the languages' lists whose phrases are also JSON keys.
var fieldLists = map[string]Kind{
	"name_fields": Name, "birthdays": Birthday, "passwords": Key, "identifiers": Identifier,
	"phones": Phone, "cards": Card, "banks": Bank, "addresses": Street,
}

// otherFieldKinds are those keys, as plainKey writes them.
var otherFieldKinds = sync.OnceValue(func() map[string]Kind {
	kinds := map[string]Kind{}
	for _, l := range loadLexicon().languages {
		for _, list := range slices.Sorted(maps.Keys(fieldLists)) {
			for _, phrase := range l.lists[list] {
				if !l.ambiguous.has(phrase) {
					kinds[alphanumerics(phrase)] = fieldLists[list]
				}
			}
		}
	}
	return kinds
})
