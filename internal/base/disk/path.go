package disk

import "path/filepath"

// From is where path leads if it starts at dir.
func From(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
