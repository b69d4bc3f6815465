package disk

import (
	"errors"
	"os"
	"path/filepath"
)

// Create writes a new file, with its folder. One that exists gives fs.ErrExist.
func Create(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	err = errors.Join(err, file.Close())
	if err != nil {
		_ = os.Remove(path) // half a file would be kept by the next try
	}
	return err
}
