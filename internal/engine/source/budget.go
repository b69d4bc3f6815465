package source

import (
	"context"
	"fmt"

	"ocena"
)

// reserve waits until the budget, if there is one, allows a call to the agent.
func (l *Live) reserve(ctx context.Context) (settle func(cost *float64, answered bool), err error) {
	if l.Budget == nil {
		return func(*float64, bool) {}, nil
	}
	settle, err = l.Budget.Reserve(ctx)
	if fault := l.unpriced.Load(); fault != nil && err == nil { // it came while this call was waiting
		settle(nil, false)
		return nil, new(*fault)
	}
	return settle, err
}

// refuseUnpriced stops a run whose agent uses tokens that its budget cannot count.
func (l *Live) refuseUnpriced(reply *ocena.Reply) *ocena.Fault {
	if l.Budget == nil || reply.Cost != nil || reply.Usage == nil || reply.Usage.Total() == 0 {
		return nil
	}
	problem := fmt.Sprintf("the agent's model %s; add it under `prices` in the settings", reply.Model)
	if reply.Model == "" {
		problem = "the agent's tokens; name its `model`, and add that under `prices` in the settings"
	}
	fault := ocena.Fault{
		Cause:   "agent:unpriced",
		Message: "a budget cannot be kept without a price for " + problem + ", or have the agent report `cost`",
		Fatal:   true,
	}
	l.unpriced.Store(new(fault))
	return &fault
}
