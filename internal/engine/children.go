package engine

import (
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// A step that asks for a few children also decides their first steps and takes their reports, and all commit together.
// That is only a short cut past the outbox. A child that does not suit it keeps its message, and if anything
// goes wrong the step is decided again alone.

// A step starts no further child once those that it has started come to this much.
const maxJoinedChildren, maxJoinedRows, maxJoinedBytes = 16, 256, 1 << 20

// errNotAlone keeps a script from running for a child that may never be stored, or from holding up its parent.
var errNotAlone = errors.New("the step must be decided alone")

// joinedChild is a child's first step, which commits with its parent's.
type joinedChild struct {
	w      *world
	change *state.Change
}

// startChildren reports false if it has spoilt the decision.
func (w *world) startChildren(decision *decider.Decision) bool {
	rows, bytes := 0, 0
	for w.stall.round == 0 {
		launches := decision.Launches()
		if len(launches) == 0 || len(w.children)+len(launches) > maxJoinedChildren {
			break
		}
		// Those that were asked for together start here all or none, and before any is heard, as the end of one may end the run.
		var children []joinedChild
		var reports []*decider.ApplyFirstReport
		for _, launch := range launches {
			if rows >= maxJoinedRows || bytes >= maxJoinedBytes {
				return true
			}
			child, report := w.decideChild(launch)
			if report == nil {
				return true
			}
			moreRows, moreBytes := Weigh(child.change)
			rows, bytes = rows+moreRows, bytes+moreBytes
			children = append(children, child)
			reports = append(reports, &decider.ApplyFirstReport{Report: report, Time: child.change.After.Clock})
		}
		w.children = append(w.children, children...)
		for _, report := range reports {
			if decision.Apply(report) != nil {
				return false
			}
		}
	}
	return true
}

// decideChild returns no report for a child that is left to the outbox, which also deals with whatever is wrong with it.
func (w *world) decideChild(launch *state.Launch) (child joinedChild, report *state.Report) {
	request, err := w.e.outbox.requestOf(launch)
	if err != nil || w.openView() != nil {
		return child, nil
	}
	c := &creation{request: request, launch: launch, refreshed: w.refreshed, joined: true}
	known, err := w.e.Plans.of(w.ctx, w.view, request)
	if err != nil || request.IdempotencyKey != "" || known.Def.RateLimitConfig != nil {
		return child, nil
	}
	if child.w, child.change, err = w.e.decideCreation(w.ctx, c, w.view, known, new(memo)); err != nil {
		return child, nil
	}
	child.change.Joined = true
	child.change.Sent = slices.DeleteFunc(child.change.Sent, func(sent state.Envelope) bool {
		if sent.Message.Report != nil {
			report = sent.Message.Report
		}
		return sent.Message.Report != nil
	})
	return child, report
}

// commitWithChildren stores a Change and those of the children that it has started, or none of them.
func (w *world) commitWithChildren(change *state.Change) error {
	p := &pendingChange{change: change, cached: w.cached, frees: w.freesSlot(change)}
	if len(w.children) == 0 {
		return w.e.committer.commit(p)
	}
	written := slices.Clone(change.Entries)
	for _, child := range w.children {
		if writeSameEntry(written, child.change.Entries) {
			return store.ErrStale
		}
		written = append(written, child.change.Entries...)
		child.w.addReliedOn(child.change)
		p.joined = append(p.joined, child.change)
	}
	err := w.e.committer.commit(p)
	if err == nil || errors.Is(err, fault.ErrUnavailable) || errors.Is(err, store.ErrStaleMetadata) {
		return err
	}
	return store.ErrStale // the next try is alone, and so shows whose fault it was
}
