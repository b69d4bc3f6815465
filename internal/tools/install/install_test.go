package install

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ocena/internal/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, []byte(text), 0o777))
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func TestSystemdReadsTheUnitsAsMeant(t *testing.T) {
	analyze, dir := testenv.Program(t, "systemd-analyze"), t.TempDir()
	for scope, user := range map[string]string{"user": "", "system": "root"} {
		n := Nightly{Name: UnitName("/srv/My App"), Units: filepath.Join(dir, scope), Keys: "/etc/100% mine/keys.env", User: user, At: "Mon..Fri 02:00",
			Program: filepath.Join(dir, "50%h of bin", "ocena"), Dir: `/srv/it's "50%" \ $HOME`, Path: "/opt/my %tools:/usr/bin", Args: []string{"--case", ";"}}
		write(t, n.Program, "#!/bin/sh\n")
		files, err := n.Files()
		must(t, err)
		must(t, Write(files...))
		verify := func(level string) string {
			cmd := exec.Command(analyze, "verify", "--"+scope, "--man=no", files[0].Path, files[1].Path, files[2].Path)
			cmd.Env = testenv.Environ("XDG_RUNTIME_DIR="+t.TempDir(), "SYSTEMD_LOG_LEVEL="+level)
			out, err := cmd.CombinedOutput()
			if err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			return string(out)
		}
		// A setting that it ignores is only a warning.
		if warnings := verify("info"); strings.Contains(warnings, n.Name) {
			t.Error(warnings)
		}
		// $$ becomes $ only as the command starts.
		wantIn(t, verify("debug"), `50%h of bin/ocena" -C "/srv/it's \"50%\" \\ \$\$HOME" run --case ";"`,
			"Environment: PATH=/opt/my %tools:/usr/bin", "EnvironmentFile: -/etc/100% mine/keys.env")
	}
}

func TestWhatCannotBeWrittenSafelyIsRefused(t *testing.T) {
	for _, ci := range []CI{
		{Folder: ".", Revision: "main", Source: "https://me:made-up@example.com/ocena.git"},
		{Folder: ".", Revision: "main", Source: "https://made-up-token@example.com/ocena.git"},
		{Folder: ".", Revision: "--orphan", Source: "ssh://git@example.com/ocena.git"},
		{Folder: ".", Revision: "${{ github.head_ref }}", Source: "ssh://git@example.com/ocena.git"},
		{Folder: "two\nlines", Revision: "main", Source: "ssh://git@example.com/ocena.git"},
	} {
		if _, err := ci.GitHub(); err == nil || strings.Contains(err.Error(), "made-up") {
			t.Errorf("%+v gives %v", ci, err)
		}
	}
	for _, n := range []Nightly{{Name: "../up"}, {Name: "ok", Dir: "/two\nlines"}} {
		if _, err := n.Files(); err == nil {
			t.Errorf("%+v is accepted", n)
		}
	}
}

func TestNoFileIsWrittenIfOneIsInTheWay(t *testing.T) {
	files, err := Nightly{Name: "n", Units: t.TempDir()}.Files()
	must(t, err)
	write(t, files[1].Path, "")
	if err := Write(files...); !errors.Is(err, ErrNotOurs) {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(files[0].Path); err == nil {
		t.Error("the service was written")
	}
}
