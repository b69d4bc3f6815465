package drafts

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"ocena/internal/parts/check"
)

var filler = []string{
	"hi", "hello", "hey", "please", "pls", "thanks", "thank", "kindly", "a", "an", "the", "is", "s", "just",
	"can", "could", "would", "you", "there", "about",
}

// words are those of a text, without letter case, punctuation and courtesies.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range strings.FieldsFuncSeq(check.Fold(text), separates) {
			if word != "-" && !slices.Contains(filler, word) && !yield(word) {
				return
			}
		}
	}
}

func separates(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && !unicode.IsSymbol(r) && r != '-'
}

// maskNumber gives "#" for a word of three or more digits, such as an order's number.
func maskNumber(word string) string {
	digits := 0
	for _, r := range word {
		if unicode.IsDigit(r) {
			digits++
		}
	}
	if digits >= 3 {
		return "#"
	}
	return word
}

// unspaced are the scripts in which spaces do not mark off words, or not their endings.
var unspaced = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan,
}

func isUnspaced(r rune) bool { return r >= utf8.RuneSelf && unicode.In(r, unspaced...) }

// term is the hash of a word, below termCount.
type term uint32

const (
	termCount = 1 << 20
	// maxTerms and maxCompared bound the memory and the time that one text takes.
	maxTerms    = 64
	maxCompared = 16 << 10
)

// termOf is FNV-1a, which is the same on every machine.
func termOf(word string) term {
	hash := uint32(2166136261)
	for i := range len(word) {
		hash = (hash ^ uint32(word[i])) * 16777619
	}
	return term((hash ^ hash>>20) % termCount)
}

// wordStart stands for a word, so that its inflected forms are alike with no list of endings.
func wordStart(word string) string {
	const letters = 5
	n := 0
	for i := range word {
		if n == letters {
			return word[:i]
		}
		n++
	}
	return word
}

// termsOf gives the distinct terms of the texts: the starts of words, or pairs
// of characters in an unspaced script.
func termsOf(texts ...string) []term {
	var terms []term
	for _, text := range texts {
		for word := range words(text[:min(len(text), maxCompared)]) {
			if !strings.ContainsFunc(word, isUnspaced) || utf8.RuneCountInString(word) == 1 {
				terms = append(terms, termOf(wordStart(maskNumber(word))))
				continue
			}
			letters := []rune(word)
			for i := range len(letters) - 1 {
				if !unicode.IsDigit(letters[i]) && !unicode.IsDigit(letters[i+1]) {
					terms = append(terms, termOf(string(letters[i:i+2])))
				}
			}
		}
	}
	return distinct(terms)
}

// distinct keeps the lowest hashes, which sample every long text in the same
// way. Having no terms is a term of its own, so that two blank texts are alike.
func distinct(terms []term) []term {
	if terms == nil {
		return []term{termOf("")}
	}
	slices.Sort(terms)
	terms = slices.Compact(terms)
	return terms[:min(len(terms), maxTerms)]
}
