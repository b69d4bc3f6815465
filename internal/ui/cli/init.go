package cli

import (
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"ocena/internal/base/plain"
	"ocena/internal/engine/project"
	"ocena/internal/tools/starter"
	"ocena/internal/ui/report"
)

func init() { register("", initCommand) }

func initCommand(s *shell) *cobra.Command {
	var opts starter.Options
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Start a project in this folder, overwriting nothing",
		Example: `  ocena init --url http://localhost:8000/chat
  ocena init --python agent.py:answer --observe`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			started, err := starter.Init(cmd.Context(), s.project.Env, opts)
			if err != nil {
				return err
			}
			if s.json {
				return s.out.JSON(started)
			}
			s.nextSteps(started, opts)
			return nil
		},
	}
	for _, adapter := range [][2]string{
		{"url", "the agent answers POSTs to this `URL`"},
		{"python", "the agent is a Python function, as `FILE:FUNCTION`"},
		{"node", "the agent is a JavaScript function, as `FILE:FUNCTION`"},
		{"command", "the agent is a `COMMAND` that reads a request on stdin"},
	} {
		cmd.Flags().Var(parsed{"", func(text string) error {
			opts.Adapter = adapter[0]
			return word(&opts.Target).Set(text)
		}}, adapter[0], adapter[1])
	}
	cmd.Flags().BoolVar(&opts.Observe, "observe", false, "record the agent's model calls, to grade and replay them")
	cmd.MarkFlagsMutuallyExclusive("url", "python", "node", "command")
	return s.jsonFlag(cmd)
}

func (s *shell) nextSteps(started *starter.Result, opts starter.Options) {
	for _, path := range started.Created {
		s.out.Printf("created %s\n", path)
	}
	for _, path := range started.Kept {
		s.out.Printf("kept    %s\n", path)
	}
	if len(started.Watched) > 0 {
		s.out.Printf("The settings watch %s as the prompt.\n", plain.List(started.Watched))
	}
	s.out.Printf("\n%s\n", report.Bold.Of("Next:"))
	newSettings := slices.Contains(started.Created, filepath.Join(project.Folder, "ocena.yaml"))
	var steps [][]any
	switch {
	case opts.Adapter != "" && !newSettings:
		s.out.Printf("  Your settings were kept, so add this to an agent in them: %s: %s\n", opts.Adapter, opts.Target)
		if opts.Observe {
			s.out.Printf("  And with it: observe: true\n")
		}
	case opts.Observable() && !opts.Observe:
		s.out.Printf("  If the agent calls a model, uncomment `observe: true` in the settings to have its tool calls and cost read for you.\n")
	case opts.Adapter == "" && newSettings && s.env.Getenv("AGENT_URL") == "":
		steps = append(steps, []any{"", "export AGENT_URL=http://localhost:8000/chat", `# takes {"input": "..."}, answers {"output": "..."}`})
	}
	s.out.Table(append(steps,
		[]any{"", "ocena run", "# runs the cases in evals/"},
		[]any{"", `ocena add my-case --input "a user's message"`, "# adds one"},
		[]any{"", "ocena import langfuse --since 7d", "# drafts more from real traffic; or import otlp FILE"},
		[]any{"", "ocena install hook", "# runs those tagged smoke before a push"}))
}
