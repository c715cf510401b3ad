package decider

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// A failure boundary cancels its attempts at once, also those that workers hold, and so does an ending without a wind-down.
// Such a task must not be undone while it is still being done. So a later round waits for its answer,
// and one that a boundary has cancelled is opened again if the same decision begins a wind-down.

// haltedList has the HaltedItems that have no answer, the one that may answer latest first.
const haltedList = "halted"

// mayYetAct reports whether an attempt is held, and has a compensate that must not overtake it.
func (u *undoing) mayYetAct(t *state.Task) bool {
	if !u.Possible || t.Status != model.TaskInProgress || u.d.run.Removal != state.Present {
		return false
	}
	node := u.d.node(t) // nil in an ended run whose plan is lost
	return node != nil && isHeld(t, node) && u.compensationOf(t) != nil
}

// halting is told of an open attempt that a failure boundary or its run's end is about to cancel.
func (u *undoing) halting(t *state.Task) {
	if u.standsForChild(t) { // its child's workers may hold tasks
		u.noteHalted(t, u.d.Now+defaultGraceMillis)
	}
	if !u.mayYetAct(t) {
		return
	}
	node := u.d.node(t)
	u.halted = append(u.halted, *t)
	until := cmp.Or(after(u.d.Now, node.Def.ResponseTimeoutSeconds), math.MaxInt64)
	if isCalled(t, node) { // its node breaks the call off
		until = u.d.Now + CallLeaseMillis
	}
	u.noteHalted(t, until)
}

// standsForChild reports whether an open attempt's compensate is what will undo its child's tasks.
func (u *undoing) standsForChild(t *state.Task) bool {
	hasChild := t.Type == model.TypeSubWorkflow && t.Child.ID != ""
	return u.Possible && u.d.run.Removal == state.Present && hasChild && !t.Child.Undo.Undoable && u.compensationOf(t) != nil
}

func (u *undoing) noteHalted(t *state.Task, until int64) {
	u.d.items.put(state.RunItem{Kind: state.HaltedItems, ID: haltedID(t), List: haltedList, Order: math.MaxInt64 - until, Seq: int64(t.N)})
	u.Halted = true
}

// reprieve gives the workers back what a failure has cancelled on its way out through a FOR_EACH or a skill.
// Only now is it known to end the run, and those tasks must not be undone while they are still being done.
func (u *undoing) reprieve() {
	d, spared := u.d, map[int]bool{}
	for _, was := range u.halted {
		t := d.attempts.find(was.N)
		if t == nil || t.Status != model.TaskCanceled || t.Halt == state.NotHalted || t.Retried || t.Resets != was.Resets || d.boundaries.absorbed(t) {
			continue
		}
		if item := u.haltedItem(t); item == nil || item.List == "" { // its worker has answered since, and will not again
			continue
		}
		*d.attempts.edit(t), spared[t.N] = was, true
		d.countUnsettled(t)
		d.items.drop(state.HaltedItems, haltedID(t))
	}
	if len(spared) == 0 {
		return
	}
	d.transitions = slices.DeleteFunc(slices.Clone(d.transitions), func(h Transition) bool {
		return h.Kind == TaskChanged && spared[h.Task.N] && h.Task.Status == model.TaskCanceled
	})
	for i := range d.transitions {
		d.transitions[i].Index = i
	}
}

// haltedItem returns the item of an attempt that is still as it was cancelled, or nil.
func (u *undoing) haltedItem(t *state.Task) *state.RunItem {
	if !u.Halted || t == nil || t.Status != model.TaskCanceled {
		return nil
	}
	if found := u.d.items.find(state.RunItemSelect{Kind: state.HaltedItems, IDs: []string{haltedID(t)}}); len(found) > 0 {
		return &found[0]
	}
	return nil
}

func haltedID(t *state.Task) string { return fmt.Sprint(t.N, " ", t.Resets) }

// answeredLate is told of an answer for an attempt that has ended. That stays as it is, but its undoing may need the output.
func (u *undoing) answeredLate(t *state.Task, completed bool, output []byte) {
	if u.d.run.Over() && u.mayYetAct(t) { // the cancellation has not caught up with it
		u.d.cancel([]*state.Task{t})
		t = u.d.attempts.get(t.N)
	}
	switch item := u.haltedItem(t); {
	case item == nil || item.List == "":
	case completed && len(output) > 0 && t.UndoneBy == 0:
		u.d.items.put(state.RunItem{Kind: item.Kind, ID: item.ID, Body: output})
	default:
		u.d.items.drop(item.Kind, item.ID)
	}
}

// withLateOutput returns an attempt, which may be nil, as an undoing sees it.
func (u *undoing) withLateOutput(t *state.Task) *state.Task {
	if item := u.haltedItem(t); item != nil && item.List == "" {
		t = new(*t)
		t.Output = state.Payload{Data: item.Body}
	}
	return t
}

// awaitsHalted reports whether a halted attempt may still answer within the grace, and ends that with the last one's time.
func (u *undoing) awaitsHalted() bool {
	for u.Halted && u.GraceUntil != 0 {
		first := u.d.items.find(state.RunItemSelect{Kind: state.HaltedItems, List: haltedList, Limit: 1})
		if len(first) == 0 || math.MaxInt64-first[0].Order <= u.d.Now {
			return false
		}
		if t := u.d.attempts.find(int(first[0].Seq)); t != nil && t.Status == model.TaskCanceled && haltedID(t) == first[0].ID && t.UndoneBy == 0 {
			u.GraceUntil = min(u.GraceUntil, math.MaxInt64-first[0].Order)
			return true
		}
		u.d.items.drop(state.HaltedItems, first[0].ID) // a reopening or an earlier round has dealt with it
	}
	return false
}
