package cli

import (
	"github.com/spf13/cobra"

	"ocena/internal/engine/run"
)

func init() { register("", regradeCommand) }

func regradeCommand(s *shell) *cobra.Command {
	var opts run.Request
	var files reportFiles
	cmd := &cobra.Command{
		Use:   "regrade [RUN]",
		Short: "Grade a run's stored transcripts by today's checks and judges, as a new run",
		Example: `  ocena regrade
  ocena regrade latest~1 --judge strict`,
		Args: takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Regrade = runName(args)
			return s.run(cmd.Context(), opts, nil, files)
		},
	}
	gradingFlags(cmd, &opts, &files)
	return s.jsonFlag(cmd)
}

// runName is a command's optional RUN.
func runName(args []string) string {
	if len(args) == 0 || args[0] == "" {
		return "latest"
	}
	return args[0]
}
