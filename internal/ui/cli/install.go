package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"ocena"
	"ocena/internal/base/git"
	"ocena/internal/parts/casefile"
	"ocena/internal/tools/hook"
	"ocena/internal/tools/install"
	"ocena/internal/ui/report"
)

func init() {
	register("install", installHookCommand)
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
	return nil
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
	if cmd.Name() != "systemd" && strings.Count(strings.Join(args, " "), "--agent") > 1 {
		return errors.New("a baseline is of one agent, so give --agent once")
	}
	return nil
}

func installHookCommand(s *shell) *cobra.Command {
	var flags hookFlags
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Run the smoke set before a push that can change the agent",
		Long: `Write a pre-push hook that runs the smoke set when a push touches evals/, a watched
file, a file that the agent's settings name, or hook.paths. It blocks the push
unless the gate holds. Someone else's hook is left alone.`,
		Args: takes(0, 0),
	}
	flags.add(cmd)
	i := s.installer(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		prePush, shared, err := install.NewHook(cmd.Context(), s.project, flags.args())
		if err != nil {
			return err
		}
		if shared && !i.print {
			return fmt.Errorf("core.hooksPath names %s for all your repositories, and the hook would block their pushes; "+
				"give this one its own, as with `git config core.hooksPath .githooks`", prePush.Hooks)
		}
		file, err := prePush.File()
		if err == nil {
			err = i.put(file)
		}
		if errors.Is(err, install.ErrNotOurs) {
			s.out.Printf("%s\n", prePush.Line())
			_ = s.flush() // Main reports the error
			return fmt.Errorf("%w; add the line above to it, before any command that reads stdin", err)
		} else if err != nil {
			return err
		}
		if !i.print {
			s.out.Printf("It watches evals/ and the files that the settings name. List the agent's other code under hook.paths.\n")
		}
		if flags.ChecksOnly && !i.print && git.WouldCommit(cmd.Context(), s.project.Dir, file.Path) {
			s.warn("once this hook is committed, it sets rubrics aside for everyone; to do so in this clone alone, " +
				"install it without --checks-only and type `git config " + hook.ChecksOnlySetting + " true`")
		}
		var chosen []ocena.Case
		cases, err := s.project.Cases(nil)
		if err == nil {
			chosen, err = casefile.Select(cases, flags.sets(), nil)
		}
		if err != nil {
			s.warn("the hook will block pushes until this is mended: " + err.Error())
		} else if !i.print {
			s.out.Printf("It runs the cases tagged %s, now %d of %d.\n", strings.Join(flags.sets(), " or "), len(chosen), len(cases))
		}
		return nil
	}
	return cmd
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
