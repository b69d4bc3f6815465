package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { commands["sample"] = sample }

// sample PAGE HEADING N FILE writes the nth code block under a heading of the manual to a file.
func sample(ts *testscript.TestScript, _ bool, args []string) {
	page := ts.ReadFile(filepath.Join(ts.Getenv("REPO"), "docs", args[0]))
	_, section, _ := strings.Cut(page, "\n## "+args[1]+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	pieces := strings.Split(section, "```")
	n, err := strconv.Atoi(args[2])
	ts.Check(err)
	if 2*n >= len(pieces) {
		ts.Fatalf("%s has no block %d under %q", args[0], n, args[1])
	}
	_, text, _ := strings.Cut(pieces[2*n-1], "\n")
	path := ts.MkAbs(args[3])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	ts.Check(os.WriteFile(path, []byte(text), 0o644))
}
