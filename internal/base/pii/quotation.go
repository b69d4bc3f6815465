package pii

import (
	"strings"
	"unicode/utf8"

	"ocena/internal/base/plain"
)

// numberPiece is the fewest digits in a row that give away part of a number.
const numberPiece = 4

// piece is a number, however its digits are grouped, or a word of three characters or more.
var piece = plain.Regexp(`\d(?:[ ()./-]*\d){3,}|[\pL\pM\d]{3,}`)

// Quotation is Text for a message that may quote a value cut short, as jq and scripts do.
// No pattern recognises that, so each word or number that is part of a known value goes too.
func (s *Scope) Quotation(text string) string {
	if s.policy.secretsOnly {
		return s.Text(text)
	}
	return s.text(text, 0, s.hidePieces)
}

func (s *Scope) hidePieces(text string) string {
	return piece().ReplaceAllStringFunc(text, func(found string) string {
		if s.isPiece(fold(alphanumerics(found))) {
			return "…"
		}
		return found
	})
}

func (s *Scope) isPiece(word string) bool {
	if digitsOf(word) != word || len(word) <= numberPiece {
		return utf8.RuneCountInString(word) > 2 && !prose().has(word) && s.inValue(word)
	}
	// A number may have a country code that the known one lacks.
	for end := numberPiece; end <= len(word); end++ {
		if s.inValue(word[end-numberPiece : end]) {
			return true
		}
	}
	return false
}

func (s *Scope) inValue(part string) bool {
	for value := range s.real {
		if strings.Contains(alphanumerics(value), part) {
			return true
		}
	}
	return false
}
