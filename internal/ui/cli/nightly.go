package cli

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"ocena/internal/base/throttle"
	"ocena/internal/engine/gate"
	"ocena/internal/engine/run"
)

func init() { register("", nightlyCommand) }

// nightlyCommand holds what the systemd units need besides run.
func nightlyCommand(s *shell) *cobra.Command {
	cmd := parent("nightly")
	cmd.Short, cmd.Hidden = "What the systemd units run", true
	cmd.AddCommand(nightlyResume(s), &cobra.Command{
		Use:   "ended",
		Short: "Tell the webhook if systemd says that the run was killed",
		Args:  takes(0, 0),
		Run: func(cmd *cobra.Command, _ []string) {
			if result := s.env.Getenv("SERVICE_RESULT"); slices.Contains([]string{"signal", "core-dump", "oom-kill", "timeout"}, result) {
				s.notify(cmd.Context(), gate.NotMeasured(fmt.Errorf("the nightly run was killed (%s); `ocena run --resume` goes on", result)), true)
			}
		},
	})
	return cmd
}

func nightlyResume(s *shell) *cobra.Command {
	var wait time.Duration
	cmd := &cobra.Command{
		Use:   "resume",
		Short: "Go on with a run whose batches outlived a reboot, if there is one",
		Args:  takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			if err := throttle.Sleep(ctx, wait); err != nil {
				return err
			}
			ids, err := run.CutOffBatches(ctx, s.project)
			s.notify(ctx, err, true)
			for _, id := range ids {
				s.runs = nil
				ended := s.run(ctx, run.Request{Resume: true, ResumeRun: id}, nil, reportFiles{})
				s.notify(ctx, ended, true)
				err = errors.Join(err, exitWith(s.explain(ctx, ended)))
			}
			return err
		},
	}
	cmd.Flags().DurationVar(&wait, "wait", time.Minute, "first give the network and the agent this long to come up")
	return cmd
}
