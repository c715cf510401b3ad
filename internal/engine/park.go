package engine

import (
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// park takes a claimed task that cannot be handed out off its queue, where it would stand before all others.
// Its deadline tries it again now and then. It reports false for a task that has moved on since the claim, or in an outage.
func (e *Engine) park(t *state.Task, cause error) bool {
	if errors.Is(cause, fault.ErrUnavailable) {
		return false
	}
	parked, err := e.Store.Park(e.life, t, e.now())
	e.logFailureAt("parking a task", t.Address(), err)
	if parked {
		e.forget(t.Run)
		e.Logger.Error("a task cannot be handed out, and is parked", append(t.LogAttrs(), "error", cause)...)
	}
	return parked
}

// withoutDamaged parks the claimed records that could not be read, and returns the rest.
func (e *Engine) withoutDamaged(claimed []*state.Task) []*state.Task {
	return slices.DeleteFunc(slices.Clone(claimed), func(t *state.Task) bool {
		if t.Damaged() {
			e.park(t, errors.New(t.Reason))
		}
		return t.Damaged()
	})
}
