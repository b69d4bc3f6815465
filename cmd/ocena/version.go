package main

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
)

// A release sets these with -ldflags. Any other build has what go stamped into it.
var release, releaseCommit string

// built returns what --version says, and the commit, if that is known.
func built() (version, commit string) {
	version, commit = release, releaseCommit
	if info, ok := debug.ReadBuildInfo(); ok {
		version = cmp.Or(version, info.Main.Version)
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				commit = cmp.Or(commit, setting.Value)
			}
		}
	}
	if commit == "" {
		return cmp.Or(version, "(devel)") + " (commit unknown; build in a git clone, with -buildvcs=true)", ""
	}
	return version + " (commit " + commit + ")", commit
}

// buildName is the same for two programs only if they behave alike. A version
// says that on any system; without one, or with edits on top, only the file does.
func buildName() (string, error) {
	version, _ := built()
	version, _, _ = strings.Cut(version, " ")
	if version != "(devel)" && !strings.Contains(version, "dirty") {
		return version, nil
	}
	digest, err := executableDigest()
	if err != nil {
		return "", fmt.Errorf("workers must be of one build, and this one has no version: %w", err)
	}
	return fmt.Sprintf("%s (file %.6x)", version, digest), nil
}

func executableDigest() ([]byte, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hash.Sum(nil), err
}
