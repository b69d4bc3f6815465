package main

import (
	"net"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"ocena/internal/testenv/example"
)

func TestSuite(t *testing.T) {
	p := example.Copy(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("REFUNDS_PORT", strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	listener.Close()

	p.Expect(t, example.Result{Cases: 18}, "--set", "smoke")
	p.Expect(t, example.Result{Cases: 1}, "--agent", "command", "--case", "chat-asks-for-the-order")
	p.Expect(t, example.Result{Cases: 48, Causes: map[string]string{
		"request-in-polish": "must_call:create_refund",
	}}, "--checks-only")

	p.Accept(t, "--set", "smoke")
	p.Edit(t, "policy.yaml", "window_days: 30", "window_days: 14")
	p.Expect(t, example.Result{Exit: 1, Cases: 18, Causes: map[string]string{
		"return-last-day":     "must_call:create_refund",
		"return-one-day-late": "must_include:30-day",
		"policy-window":       "must_include:30 days",
	}}, "--set", "smoke")
	showsAsInReadme(t, p.Output(t, "--set", "smoke"))
}

// showsAsInReadme requires each line of the README's sample, in order, times and hashes aside.
func showsAsInReadme(t *testing.T, output string) {
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	sample := regexp.MustCompile("(?s)\n```\n(run .*?)```").FindSubmatch(readme)
	if sample == nil {
		t.Fatal("README.md has no sample of a run")
	}
	varying := regexp.MustCompile(`(run \d|sha )[^ ,]+`)
	rest := varying.ReplaceAllString(output, "$1")
	for line := range strings.Lines(varying.ReplaceAllString(string(sample[1]), "$1")) {
		var found bool
		if _, rest, found = strings.Cut(rest, line); !found {
			t.Fatalf("README.md shows %q, but the example prints:\n%s", line, output)
		}
	}
}
