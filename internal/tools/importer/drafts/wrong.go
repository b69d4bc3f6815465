package drafts

import (
	"fmt"
	"reflect"

	"ocena"
	"ocena/internal/base/plain"
	"ocena/internal/base/strict"
)

func anyReply() (checks ocena.Checks) {
	needReply(&checks)
	return checks
}

// noteWrongReply marks a turn that went wrong, from 1, unless its checks can show
// that. Where the trace has no reply, the need for one does.
func noteWrongReply(c *ocena.Case, turn int, reply string) {
	if !plain.Blank(reply) && takesAnyReply(c, turn) {
		c.Source.WrongTurn = turn
	}
}

// takesAnyReply reports whether neither a turn nor its case asks for more than a reply.
func takesAnyReply(c *ocena.Case, turn int) bool {
	bare := func(checks ocena.Checks) bool {
		if reflect.DeepEqual(checks.MustMatch, anyReply().MustMatch) {
			checks.MustMatch = nil
		}
		only := ocena.Case{Checks: checks}
		return !only.HasFreeCheck() && only.Criteria() == nil
	}
	return bare(c.Checks) && (turn > len(c.Turns) || bare(c.Turns[turn-1].Checks))
}

// RequireChecked refuses a draft of a reply that went wrong, until a person has said what is right.
func RequireChecked(c *ocena.Case) error {
	if c.Source == nil || c.Source.WrongTurn < 1 || !takesAnyReply(c, c.Source.WrongTurn) {
		return nil
	}
	where := "it"
	if len(c.Turns) > 1 {
		where = fmt.Sprintf("turn %d", c.Source.WrongTurn)
	}
	return fmt.Errorf("draft %s went wrong in its trace, and any reply would pass it; "+
		"give %s a check or a rubric for what should have happened", strict.Quote(c.ID), where)
}
