package decider

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// remedy is what undoes an attempt: a task, or its child. The zero value is nothing.
type remedy struct {
	task  *plan.Node
	child bool
}

// remedyFor says what is left to do about an attempt. A child that did not complete undoes its own tasks, if it has any to undo.
func (u *undoing) remedyFor(t *state.Task) remedy {
	completed, child := t.Status == model.TaskCompleted, t.Child.Undo
	if t.Undoes != 0 || completed && t.Undone {
		return remedy{}
	}
	leftToChild := !completed && (child.Undoable || child.Compensation != "")
	if task := u.compensationOf(t); task != nil && !t.Undone && !leftToChild && t.MayHaveActed() {
		return remedy{task: task}
	}
	return remedy{child: child.Undoable}
}

// answersTo reports whether a name means the undoing of an attempt: by its compensate's ref or its own, with or without suffixes.
func (r remedy) answersTo(t *state.Task, name string) bool {
	return name == t.PlanRef() || name == t.Name() || r.task != nil && (name == r.task.Ref || name == r.task.Ref+t.Scope.Suffix())
}

func (r remedy) isAmong(t *state.Task, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return r.answersTo(t, name) })
}

// survey reports whether anything is left to undo, and returns the names that mean none of it.
func (u *undoing) survey(names []string) (found bool, unknown []string) {
	if unknown = slices.Clone(names); !u.Possible {
		return false, unknown
	}
	for t := range u.d.attempts.paged(state.Select{}) {
		if r := u.remedyFor(t); r != (remedy{}) {
			found = true
			if unknown = slices.DeleteFunc(unknown, func(name string) bool { return r.answersTo(t, name) }); len(unknown) == 0 {
				break
			}
		}
	}
	return found, unknown
}

// approvalSkippedBy returns an approval in one of the undoings that some names mean, or "".
func (u *undoing) approvalSkippedBy(names []string) string {
	search := u.d.searchSkipped()
	for t := range u.d.attempts.paged(state.Select{}) {
		var approval string
		switch r := u.remedyFor(t); {
		case !r.isAmong(t, names):
		case r.task != nil:
			approval = search.among([]*plan.Node{r.task})
		case r.child:
			approval = search.inUndoingOf(u.d.childStartedBy(t))
		}
		if approval != "" {
			return approval
		}
	}
	return ""
}

// list goes through a chunk of the run's attempts. After the last it begins to undo.
func (u *undoing) list() {
	if u.Cursor == 0 {
		u.Clean = true
	}
	chunk := u.d.budget.chunk()
	attempts := u.d.Select(state.Select{After: u.Cursor, Limit: chunk})
	for _, t := range attempts {
		u.Cursor = t.N
		switch r := u.remedyFor(t); {
		case r == remedy{} || u.d.dropped(t):
		case r.task != nil: // a later attempt with the same effect takes this one's place
			u.enlist(t, effectOf(t))
		case t.Child.Undo.Terminated && !u.ByHand:
			u.Clean = false
		default:
			u.enlist(t, strconv.Itoa(t.N))
		}
	}
	u.d.budget.steps += len(attempts)
	if len(attempts) < chunk {
		u.Phase, u.Cursor = state.Undoing, 0
		u.undoNext(state.Pass{})
	}
}

// effectOf names what an attempt does outside. A task's retries and its skill's later versions share that, but a rerun does not.
func effectOf(t *state.Task) string {
	return state.EntryID(t.PlanRef(), t.Pass, render.IdempotencyKey(t))
}

// enlist puts an attempt in the list of its batch or of the run, and each FOR_EACH around it in the list outside that.
func (u *undoing) enlist(t *state.Task, id string) {
	for {
		batch := batchOf(t)
		u.d.items.put(state.RunItem{
			Kind: state.UndoItems, ID: id, List: u.listOf(batch), Body: strconv.AppendInt(nil, int64(t.N), 10),
			Order: math.MaxInt64 - t.EndTime, Seq: math.MaxInt32 - int64(t.N),
		})
		if batch.Loop == 0 {
			return
		}
		t, id = u.d.attempts.get(batch.Loop), strconv.Itoa(batch.Loop)
	}
}

// batchOf returns the innermost batch around an attempt, or the zero Pass, which stands for the run.
func batchOf(t *state.Task) state.Pass { return t.Scope.Batches().Innermost() }

// listOf names a list. Each round has its own, so that what an interrupted one has left does no harm.
func (u *undoing) listOf(batch state.Pass) string {
	return fmt.Sprint(u.Round, " ", batch.Loop, " ", batch.Number)
}

// take removes the first attempt from a list, and returns it or nil.
func (u *undoing) take(batch state.Pass) *state.Task {
	first := u.d.items.find(state.RunItemSelect{Kind: state.UndoItems, List: u.listOf(batch), Limit: 1})
	if len(first) == 0 {
		return nil
	}
	u.d.items.drop(state.UndoItems, first[0].ID)
	return u.d.attempts.edit(u.d.attempts.get(must(strconv.Atoi(string(first[0].Body)))))
}
