package cli

import (
	"github.com/spf13/cobra"

	"ocena/internal/tools/install"
)

func init() { register("install", installSkillCommand) }

func installSkillCommand(s *shell) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "skill",
		Short: "Write a SKILL.md that teaches coding assistants to test the agent",
		Long: `Write a SKILL.md that teaches coding assistants to test the agent, and never to weaken
a case or accept a worse baseline unasked. It goes into the repository's .agents/skills
and .claude/skills; commit both.`,
		Example: "  ocena install skill\n  ocena install skill --print",
		Args:    takes(0, 0),
	}
	i := s.installer(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		files, err := install.Skill(install.Locate(cmd.Context(), s.project))
		if err != nil {
			return err
		}
		if i.print {
			files = files[:1] // all have the same text
		}
		return orPrint(i.put(files...))
	}
	return cmd
}
