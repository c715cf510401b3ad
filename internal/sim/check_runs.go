package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

func countersAgree(_ *world, r *run) error {
	if r.Removal != state.Present {
		return nil
	}
	unsettled, inLoop, ended := 0, map[int]int{}, map[int]int{}
	for _, t := range r.tasks {
		if !t.Settled {
			unsettled++
			for _, pass := range t.Scope {
				inLoop[pass.Loop]++
			}
		} else if t.Forked() && t.Final() && (t.Type != model.TypeTerminate || !t.Branched || t.Retired) {
			ended[t.Fork]++
		}
		switch {
		case t.N > r.LastTask || t.Seq > r.LastSeq:
			return fmt.Errorf("%s is past the run's last numbers", describeTask(t))
		case t.Open() && t.Settled:
			return fmt.Errorf("%s is open, yet settled", describeTask(t))
		case !t.Settled && r.dropped(t):
			return fmt.Errorf("%s is unsettled in a pass that was given up", describeTask(t))
		case !t.Open() && !t.Status.Successful() && !r.HasFailures:
			return fmt.Errorf("%s failed in a run that is not marked as having failures", describeTask(t))
		}
	}
	if unsettled != r.Unsettled {
		return fmt.Errorf("%d attempts are unsettled", unsettled)
	}
	for _, t := range r.tasks {
		if !r.dropped(t) && (t.Loop.Unsettled != inLoop[t.N] || t.Fan.Ended != ended[t.N] && t.Boundary == 0) {
			return fmt.Errorf("%s has %d unsettled attempts in its body and %d ended children", describeTask(t), inLoop[t.N], ended[t.N])
		}
	}
	return nil
}

// blobsResolve holds that each blob belongs to exactly one field.
func blobsResolve(w *world, r *run) error {
	named := w.sentSignals.inbox(r.Key).blobs()
	note := func(payloads [3]*state.Payload) {
		for _, payload := range payloads {
			if payload.Blob != 0 {
				named = append(named, payload.Blob)
			}
		}
	}
	note(r.Payloads())
	for _, t := range r.tasks {
		note(t.Payloads())
	}
	for _, early := range r.EarlyResults {
		named = append(named, early.Blob)
	}
	slices.Sort(named)
	if len(named) != len(r.blobs) || len(slices.Compact(slices.Clone(named))) != len(named) ||
		slices.ContainsFunc(named, func(id int64) bool { return r.blobs[id] == nil }) {
		return fmt.Errorf("the fields name the blobs %v, and %d are stored", named, len(r.blobs))
	}
	return nil
}

// hasWayForward holds that whatever a run waits for is a row, a message or someone outside, even if every node dies now.
func hasWayForward(w *world, r *run) error {
	if r.Busy() && r.work[0] == nil {
		return errors.New("the run has work left and no deadline")
	}
	// A wind-down takes all work out of the queues, and then gives the held attempts theirs back a chunk at a time.
	if r.Over() || r.Undo.Phase == state.Stopping && !r.Undo.Swept && r.HasPending {
		return nil
	}
	endsGrace := r.Undo.Halted && r.Undo.GraceUntil != 0 && r.work[0] != nil && r.work[0].Due <= r.Undo.GraceUntil
	moving := r.HasPending || r.Waiting || endsGrace
	for _, t := range r.tasks {
		node, work := w.oracle.node(t), r.work[t.N]
		queued := node.Kind == model.TypeSimple || node.Class == kind.Outgoing && !t.BetweenCalls()
		switch {
		case r.Undo.Active() && !t.Open() && (t.Undoes == 0 || t.UndoRound != r.Undo.Round):
			moving = moving || t.UndoRound == r.Undo.Round && t.Child.ID != ""
		case r.Undo.Phase == state.Stopping && t.Pending && r.HasPending:
		case t.Pending && !r.HasPending, !t.Pending && !t.Open() && !t.Settled:
			return fmt.Errorf("%s is not on the agenda", describeTask(t))
		case t.HasWork != (work != nil), !t.Open() && work != nil:
			return fmt.Errorf("%s disagrees with its work %+v", describeTask(t), work)
		case !t.Open(), t.Deferred:
		case t.Delayed && (work == nil || work.Due == 0 || work.Due > t.ReadyAt):
			return fmt.Errorf("%s has no deadline to end its delay", describeTask(t))
		case t.BetweenCalls() && (work.Queue != "" || t.Status != model.TaskInProgress):
			return fmt.Errorf("%s is in a queue between its calls: %+v", describeTask(t), work)
		case queued && (work == nil || work.Claimed != (t.Status == model.TaskInProgress) || work.Ready != (!work.Claimed && !t.Delayed)):
			return fmt.Errorf("%s is not in its queue as it should be: %+v", describeTask(t), work)
		case !queued && t.Status == model.TaskScheduled && !t.Delayed && !t.Pending && t.Child.ID == "":
			return fmt.Errorf("nothing will start %s", describeTask(t))
		case !node.Is(kind.Join | kind.Loop | kind.Boundary):
			moving = true
		}
	}
	if !moving && !w.oracle.waitsForNobody(r) {
		return errors.New("the run is open, and waits for nothing")
	}
	return nil
}

// waitsForNobody reports whether an EXCLUSIVE_JOIN lost all its candidates to a skip. It then waits for good, by contract.
func (l *oracle) waitsForNobody(r *run) bool {
	return slices.ContainsFunc(r.tasks, func(t *state.Task) bool {
		return t.Open() && t.Type == model.TypeExclusiveJoin && slices.Contains(r.Skipped, l.node(t).Before.Ref)
	})
}

func leavesNothingBehind(w *world, r *run) error {
	if !r.restless() {
		if at := slices.IndexFunc(r.tasks, (*state.Task).Open); at >= 0 {
			return fmt.Errorf("%s is still open", describeTask(r.tasks[at]))
		}
		if len(r.work) > 0 || r.HasSlot {
			return fmt.Errorf("the run keeps %d rows of work, or its slot", len(r.work))
		}
	}
	for _, owner := range w.worlds {
		for _, child := range owner.oracle.runs {
			if child.ParentID != "" && (child == r || child.ParentID == r.ID) && !owner.deleted {
				if err := owner.followsParent(child); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// followsParent holds that, once their messages have arrived, a child is open just as long as its parent's attempt.
// One that was reopened other than by its parent may run on alone, unless it has been replaced.
func (w *world) followsParent(child *run) error {
	l, caller := w.oracle, w.worldOf(cmp.Or(child.Caller.Namespace, w.namespace))
	if caller == nil {
		return nil
	}
	parent := caller.oracle.byKey[child.ParentAttempt().Run]
	t := parent.task(child.ParentAttempt().N)
	awaited := t != nil && t.Open() && t.Child.ID == child.ID
	if awaited == child.open() || !awaited && child.Undo.Active() || !caller.oracle.quiet(parent.Key) || !l.quiet(child.Key) {
		return nil
	}
	if !awaited && t != nil && (t.Retried || t.Child.ID != child.ID) && parent.Removal == state.Present {
		return fmt.Errorf("%s goes on beside the attempt that has replaced it", l.describeHeader(child.Run))
	}
	if awaited && !parent.Over() && !t.Deferred {
		return fmt.Errorf("%s waits for %s, which has ended", parent.label, l.describeHeader(child.Run))
	}
	if !awaited && child.Generation == child.StampGeneration {
		return fmt.Errorf("%s lives on, though its parent no longer waits", l.describeHeader(child.Run))
	}
	return nil
}
