package workspace

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"ocena"
	"ocena/internal/base/secret"
)

// Past these sizes, of one file and of all diffs, a change is only named. Its content is kept whole all the same.
const (
	maxDiffedBytes = 1 << 20
	maxDiffBytes   = 4 << 20
)

var gitModes = map[ocena.FileKind]string{
	ocena.PlainFile: "100644", ocena.Executable: "100755", ocena.Link: "120000", ocena.EmptyFolder: "040000",
}

// differ writes the diffs of one set of changes, as git does.
type differ struct {
	secrets *secret.Set
	written int
}

// diff takes the zero file for one that is not there.
func (d *differ) diff(name string, before, after file) string {
	from := label("a/" + name)
	to := label("b/" + name)
	header := fmt.Sprintf("diff --git %s %s\n", from, to)
	switch {
	case before.kind == "":
		header += "new file mode " + gitModes[after.kind] + "\n"
		from = "/dev/null"
	case after.kind == "":
		header += "deleted file mode " + gitModes[before.kind] + "\n"
		to = "/dev/null"
	case before.kind != after.kind:
		header += fmt.Sprintf("old mode %s\nnew mode %s\n", gitModes[before.kind], gitModes[after.kind])
	}
	switch {
	case bytes.Equal(before.data, after.data):
		return header
	case isBinary(before.data) || isBinary(after.data):
		return fmt.Sprintf("%sBinary files %s and %s differ\n", header, from, to)
	case max(len(before.data), len(after.data)) > maxDiffedBytes || d.written > maxDiffBytes:
		return fmt.Sprintf("%sFiles %s and %s differ, and are too large to show\n", header, from, to)
	}
	// A secret of several lines would not be found once each line has its sign.
	old := secret.HideExactly(d.secrets, string(before.data))
	edits := udiff.Lines(old, secret.HideExactly(d.secrets, string(after.data)))
	hunks, _ := udiff.ToUnified(from, to, old, edits, udiff.DefaultContextLines) // the edits are of this text
	d.written += len(hunks)
	return header + hunks
}

func isBinary(data []byte) bool { return bytes.IndexByte(data, 0) >= 0 || !utf8.Valid(data) }

// label keeps a name from passing for lines of the diff.
func label(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}
