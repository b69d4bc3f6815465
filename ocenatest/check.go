package ocenatest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"ocena"
	"ocena/internal/check"
)

// Check grades a whole transcript, and must not change it. Nil is a pass, and an
// error is a failure with that reason. An *ocena.Fault, a panic or the end of ctx
// means "not measured". It is called from many goroutines, before any judge.
type Check func(ctx context.Context, c *ocena.Case, t *ocena.Transcript) error

func checkFuncs(checks map[string]Check) []check.Func {
	var funcs []check.Func
	for _, name := range slices.Sorted(maps.Keys(checks)) {
		funcs = append(funcs, func(ctx context.Context, c *ocena.Case, t *ocena.Transcript) []ocena.Verdict {
			verdict := ocena.Verdict{Criterion: "go:" + name, Outcome: ocena.Pass}
			if err := checks[name].call(ctx, c, t); err != nil {
				verdict.Outcome, verdict.Reason = ocena.Fail, name+": "+err.Error()
				if _, fault := errors.AsType[*ocena.Fault](err); fault || ctx.Err() != nil {
					verdict.Outcome = ocena.Error
				}
			}
			return []ocena.Verdict{verdict}
		})
	}
	return funcs
}

func (f Check) call(ctx context.Context, c *ocena.Case, t *ocena.Transcript) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = &ocena.Fault{Message: fmt.Sprintf("the check panicked: %v", p)}
		}
	}()
	return f(ctx, c, t)
}
