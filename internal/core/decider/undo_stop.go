package decider

import (
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// sweep looks at a chunk of the attempts that were open when the wind-down began, or when its grace ended.
func (u *undoing) sweep() {
	chunk := u.d.budget.chunk()
	open := u.d.Select(state.Select{Open: true, After: u.Cursor, Limit: chunk})
	for _, t := range open {
		// Writing it restores the work row of one that stays, and meets any claim that came before the wind-down.
		u.stop(u.d.attempts.edit(t), u.d.node(t))
		u.Cursor = t.N
	}
	u.Swept = len(open) < chunk
	u.d.budget.steps += len(open)
}

// stop cancels an open attempt of the flow, unless the wind-down waits for it.
func (u *undoing) stop(t *state.Task, node *plan.Node) {
	switch {
	case waitsForChild(t, node):
		u.cancelChild(t)
	case !u.mayReport(t, node):
		u.d.markCancelled(t, u.d.Now)
	}
}

// waitsForChild reports whether a SUB_WORKFLOW attempt has a child that is, or is about to be, under way.
func waitsForChild(t *state.Task, node *plan.Node) bool {
	return node.Kind == model.TypeSubWorkflow && t.Child.ID != "" && !t.Deferred
}

// mayReport reports whether an attempt is in a worker's hands or in mid-call, and its answer is worth waiting for.
func (u *undoing) mayReport(t *state.Task, node *plan.Node) bool {
	starting := node.Kind == model.TypeStartWorkflow && t.Child.ID != ""
	return (isHeld(t, node) || starting) && u.GraceUntil != 0 && (u.AllHeld || u.compensationOf(t) != nil)
}

func isHeld(t *state.Task, node *plan.Node) bool {
	return t.Status == model.TaskInProgress && !t.Called && queueOf(t, node) != ""
}

// withholds reports whether an open attempt gets no work row, because the wind-down is about to cancel it.
func (u *undoing) withholds(t *state.Task) bool {
	return u.Phase == state.Stopping && t.Status == model.TaskScheduled && t.Child.ID == ""
}

// letGo is told of an open attempt that has left its worker's hands, which a wind-down then waits for no longer.
func (u *undoing) letGo(t *state.Task) {
	if u.Phase == state.Stopping && t.Open() {
		u.d.agenda.add(t)
	}
}

// due is the run's own deadline during a round, or 0.
func (u *undoing) due() int64 { return earliest(u.GraceUntil, u.AskAt) }

// checkDue is called at that deadline.
func (u *undoing) checkDue() {
	if u.AskAt != 0 && u.d.Now >= u.AskAt {
		u.askAfterChildren()
	}
	if u.GraceUntil != 0 && u.d.Now >= u.GraceUntil {
		u.GraceUntil, u.Cursor, u.Swept = 0, 0, false
	}
}
