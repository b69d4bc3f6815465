package sandbox

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"ocena/internal/base/proc"
	"ocena/internal/testenv"
)

const layout = `mkdir -p trials/1/work trials/1/tmp trials/2 project/evals/cache cache
for file in trials/2/file project/code project/answer project/evals/cases project/evals/agent; do echo x > $file; done
ln -s evals project/link
ln -s project/answer link`

var confined = map[string]bool{
	"mkdir d && touch new && ln new d/new && mv new $T/trials/1/tmp": true,

	"cat $T/project/code $T/project/evals/agent && ls $T/project": true,
	"touch $T/cache/new $T/project/evals/cache/new":               true,
	"echo x > /dev/null":                        true,
	"grep -q 'NoNewPrivs:.1' /proc/self/status": true,

	"grep x $T/project/answer":                    false,
	"grep x $T/project/evals/cases":               false,
	"grep x $T/project/link/cases":                false,
	"grep x $T/link":                              false,
	"grep x /proc/$OUTSIDE/root$T/project/answer": false,
	"grep x $T/trials/2/file":                     false,
	"ls $T/trials | grep 2":                       false,
	"ln $T/project/code linked":                   false,
	"echo y >> $T/project/code":                   false,
	"echo y >> $T/project/evals/agent":            false,
	"rm $T/project/code":                          false,
	"mv $T/project $T/moved":                      false,
	"touch $T/new":                                false,
	"touch $T/project/evals/new":                  false,
	"mkdir $T/trials/3":                           false,
}

func TestBothSandboxesAllowAndRefuseTheSame(t *testing.T) {
	for name, system := range map[string]struct {
		try   func() error
		start starter
	}{"Landlock": {tryLandlock, startInLandlock}, "bubblewrap": {tryBubblewrap, startInBubblewrap}} {
		t.Run(name, func(t *testing.T) {
			if err := system.try(); err != nil {
				testenv.NoteSkip(name + " is not tested: " + err.Error())
				t.Skip(err)
			}
			b := newBox(t)
			for line, allowed := range confined {
				cmd := proc.Command(t.Context(), b.Dir, []string{line})
				if err := system.start(b, cmd); err != nil {
					t.Fatal(err)
				}
				if err := cmd.Wait(); (err == nil) != allowed {
					t.Errorf("%s gives %v", line, err)
				}
			}
			if err := os.WriteFile(filepath.Join(os.Getenv("T"), "new"), nil, 0o666); err != nil {
				t.Errorf("the test itself is confined: %v", err)
			}
		})
	}
}

func newBox(t *testing.T) Box {
	top := resolved(t.TempDir())
	t.Setenv("T", top)
	t.Setenv("OUTSIDE", strconv.Itoa(os.Getpid()))
	if err := proc.Run(proc.Command(t.Context(), top, []string{layout})); err != nil {
		t.Fatal(err)
	}
	policy := &Policy{Trials: top + "/trials", Writable: []string{top + "/cache", top + "/project/evals/cache"}}
	policy.HideAnswer(top + "/project/evals/cases")
	policy.HideAnswer(top + "/project/answer")
	policy.HideAnswer(top + "/project/missing")
	policy.Hide(top + "/project/evals")
	readable := []string{top + "/project/evals/agent"}
	return Box{Policy: policy, Dir: top + "/trials/1/work", Temp: top + "/trials/1/tmp", Readable: readable}
}
