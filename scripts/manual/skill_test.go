package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"ocena/internal/tools/install"
)

func TestSkillFollowsItsSpecificationAndItsCommandsParse(t *testing.T) {
	validName := regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	for _, folder := range []string{".", "apps/My_Shop - 2", strings.Repeat("ab/", 30) + "c"} {
		files, err := install.Skill(t.TempDir(), folder)
		if err != nil {
			t.Fatal(err)
		}
		parts := strings.SplitN(files[0].Text, "---\n", 3)
		var front map[string]string
		if err := yaml.Unmarshal([]byte(parts[1]), &front); err != nil || parts[0] != "" {
			t.Fatalf("%v in:\n%s", err, files[0].Text)
		}
		name, description := front["name"], front["description"]
		if !validName.MatchString(name) || len(name) > 64 || name != filepath.Base(filepath.Dir(files[0].Path)) {
			t.Errorf("%s has the name %q", files[0].Path, name)
		}
		if description == "" || len(description) > 1024 {
			t.Errorf("the description is %q", description)
		}
		if lines := len(invocation.FindAllString(parts[2], -1)); lines < 8 {
			t.Errorf("only %d command lines were found", lines)
		}
		checkShell(t, parts[2])
		for _, span := range codeSpan.FindAllStringSubmatch(parts[2], -1) {
			line, named := strings.CutPrefix(span[1], "ocena ")
			if err := parse(line, true); named && err != nil {
				t.Errorf("%s: %v", span[0], err)
			}
		}
	}
}
