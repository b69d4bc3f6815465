package drafts

import (
	"bufio"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
)

// vault keeps an import's records out of memory until their trace is complete.
// They are not yet redacted, so they reach the disk only under a key that dies
// with the process.
type vault struct {
	file   *os.File
	writer *bufio.Writer
	cipher cipher.AEAD
	size   int64
	sealed []byte
}

type slot struct {
	offset int64
	size   int
}

func newVault() (*vault, error) {
	key := make([]byte, 32)
	rand.Read(key)
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	v := new(vault)
	if v.cipher, err = cipher.NewGCM(block); err != nil {
		return nil, err
	}
	if v.file, err = os.CreateTemp("", "ocena-import-*"); err != nil {
		return nil, noRoom(err)
	}
	_ = os.Remove(v.file.Name()) // where an open file can be removed, not even a crash leaves it behind
	v.writer = bufio.NewWriterSize(v.file, 1<<18)
	return v, nil
}

func noRoom(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("an import needs temporary space for its input; set TMPDIR to a folder that has it: %w", err)
}

func nonce(offset int64) []byte {
	return binary.BigEndian.AppendUint64(make([]byte, 4, 12), uint64(offset))
}

func (v *vault) put(data []byte) (slot, error) {
	v.sealed = v.cipher.Seal(v.sealed[:0], nonce(v.size), data, nil)
	at := slot{v.size, len(v.sealed)}
	v.size += int64(at.size)
	_, err := v.writer.Write(v.sealed)
	return at, noRoom(err)
}

// flush makes all that was put readable.
func (v *vault) flush() error { return noRoom(v.writer.Flush()) }

// get is safe for concurrent use.
func (v *vault) get(at slot) ([]byte, error) {
	sealed := make([]byte, at.size)
	if _, err := v.file.ReadAt(sealed, at.offset); err != nil {
		return nil, err
	}
	return v.cipher.Open(sealed[:0], nonce(at.offset), sealed, nil)
}

func (v *vault) close() error {
	err := v.file.Close()
	if removed := os.Remove(v.file.Name()); !errors.Is(removed, os.ErrNotExist) {
		return errors.Join(err, removed)
	}
	return err
}
