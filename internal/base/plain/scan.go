package plain

import (
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// Indexes yields where each occurrence of part begins in text.
func Indexes(text, part string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; {
			next := strings.Index(text[from:], part)
			if next < 0 || !yield(from+next) {
				return
			}
			from += next + len(part)
		}
	}
}

// EditScalars passes each key, string and number of a JSON text through edit, as
// it is written there, and leaves every other byte as it is.
func EditScalars(data string, edit func(token string) string) string {
	var out strings.Builder
	copied := 0
	for start := 0; start < len(data); {
		length := scalarLength(data[start:])
		if length == 0 {
			start++
			continue
		}
		token := data[start : start+length]
		if edited := edit(token); edited != token {
			out.WriteString(data[copied:start])
			out.WriteString(edited)
			copied = start + length
		}
		start += length
	}
	if copied == 0 {
		return data
	}
	return out.String() + data[copied:]
}

// scalarLength is that of the string or number that data begins with, or 0.
func scalarLength(data string) int {
	if data[0] == '-' || '0' <= data[0] && data[0] <= '9' {
		return len(data) - len(strings.TrimLeft(data, "0123456789.eE+-"))
	}
	if data[0] != '"' {
		return 0
	}
	for i := 1; i < len(data); i++ {
		switch data[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(data)
}

// EditString passes the text of a JSON string through edit. A string that edit
// leaves alone keeps its spelling.
func EditString(token string, edit func(text string) string) string {
	before := gjson.Parse(token).Str
	after := edit(before)
	if after == before {
		return token
	}
	quoted, _ := JSON(after) // a string always encodes
	return string(quoted)
}
