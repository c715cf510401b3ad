package engine

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// RefuseResult implements service.Tasks.
func (e *Engine) RefuseResult(_ context.Context, taskID, reason string) error {
	address, ok := state.AddressIn(taskID)
	if !ok {
		return noSuchTask(taskID)
	}
	return e.submit(address.Run, &job{command: &decider.RefuseResult{N: address.N, Reason: reason}, record: address.N, afresh: true})
}

// RefuseResultByRef implements service.Tasks.
func (e *Engine) RefuseResultByRef(ctx context.Context, id, ref, reason string) error {
	key, err := e.keyOf(ctx, id)
	if err != nil {
		return err
	}
	return e.submitAs(key, &job{command: &decider.RefuseResult{Ref: ref, Reason: reason}, id: id, afresh: true})
}
