package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// page is a Markdown file, with its fenced blocks set apart from its prose.
type page struct {
	path, prose string
	blocks      []block
}

type block struct{ language, text string }

var (
	fence    = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	codeSpan = regexp.MustCompile("`([^`]+)`")
)

func read(t *testing.T, path string) page {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	p := page{path: path, prose: fence.ReplaceAllString(string(text), "")}
	for _, found := range fence.FindAllStringSubmatch(string(text), -1) {
		p.blocks = append(p.blocks, block{found[1], found[2]})
	}
	return p
}

// eachPage runs a subtest on each page of the manual.
func eachPage(t *testing.T, test func(*testing.T, page)) {
	for _, glob := range []string{"*.md", "docs/*.md", "examples/*/README.md"} {
		paths, _ := filepath.Glob("../../" + glob)
		if paths == nil {
			t.Fatalf("nothing matches %s", glob)
		}
		for _, path := range paths {
			t.Run(filepath.ToSlash(path)[len("../../"):], func(t *testing.T) { test(t, read(t, path)) })
		}
	}
}

// anchor is the fragment that GitHub and GitLab give a heading.
func anchor(heading string) string {
	return strings.ReplaceAll(regexp.MustCompile(`[^\pL\pN _-]`).ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}

func TestLinksResolve(t *testing.T) {
	link, heading := regexp.MustCompile(`\]\(([^):]+)\)`), regexp.MustCompile(`(?m)^#+ (.+)$`)
	eachPage(t, func(t *testing.T, p page) {
		for _, found := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(p.prose, ""), -1) {
			file, fragment, _ := strings.Cut(found[1], "#")
			target := p.path
			if file != "" {
				target = filepath.Join(filepath.Dir(p.path), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s leads nowhere", found[1])
			} else if fragment != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(read(t, target).prose, -1),
				func(h []string) bool { return anchor(h[1]) == fragment }) {
				t.Errorf("%s names no heading", found[1])
			}
		}
	})
}

func TestReadmeListsEveryPage(t *testing.T) {
	readme := read(t, "../../README.md")
	paths, _ := filepath.Glob("../../docs/*.md")
	for _, path := range paths {
		if !strings.Contains(readme.prose, "(docs/"+filepath.Base(path)+")") {
			t.Errorf("README.md has no link to %s", path)
		}
	}
}
