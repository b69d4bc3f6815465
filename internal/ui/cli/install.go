package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"ocena/internal/tools/install"
)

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

// flagsOf accepts another command's flags after --, and checks them now rather than at night.
func flagsOf(build func(*shell) *cobra.Command) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		run := build(new(shell))
		if err := run.ParseFlags(args); err != nil {
			return fmt.Errorf("after --: %w; see `ocena %s --help`", err, run.Name())
		}
		if run.Flags().NArg() > 0 || run.Flags().ArgsLenAtDash() >= 0 {
			return fmt.Errorf("`%s` takes only flags, and after -- those of `ocena %s`", cmd.CommandPath(), run.Name())
		}
		for _, name := range []string{"dry-run", "resume", "failed"} {
			if run.Flags().Changed(name) {
				return fmt.Errorf("--%s does not go with a run that nobody attends", name)
			}
		}
		if replay, _ := run.Flags().GetBool("replay"); replay { // the flag exists
			return errors.New("--replay does not go with a run that is to show how the model answers today; " +
				"the pre-push hook and a pull request's job replay without it")
		}
		return nil
	}
}
