package chat

import (
	"math"

	"github.com/tidwall/gjson"

	"ocena"
)

// Spend reads the model, usage and cost of a reply or event that is otherwise
// of no use, such as an error. The rest of the Reply is zero.
func Spend(text string) ocena.Reply {
	if Valid(text) != nil {
		return ocena.Reply{}
	}
	reply := gjson.Parse(text)
	spend := ocena.Reply{Model: reply.Get("model").Str, Usage: usage(reply.Get("usage"))}
	if cost := reply.Get("cost"); cost.Type == gjson.Number && cost.Num >= 0 && !math.IsInf(cost.Num, 0) {
		spend.Cost = &cost.Num
	}
	return spend
}
