package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"ocena/internal/tools/install"
	"ocena/internal/ui/report"
)

func init() {
	register("install", func(s *shell) *cobra.Command { return installCICommand(s, "github", "a GitHub Actions workflow") })
	register("install", func(s *shell) *cobra.Command { return installCICommand(s, "gitlab", "GitLab CI jobs") })
}

// installer is what the install commands share.
type installer struct {
	*shell
	print bool
}

func (s *shell) installer(cmd *cobra.Command) *installer {
	i := &installer{shell: s}
	cmd.Flags().BoolVar(&i.print, "print", false, "print it, and write nothing")
	cmd.PreRunE = func(*cobra.Command, []string) error { return install.RequireProject(s.project) }
	return i
}

func (i *installer) put(files ...install.File) error {
	if !i.print {
		if err := install.Write(files...); err != nil {
			return err
		}
	}
	i.show(files)
	return nil
}

// show names the files that were written, or with --print gives their texts.
func (i *installer) show(files []install.File) {
	for _, f := range files {
		switch {
		case !i.print:
			i.out.Printf("wrote %s\n", f.Path)
			continue
		case len(files) > 1:
			i.out.Printf("\n# %s\n", f.Path)
		}
		_, _ = io.WriteString(i.buffer, f.Text) // Main reports the error
	}
}

func orPrint(err error) error {
	if errors.Is(err, install.ErrNotOurs) {
		return fmt.Errorf("%w; see the new text with --print, or remove the file", err)
	}
	return err
}

// runFlags accepts flags for `ocena run` after --, and checks them now rather than at night.
func runFlags(cmd *cobra.Command, args []string) error {
	run := runCommand(new(shell))
	if err := run.ParseFlags(args); err != nil {
		return fmt.Errorf("after --: %w; see `ocena run --help`", err)
	}
	if run.Flags().NArg() > 0 || run.Flags().ArgsLenAtDash() >= 0 {
		return fmt.Errorf("`%s` takes only flags, and after -- those of `ocena run`", cmd.CommandPath())
	}
	for _, name := range []string{"dry-run", "resume", "failed"} {
		if run.Flags().Changed(name) {
			return fmt.Errorf("--%s does not go with a run that nobody attends", name)
		}
	}
	if replay, _ := run.Flags().GetBool("replay"); replay { // the flag exists
		return errors.New("--replay does not go with a run that is to show how the model answers today; the pre-push hook replays")
	}
	if cmd.Name() != "systemd" && strings.Count(strings.Join(args, " "), "--agent") > 1 {
		return errors.New("a baseline is of one agent, so give --agent once")
	}
	return nil
}

func installCICommand(s *shell, name, what string) *cobra.Command {
	var ci install.CI
	cmd := &cobra.Command{
		Use:   name + " [-- RUN-FLAGS]",
		Short: "Write " + what + " for the regression gate",
		Long: "Write " + what + ` for the regression gate. The baseline is the default
branch's last good run, carried as an artifact. The job builds ocena from the git
URL in its variable OCENA_SOURCE, or else from --source.`,
		Example: "  ocena install " + name + "\n  ocena install " + name + " --source https://git.example.com/tools/ocena.git -- --budget 5",
		Args:    runFlags,
	}
	cmd.Flags().Var(word(&ci.Source), "source", "the git `URL` from which the job clones ocena (default: the job's variable OCENA_SOURCE)")
	cmd.Flags().Var(word(&ci.Revision), "revision", "the commit, tag or branch to build, as `REV` (default: this binary's commit, else the source's HEAD)")
	if name == "github" {
		cmd.Flags().Var(word(&ci.Branch), "branch", "the default branch's `NAME` (default: as git knows it)")
	}
	i := s.installer(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ci.Args, ci.Revision = args, cmp.Or(ci.Revision, s.env.Commit, "HEAD")
		ci.Describe(cmd.Context(), s.project)
		file, err := map[string]func() (install.File, error){"github": ci.GitHub, "gitlab": ci.GitLab}[name]()
		if err == nil {
			err = orPrint(i.put(file))
		}
		if err == nil && !i.print && name == "gitlab" {
			err = i.include(ci.GitLabInclude())
		}
		if err != nil || i.print {
			return err
		}
		s.out.Printf("\n%s\n", report.Bold.Of("Next:"))
		if ci.Source == "" {
			s.out.Printf("  Set the repository's CI variable OCENA_SOURCE to a git URL of ocena's repository, or install again with --source.\n")
		}
		s.out.Printf("  The job builds %s of %s.\n", ci.Revision, cmp.Or(ci.Source, "that"))
		s.out.Printf("  Give it those of these secrets that you use: %s\n  Add the steps that install your agent's dependencies, and commit.\n", strings.Join(ci.Variables, ", "))
		return nil
	}
	return cmd
}

// include writes a .gitlab-ci.yml only where there is none.
func (i *installer) include(main install.File) error {
	old, err := os.ReadFile(main.Path)
	if errors.Is(err, os.ErrNotExist) {
		return i.put(main)
	}
	if err == nil && string(old) != main.Text {
		i.out.Printf("kept  %s, which needs the stage `evaluate` and this include:\n", main.Path)
		i.out.Block("  ", main.Text)
	}
	return err
}
