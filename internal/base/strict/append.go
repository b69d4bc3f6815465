package strict

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"ocena/internal/base/disk"
)

// AppendLines adds lines to a text file in its own encoding and line ending. It
// adds all or none, even if the process is killed, and creates the file and its
// folder if need be.
func AppendLines(path string, lines ...[]byte) error {
	if len(lines) == 0 {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return disk.Append(path, func(old *io.SectionReader) ([]byte, error) {
		head := make([]byte, min(old.Size(), 64<<10))
		tail := make([]byte, min(old.Size(), 4))
		if old.Size() == 0 {
			return encodeLines(head, tail, lines), nil
		}
		_, headErr := old.ReadAt(head, 0)
		_, tailErr := old.ReadAt(tail, old.Size()-int64(len(tail)))
		return encodeLines(head, tail, lines), errors.Join(headErr, tailErr)
	})
}

// encodeLines writes lines to go on from a file that has this start and end.
func encodeLines(head, tail []byte, lines [][]byte) []byte {
	code := encoding.Nop
	switch {
	case bytes.HasPrefix(head, []byte{0xFF, 0xFE}):
		code = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(head, []byte{0xFE, 0xFF}):
		code = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	encode := func(text string) []byte {
		data, _ := code.NewEncoder().Bytes([]byte(text)) // both encodings hold any text
		return data
	}
	ending := "\n"
	if bytes.Contains(head, encode("\r\n")) || bytes.HasSuffix(tail, encode("\r\n")) {
		ending = "\r\n"
	}
	text := string(bytes.Join(lines, []byte(ending))) + ending
	if len(head) > 0 && !bytes.Equal(head, encode("\ufeff")) && !bytes.HasSuffix(tail, encode("\n")) {
		text = ending + text
	}
	return encode(text)
}
