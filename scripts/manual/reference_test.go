package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"

	"ocena/internal/ui/cli"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md")

func TestCommandsPageIsCurrent(t *testing.T) {
	const path = "../../docs/commands.md"
	want := reference(cli.Root())
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(got), want); diff != "" {
		t.Errorf("docs/commands.md is out of date; `go test ./scripts/manual -update` rewrites it:\n%s", diff)
	}
}

// reference is every command's help as one page.
func reference(root *cobra.Command) string {
	var index, entries strings.Builder
	for _, group := range root.Groups() {
		var links []string
		for _, cmd := range root.Commands() {
			if cmd.GroupID != group.ID {
				continue
			}
			for _, leaf := range leaves(cmd) {
				name := strings.TrimPrefix(leaf.CommandPath(), "ocena ")
				links = append(links, fmt.Sprintf("[%s](#%s)", name, anchor(name)))
				fmt.Fprintf(&entries, "\n## %s\n\n```text\n%s```\n", name, help(leaf))
			}
		}
		fmt.Fprintf(&index, "| %s | %s |\n", strings.TrimSuffix(group.Title, ":"), strings.Join(links, ", "))
	}
	return fmt.Sprintf(`<!-- Made from the commands' help by: go test ./scripts/manual -update -->
# Commands

| Task | Commands |
|---|---|
%s
[Running](running.md) explains the exit codes, and the ways to name a RUN. Every command takes:

`+"```text\n%s```\n%s", &index, root.PersistentFlags().FlagUsages(), &entries)
}

// leaves are the commands at or under cmd that do something themselves.
func leaves(cmd *cobra.Command) (found []*cobra.Command) {
	if !cmd.HasSubCommands() {
		return []*cobra.Command{cmd}
	}
	for _, sub := range cmd.Commands() {
		found = append(found, leaves(sub)...)
	}
	return found
}

func help(cmd *cobra.Command) string {
	about := cmd.Long
	if about == "" {
		about = cmd.Short + "."
	}
	text := cmd.UseLine() + "\n\n" + about + "\n"
	if cmd.HasExample() {
		text += "\nExamples:\n" + cmd.Example + "\n"
	}
	if cmd.HasAvailableLocalFlags() {
		text += "\nFlags:\n" + cmd.LocalFlags().FlagUsages()
	}
	return text
}
