//go:build unix

package agent

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestACommandsOwnPathsStartAtTheProject(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my project")
	for _, name := range []string{"agent.py", "node", "test/a", "bin/run", "two words.sh"} {
		equal(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777), nil)
		equal(t, os.WriteFile(filepath.Join(dir, name), nil, 0o666), nil)
	}
	for written, want := range map[string]string{
		"python3|agent.py|other.py":        "python3|P/agent.py|other.py",
		"bin/run|--config=agent.py|./test": "P/bin/run|--config=P/agent.py|P/test",
		"node|test|.":                      "node|test|.",
		"./two words.sh":                   "P/two words.sh",
		`sh|-c|cat "agent.py" > agent.py`:  `sh|-c|cat 'P/agent.py' > agent.py`,
		`bin/run -t "mend agent.py" $X;ls`: `'P/bin/run' -t "mend agent.py" $X;ls`,
	} {
		moved, _ := fromProject(dir, strings.Split(written, "|"))
		equal(t, strings.ReplaceAll(strings.Join(moved, "|"), dir, "P"), want)
	}
}
