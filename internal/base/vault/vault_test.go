package vault

import (
	"bytes"
	"errors"
	"io"
	"testing"
)

func TestARecordIsEncryptedOnDisk(t *testing.T) {
	v, err := New()
	if err != nil {
		t.Fatal(err)
	}
	defer v.Close()
	slot, err := v.Put([]byte("Greta Holm"))
	if err := errors.Join(err, v.Flush()); err != nil {
		t.Fatal(err)
	}
	stored, readErr := io.ReadAll(io.NewSectionReader(v.file, 0, v.size))
	record, err := v.Get(slot)
	if err := errors.Join(readErr, err); err != nil {
		t.Fatal(err)
	}
	if len(stored) == 0 || bytes.Contains(stored, []byte("Greta")) || string(record) != "Greta Holm" {
		t.Errorf("stored as %q, read as %q", stored, record)
	}
}
