package decider

import (
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// Remove deletes a run, terminating it if it is open. With Archive it must have ended, and its header stays for search.
type Remove struct{ Archive bool }

func (r Remove) apply(d *Decision) error {
	if d.ended() && d.undoing.Active() {
		return d.refuseIfUndoing("remove")
	}
	if !d.ended() {
		if r.Archive {
			return fault.Invalid("cannot archive workflow %s: it is %s", d.run.ID, d.run.Status)
		}
		d.end(ending{status: model.WorkflowTerminated, reason: "The workflow was removed", quiet: true})
	}
	d.early.dropAll()
	d.run.Removal, d.run.Draining, d.run.RemaskFrom, d.change.DropLogs = state.Deleted, true, 0, true
	if r.Archive {
		d.run.Removal = state.Archived
	}
	return nil
}

// Expire deletes an ended run, unless anything has happened to it since its header was Seen.
type Expire struct{ Seen *state.Run }

func (e Expire) apply(d *Decision) error {
	// Earlier commands of this decision have not raised the revision yet.
	if !d.ended() || d.run.Revision != e.Seen.Revision || d.run.Generation != e.Seen.Generation || d.run.Status != e.Seen.Status {
		return fault.Conflict("workflow %s has changed", d.run.ID)
	}
	return Remove{}.apply(d)
}

func (d *Decision) deleteChunk() {
	chunk := d.Select(state.Select{Limit: d.Steps})
	d.run.Draining = len(chunk) == d.Steps
	if d.change.Erase = !d.run.Draining && d.run.Removal == state.Deleted; d.change.Erase {
		return
	}
	for _, t := range chunk {
		d.attempts.delete(t)
	}
	d.budget.steps += len(chunk)
	if !d.run.Draining {
		d.reduceToSummary()
	}
}

// reduceToSummary leaves of an archived run what search shows.
func (d *Decision) reduceToSummary() {
	for page := (state.RunItemSelect{Kind: state.SignalItems, Limit: d.Steps}); d.inbox.hasStored(); {
		signals := d.items.find(page)
		for _, signal := range signals {
			page.AfterID = signal.ID
			if blob := SignalBlob(signal); blob != 0 {
				d.payloads.dropBlob(blob)
			}
		}
		if len(signals) < page.Limit {
			break
		}
	}
	d.inbox.arrivals, d.change.Purge = nil, true
	d.run.Variables, d.run.Callbacks, d.run.Inbox = state.Payload{}, nil, state.Inbox{}
}
