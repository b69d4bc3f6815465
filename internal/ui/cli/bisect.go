package cli

import (
	"github.com/spf13/cobra"

	"ocena/internal/base/git"
	"ocena/internal/engine/gate"
	"ocena/internal/engine/summary"
	"ocena/internal/tools/bisect"
	"ocena/internal/ui/report"
)

func init() { register("", bisectCommand) }

func bisectCommand(s *shell) *cobra.Command {
	var opts bisect.Options
	cmd := &cobra.Command{
		Use:   "bisect GOOD BAD",
		Short: "Find the commit at which cases broke",
		Long: `Find the commit at which cases broke, between two git revisions or runs.

The agent of each commit runs in a temporary worktree, on today's cases, settings and
judges; your working tree is left alone. Trials are repeated until flakiness cannot
explain the answer. The exit code is 3 if no single commit was found.`,
		Example: `  ocena bisect v1.4 HEAD
  ocena bisect last-good latest --case 'refund-*' --lend data/index`,
		Args: takes(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Good, opts.Bad, opts.Visited = args[0], args[1], s.visited
			for _, paths := range [][]string{opts.CaseFiles, opts.Lend} {
				for i := range paths {
					paths[i] = s.project.Rel(paths[i])
				}
			}
			s.project.LeaveEnvFileToCommits(cmd.Context())
			result, err := bisect.Bisect(cmd.Context(), s.project, opts)
			if err != nil {
				return err
			}
			if s.json {
				err = s.out.JSON(result)
			} else {
				s.out.Bisect(result)
			}
			if err == nil && result.FirstBad == nil {
				return exitWith(gate.Undecided)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.Var(word(&opts.Agent), "agent", "run the agent of this `NAME`")
	flags.Var(words(&opts.CaseFiles), "cases", "read cases from `FILE` instead of evals/")
	flags.Var(words(&opts.Sets), "set", "look only among the cases with this `TAG`")
	flags.Var(words(&opts.Globs), "case", "look only among the cases whose id matches `GLOB`")
	flags.Var(word(&opts.Judge), "judge", "use the judge of this `NAME` alone, instead of the ladder")
	flags.BoolVar(&opts.ChecksOnly, "checks-only", false, "set rubrics aside, so that no judge or key is needed")
	flags.Var(count(&opts.Concurrency), "concurrency", "keep `N` calls in flight to each endpoint")
	flags.Var(dollars(&opts.Budget), "budget", "stop before spending more than `USD` on the whole search")
	flags.Var(words(&opts.Lend), "lend", "give each checkout this `PATH` from your working tree, if it lacks it")
	return s.jsonFlag(cmd)
}

func (s *shell) visited(sha string, r *summary.Run, skipped error) {
	if skipped != nil {
		s.err.Printf("%s  skipped: %s\n", git.Short(sha), skipped)
		return
	}
	s.err.Printf("%s  %s", git.Short(sha), report.Score(r.Summary))
	if first := r.Summary.Cases[0].Worst(); r.Summary.Errors == r.Summary.Trials {
		s.err.Printf(", all errors: %s", report.Why(first))
	} else if r.Summary.Errors > 0 {
		s.err.Printf(", %d not measured", r.Summary.Errors)
	}
	s.err.Printf("\n")
}
