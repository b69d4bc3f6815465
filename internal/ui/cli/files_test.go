package cli

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOldReportsAreEmptiedBeforeARun(t *testing.T) {
	dir := t.TempDir()
	files := reportFiles{junit: filepath.Join(dir, "junit.xml"), html: filepath.Join(dir, "new", "report.html")}
	if err := os.WriteFile(files.junit, []byte("all green"), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := files.clear(); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{files.junit, files.html} {
		if text, err := os.ReadFile(path); err != nil || len(text) > 0 {
			t.Errorf("%s holds %q: %v", path, text, err)
		}
	}
	files.html = filepath.Join(files.junit, "report.html")
	if files.clear() == nil {
		t.Error("a path that cannot be written is taken")
	}
}
