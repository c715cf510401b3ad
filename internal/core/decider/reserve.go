package decider

import (
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// reservationMillis outlasts a call, and frees the run if that call's node dies.
const reservationMillis = 30_000

// Reserve keeps a run from being retried, restarted or rerun until Unreserve, so that a child of its can be reopened meanwhile.
type Reserve struct{ Child *state.Run }

func (r Reserve) apply(d *Decision) error {
	if Replaced(r.Child.ID, &d.run, d.attempts.find(r.Child.ParentTask.N)) {
		return fault.Conflict("workflow %s has replaced its sub-workflow %s, so the work would be done twice", d.run.ID, r.Child.ID)
	}
	if d.undoing.hasBegun() {
		return fault.Conflict("workflow %s is or has been undone, so its sub-workflow %s cannot go on alone: retry that workflow", d.run.ID, r.Child.ID)
	}
	if d.run.ReservedUntil <= d.Now {
		d.run.Reservations = 0
	}
	d.run.Reservations++
	d.run.ReservedUntil = d.Now + reservationMillis
	return nil
}

// Unreserve ends one reservation.
type Unreserve struct{}

func (Unreserve) apply(d *Decision) error {
	d.run.Reservations = max(d.run.Reservations-1, 0)
	if d.run.Reservations == 0 {
		d.run.ReservedUntil = 0
	}
	return nil
}

func (r *reopening) refuseIfReserved() error {
	if r.d.Now < r.d.run.ReservedUntil {
		return fault.Conflict("cannot reopen workflow %s: one of its sub-workflows is being reopened, so the work would be done twice", r.d.run.ID)
	}
	return nil
}
