package cli

import (
	"time"

	"github.com/spf13/cobra"

	"ocena/internal/engine/gate"
	"ocena/internal/tools/mutate"
)

func init() { register("", mutateCommand) }

func mutateCommand(s *shell) *cobra.Command {
	var opts mutate.Options
	var all bool
	cmd := &cobra.Command{
		Use:   "mutate [RUN]",
		Short: "Damage stored answers, and list the damage that no check notices",
		Long: `Damage a run's passing transcripts, grade them by today's cases, and list each damage
that still passes, with a check that would catch it. The agent is not called.

Exit codes: 0 all were caught, 1 some survived, 3 none survived but some were not graded.`,
		Example: `  ocena mutate
  ocena mutate latest~1 --case 'refund-*' --budget 0.50`,
		Args: takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Run = runName(args)
			for i, file := range opts.CaseFiles {
				opts.CaseFiles[i] = s.project.Rel(file)
			}
			told := time.Now()
			opts.Progress = func(done, total int) {
				if time.Since(told) > 5*time.Second {
					s.err.Printf("%d/%d cases\n", done, total)
					told = time.Now()
				}
			}
			r, err := mutate.Mutate(cmd.Context(), s.project, opts)
			if err != nil {
				return err
			}
			if !s.json {
				s.out.Mutation(r, opts.Budget != nil, all)
			} else if err := s.out.JSON(r); err != nil {
				return err
			}
			switch {
			case len(r.Survivors) > 0:
				return exitWith(gate.Fails)
			case r.Caught < r.Mutants:
				return exitWith(gate.Undecided)
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.Var(dollars(&opts.Budget), "budget", "let the judges spend up to `USD` on mutants that pass the checks")
	flags.Var(word(&opts.Judge), "judge", "use the judge of this `NAME` alone")
	flags.Var(words(&opts.Sets), "set", "select the cases with this `TAG`")
	flags.Var(words(&opts.Globs), "case", "select the cases whose id matches this `GLOB`")
	flags.Var(words(&opts.CaseFiles), "cases", "read the cases from this `FILE`")
	flags.BoolVar(&all, "all", false, "list every survivor")
	return s.jsonFlag(cmd)
}
