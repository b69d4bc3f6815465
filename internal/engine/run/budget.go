package run

import (
	"context"
	"fmt"

	"ocena"
	"ocena/internal/parts/llm"
)

// spent is what the run has cost, given its results.
func (x *execution) spent(results []ocena.Result) float64 {
	usd := x.record.Calibration.Cost.USD + x.record.UnsavedUSD
	for i := range results {
		usd += results[i].JudgeCost.USD
		if !x.request.recorded() {
			usd += results[i].AgentCost.USD
		}
	}
	return usd
}

// openBudget keeps the budget as a total for the run. One that is given on a
// resume comes on top of what has been spent.
func (x *execution) openBudget(context.Context) error {
	if x.newBudget {
		x.record.Options.Budget = new(*x.request.Budget + x.spent(x.saved))
	}
	return x.requireAgentPrice()
}

// budgetLeft is in US dollars, or nil if there is no limit. It is negative after an overshoot.
func (x *execution) budgetLeft() *float64 {
	if x.request.Budget == nil || x.newBudget {
		return x.request.Budget
	}
	return new(*x.request.Budget - x.spent(x.saved))
}

// requireAgentPrice refuses a budget before any call, where ocena itself calls the agent's model.
func (x *execution) requireAgentPrice() error {
	chat := x.agent.Chat()
	if chat == nil || x.request.Budget == nil && x.env.Budget == nil {
		return nil
	}
	if err := llm.Prices(x.settings.Prices).Require(chat.Model); err != nil {
		return fmt.Errorf("agent %s: %w", x.agent.Name, err)
	}
	return nil
}

// recordUnsaved keeps what the budget was charged beyond the stored trials, as
// for a conversation that it cut off. Each resume would spend that again.
func (x *execution) recordUnsaved(ctx context.Context) error {
	total := x.record.Options.Budget
	if total == nil || x.env.Budget != nil {
		return nil
	}
	left, err := x.models.Budget.Left(ctx)
	if err != nil {
		return err
	}
	results, err := x.storage.results(ctx)
	if err != nil {
		return err
	}
	const rounding = 1e-9
	if unsaved := *total - left - x.spent(results); unsaved > rounding {
		x.record.UnsavedUSD += unsaved
	}
	return nil
}
