package strict

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// AppendLines adds lines to a text file in its own encoding and line ending,
// all or none. It creates the file and its folder if need be.
func AppendLines(path string, lines ...[]byte) (err error) {
	if len(lines) == 0 {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	head, tail := make([]byte, min(size, 64<<10)), make([]byte, min(size, 4))
	_, headErr := file.ReadAt(head, 0)
	_, tailErr := file.ReadAt(tail, size-int64(len(tail)))
	if err := errors.Join(headErr, tailErr); err != nil {
		return err
	}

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
	if size > 0 && !bytes.Equal(head, encode("\ufeff")) && !bytes.HasSuffix(tail, encode("\n")) {
		text = ending + text
	}
	if _, err := file.Write(encode(text)); err != nil {
		// Half a line, as on a full disk, would make the whole file unreadable.
		return errors.Join(err, os.Truncate(path, size))
	}
	return file.Sync()
}
