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
	var spend Answer
	spend.Model = reply.Get("model").Str
	spend.Usage = spend.usage(reply.Get("usage"))
	if cost := reply.Get("cost"); cost.Type == gjson.Number && cost.Num >= 0 && !math.IsInf(cost.Num, 0) {
		spend.Cost = &cost.Num
	} else if present(cost) {
		spend.UnreadSpend = `"cost": ` + oneLine(cost.Raw)
	}
	return spend.Reply
}
