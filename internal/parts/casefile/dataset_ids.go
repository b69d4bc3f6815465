package casefile

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// deriveIDs names rows by their input.
func deriveIDs(dataset string, rows []datasetRow) {
	byID := func(a, b datasetRow) int { return strings.Compare(a.ID, b.ID) }
	for _, row := range rows {
		input := strings.Join(row.Inputs(), "\x00")
		if row.User != nil {
			input += "\x00" + row.User.Goal
		}
		for _, a := range row.AllAttachments() {
			input += "\x00" + a.Path
		}
		input = spaced(input)
		row.ID = dataset + "-" + firstWords(input) + shortHash([]byte(input), 8)
	}
	slices.SortFunc(rows, byID)
	for rest := rows; len(rest) > 0; {
		alike := 1
		for alike < len(rest) && rest[alike].ID == rest[0].ID {
			alike++
		}
		if alike > 1 {
			tellApart(rest[:alike])
		}
		rest = rest[alike:]
	}
}

// tellApart adds to the ids of rows with one input a hash of their other keys, and a number where those are
// alike too. Metadata only orders the numbers, as it may hold a row's position.
func tellApart(rows []datasetRow) {
	for _, row := range rows {
		content := *row.Case
		content.Metadata = nil
		data, _ := json.Marshal(content) // raw fields were validated
		row.ID += "-" + shortHash(data, 6)
	}
	slices.SortFunc(rows, func(a, b datasetRow) int {
		return cmp.Or(strings.Compare(a.ID, b.ID), bytes.Compare(a.Metadata, b.Metadata))
	})
	var previous string
	count := 0
	for _, row := range rows {
		if row.ID != previous {
			previous = row.ID
			count = 0
		}
		count++
		if count > 1 {
			row.ID += "-" + strconv.Itoa(count)
		}
	}
}

// shortHash has letters alone: after words such as "my account", digits would be taken for personal data.
func shortHash(data []byte, length int) string {
	const letters = "bcdfghjklmnpqrstvwxz"
	sum := sha256.Sum256(data)
	for i := range length {
		sum[i] = letters[int(sum[i])%len(letters)]
	}
	return string(sum[:length])
}

// spaced is one spelling for texts that look alike: single spaces, and composed accents.
func spaced(text string) string { return strings.Join(strings.Fields(norm.NFC.String(text)), " ") }

const (
	idWords     = 5
	idWordBytes = 40
)

// firstWords makes an id readable, each word with a dash after it. It takes only words of letters, since an id
// is committed with the baseline, and a number, an address or a key may be private.
func firstWords(input string) string {
	var words strings.Builder
	count := 0
	for word := range strings.FieldsSeq(input) {
		word = strings.TrimFunc(word, unicode.IsPunct)
		word = strings.ReplaceAll(strings.ReplaceAll(word, "'", ""), "’", "")
		if word == "" || strings.ContainsFunc(word, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M) }) {
			continue
		}
		if count == idWords || words.Len()+len(word) > idWordBytes {
			break
		}
		words.WriteString(strings.ToLower(word) + "-")
		count++
	}
	return words.String()
}
