package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// OverBudget returns the nearest of a run and its ancestors that has used up its maxTokens, and says so. It returns 0 if none has.
//
// An ancestor counts what its children have reported. What this run's own line has yet to report is added here,
// so that a call never overtakes the tokens of the call before it.
func (r *Runs) OverBudget(ctx context.Context, key state.Key) (owner state.Key, reason string, _ error) {
	run, err := r.store.Run(ctx, key)
	if err != nil {
		return 0, "", err
	}
	ancestors, err := r.payers(ctx, run)
	hasBudget := func(r *state.Run) bool { return r.Tokens.Budget > 0 }
	for unreported := int64(0); err == nil; run, ancestors = ancestors[0], ancestors[1:] {
		total := run.Tokens.All().TotalTokens + unreported
		if used := total - run.Tokens.Restarted; hasBudget(run) && used >= run.Tokens.Budget {
			return run.Key, fmt.Sprintf("Workflow %s has used %d tokens, and its budget is %d (maxTokens)", run.Name, used, run.Tokens.Budget), nil
		}
		if !slices.ContainsFunc(ancestors, hasBudget) {
			break
		}
		var reported int64
		ancestors[0], reported, err = r.reportedTo(ctx, ancestors[0], run)
		unreported = max(total-reported, 0)
	}
	return 0, "", err
}

// payers lists a run's ancestors, and goes on from an agent to the run that has called it.
func (r *Runs) payers(ctx context.Context, run *state.Run) (chain []*state.Run, _ error) {
	for first := run.Key; ; {
		key := payingAttempt(run).Run
		// Runs can answer each other in a circle.
		if key == 0 || key == first || slices.ContainsFunc(chain, func(other *state.Run) bool { return other.Key == key }) {
			return chain, nil
		}
		var err error
		if run, err = r.store.Run(ctx, key); errors.Is(err, fault.ErrNotFound) || err == nil && run.Removal != state.Present {
			return chain, nil
		} else if err != nil {
			return nil, err
		}
		chain = append(chain, run)
	}
}

func payingAttempt(run *state.Run) state.TaskAddress { return cmp.Or(run.ParentTask, run.Tokens.Payer) }

// reportedTo returns a parent, and how many of a child's tokens that header counts.
func (r *Runs) reportedTo(ctx context.Context, parent, child *state.Run) (_ *state.Run, reported int64, _ error) {
	const tries = 4
	for range tries { // the report may land between any two reads. After the last try, it only counts too little
		found, err := r.store.Tasks(ctx, parent.Key, state.Select{Numbers: []int{payingAttempt(child).N}})
		before := child.Tokens.Before.TotalTokens
		if err != nil || len(found) == 0 || cmp.Or(found[0].Child.ID, found[0].AgentRun) != child.ID {
			return parent, before, err
		}
		reported = before + found[0].Child.Tokens.TotalTokens
		again, err := r.store.Run(ctx, parent.Key)
		if err != nil || again.Tokens == parent.Tokens {
			return parent, reported, err
		}
		parent = again
	}
	return parent, child.Tokens.All().TotalTokens, nil
}
