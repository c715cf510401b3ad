package engine

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/decider"
)

// TerminateOpen is Terminate, but a conflict for a run that has ended.
func (e *Engine) TerminateOpen(ctx context.Context, id, reason string, triggerFailureWorkflow bool) error {
	return e.command(ctx, id, decider.IfOpen{Command: decider.Terminate{Reason: reason, FailureWorkflow: triggerFailureWorkflow}})
}
