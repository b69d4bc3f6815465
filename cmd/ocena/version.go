package main

import (
	"cmp"
	"runtime/debug"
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
