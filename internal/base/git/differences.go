package git

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
)

// absent is the hash of a file that is not there.
const absent = "0000000000000000000000000000000000000000"

// Short is a commit's hash as people write it.
func Short(sha string) string {
	if sha == "" {
		return "none"
	}
	return sha[:min(7, len(sha))]
}

// Differences gives git's hash in each of two commits for the files that differ
// between them, by their paths from dir.
func Differences(ctx context.Context, dir, from, to string) (map[string][2]string, error) {
	top, found := topOf(dir)
	if !found {
		return nil, errors.New("there is no git repository")
	}
	out, err := Run(ctx, top, "diff-tree", "-r", "-z", "--no-renames", "--end-of-options", from, to)
	files := map[string][2]string{}
	// Each file is ":mode mode hash hash status", then its path.
	for fields := strings.Split(out, "\x00"); err == nil && len(fields) > 1; fields = fields[2:] {
		if about := strings.Fields(fields[0]); len(about) == 5 {
			files[relative(dir, filepath.Join(top, fields[1]))] = [2]string{about[2], about[3]}
		}
	}
	return files, err
}

func relative(dir, path string) string {
	rel, _ := filepath.Rel(dir, path) // both are in one working tree
	return filepath.ToSlash(rel)
}
