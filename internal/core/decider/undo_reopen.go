package decider

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// refuseReopening refuses to retry, rerun or restart a run whose effects are neither whole nor undone.
func (u *undoing) refuseReopening(verb string) error {
	if err := u.d.refuseIfUndoing(verb); err != nil || u.Status != model.CompensationFailed {
		return err
	}
	return fault.Conflict("cannot %s workflow %s: its compensation is FAILED. Call compensate first, with skip for what was undone by hand", verb, u.d.run.ID)
}

// refuseToForget refuses to delete attempts whose effects stand, if the run left its work half done: nothing could undo them afterwards.
// The effects of a completed run are its result, and compensateOnFailure: false asks for failures that undo nothing.
func (u *undoing) refuseToForget(verb string, replaced func(*state.Task) bool) error {
	if !u.undoable() || u.d.run.Status == model.WorkflowCompleted || !u.d.plan().Def.CompensatesOnFailure() {
		return nil
	}
	for _, t := range u.d.reopening.all() {
		if u.remedyFor(t) != (remedy{}) && !u.d.dropped(t) && replaced(t) {
			return fault.Conflict("cannot %s workflow %s: task %s may have had its effect, which could never be undone afterwards. "+
				"Retry, or call compensate first, with skip for what is to stay", verb, u.d.run.ID, t.Name())
		}
	}
	return nil
}

// hasBegun reports whether the run's tasks are undone or being so, so that no child may reopen it.
func (u *undoing) hasBegun() bool { return u.Active() || u.Status != "" }

// forget makes history of the undoing attempts of a run that is reopened, and clears its compensation.
func (u *undoing) forget() {
	u.show("")
	*u.RunUndo = state.RunUndo{Possible: u.Possible, Round: u.Round, Rewound: u.Rewound, Halted: u.Halted}
	if u.Round > 0 {
		u.retire(slices.DeleteFunc(u.d.reopening.all(), func(t *state.Task) bool { return t.Undoes == 0 }))
	}
}

// retire keeps attempts as history, where nothing waits for them or looks them up.
func (u *undoing) retire(attempts []*state.Task) {
	attempts = slices.DeleteFunc(attempts, func(t *state.Task) bool { return t.Rewound })
	u.d.skills.retire(slices.Clone(attempts))
	for _, t := range attempts {
		t = u.d.attempts.edit(t)
		t.Rewound, t.Settled, t.Pending, t.Halt, t.Retried = true, true, false, state.NotHalted, t.Retried || !t.Status.Successful()
		t.KeySpent, u.Rewound = t.Undoes != 0, true
	}
}

// needsRedo reports whether an attempt is the last of a task that has been undone.
func needsRedo(t *state.Task) bool { return t.Undone && !t.Retried && !t.Retired }

// rewinding works out where the flow must go back to, for the undone tasks to run again.
//
// Comparing every attempt with every undone one would cost their product. So attempts are grouped in regions, and each
// is compared only within its own: an operator that holds an undone attempt stands for it in the region around.
type rewinding struct {
	*reopening
	byN map[int]*state.Task
	// origins has each region's earliest undone attempts, and the operators that hold some.
	origins map[region][]origin
	// holders are all those, each with an undone attempt that it is or holds.
	holders map[int]*state.Task
	// stale are the attempts that follow an undone one, each with that one.
	stale map[int]*state.Task
}

// region is a batch, a skill or a dynamic fork, by its operator's attempt. The zero value is the run.
type region struct{ operator, batch int }

type origin struct {
	*state.Task
	// joins wait for it, and so are reopened where otherwise they would follow it.
	joins []*plan.Node
}

func regionOf(t *state.Task) region {
	batch := batchOf(t)
	if inner := max(t.Fork, t.InSkill); inner > batch.Loop {
		return region{operator: inner}
	}
	return region{batch.Loop, batch.Number}
}

// rewinding returns nil if none of the attempts needs redoing, but for those that spared accepts.
func (u *undoing) rewinding(attempts []*state.Task, spared func(*state.Task) bool) *rewinding {
	undone := slices.DeleteFunc(slices.Clone(attempts), func(t *state.Task) bool { return !needsRedo(t) || spared != nil && spared(t) })
	if len(undone) == 0 {
		return nil
	}
	w := &rewinding{&u.d.reopening, make(map[int]*state.Task, len(attempts)), map[region][]origin{}, map[int]*state.Task{}, map[int]*state.Task{}}
	for _, t := range attempts {
		w.byN[t.N] = t
	}
	for _, t := range undone {
		for holder := t; holder != nil && w.holders[holder.N] == nil; holder = w.byN[regionOf(holder).operator] {
			w.holders[holder.N] = t
			leadsNowhere := holder.Forked() || holder.IsSkill() && holder.Skill.Anchor.Ref() == ""
			if !leadsNowhere && w.originBefore(holder) == nil {
				w.origins[regionOf(holder)] = append(w.origins[regionOf(holder)], origin{holder, w.joinsAround(holder)})
			}
		}
	}
	for _, t := range attempts { // an operator comes before what it holds
		switch outer := w.stale[regionOf(t).operator]; {
		case t.Retired || t.Undoes != 0 || t.Status == model.TaskSkipped && !t.IsSkill():
		case outer != nil:
			w.stale[t.N] = outer
		default:
			if first := w.originBefore(t); first != nil {
				w.stale[t.N] = w.holders[first.N]
			}
		}
	}
	return w
}

func (w *rewinding) joinsAround(t *state.Task) []*plan.Node {
	joins := w.enclosingJoins(t)
	if t.Fan.Width > 0 && !t.Forked() {
		joins = append(joins, w.d.flowNode(t).Sibling)
	}
	return joins
}

// originBefore returns an origin of its region that an attempt follows, or nil.
func (w *rewinding) originBefore(t *state.Task) *state.Task {
	for _, o := range w.origins[regionOf(t)] {
		if o.N != t.N && w.follows(t, o.Task) && !w.joins(t, o) {
			return o.Task
		}
	}
	return nil
}

// joins reports whether an attempt is a JOIN that waits for an origin.
func (w *rewinding) joins(t *state.Task, o origin) bool {
	return t.Type == model.TypeJoin && slices.Contains(o.joins, w.d.flowNode(t)) && within(o.Task, t.Scope)
}

// awaited returns an undone attempt that a JOIN waits for, or nil.
func (w *rewinding) awaited(t *state.Task) *state.Task {
	if t.Type != model.TypeJoin {
		return nil
	}
	for _, o := range w.origins[regionOf(t)] {
		if w.stale[o.N] == nil && w.joins(t, o) {
			return w.holders[o.N]
		}
	}
	return nil
}

// takeBack retires what follows the undone attempts, and reopens the operators around them. The caller tries those again.
func (w *rewinding) takeBack(attempts []*state.Task) {
	d := w.d
	var stale, earliest []*state.Task
	d.run.Forked = false
	for _, t := range attempts {
		if w.stale[t.N] != nil {
			stale = append(stale, t)
			continue
		}
		d.run.Forked = d.run.Forked || namesChildren(t)
		if w.holders[t.N] != nil {
			earliest = append(earliest, t)
		}
	}
	d.variables.undo(stale, d.plan().Def.Variables)
	d.undoing.retire(stale)
	d.skills.renew(w.all(), func(t *state.Task) bool { return w.holders[t.N] != nil && w.stale[t.N] == nil })

	reopened := map[int]bool{}
	reopen := func(n int) (t *state.Task, first bool) {
		if t, first = d.attempts.get(n), !reopened[n]; first && !t.Retired {
			t = w.revive(t)
		}
		reopened[n] = true
		return t, first && !t.Retired
	}
	for _, t := range earliest {
		for outer := t; outer.Boundary != 0; {
			outer, _ = reopen(outer.Boundary)
		}
		for _, pass := range t.Scope {
			if loop, first := reopen(pass.Loop); first && !pass.Batch {
				w.rewindLoop(loop, pass.Number)
			}
		}
	}
	for _, t := range attempts {
		if w.stale[t.N] == nil && !t.Retired && w.awaited(t) != nil && !d.attempts.latest(t).Retired {
			reopen(t.N)
		}
	}
	if len(d.run.Skipped) == 0 {
		return
	}
	d.skills.recount(w.all())
	for _, t := range earliest {
		if !t.Forked() {
			w.passSkippedJoins(w.joinsAround(t), t)
			d.unstage() // so that the flow passes no JOIN twice
		}
	}
}

// rewind takes the flow back to the undone tasks, for a retry. It returns the attempts as they are then.
func (u *undoing) rewind(attempts []*state.Task) []*state.Task {
	w := u.rewinding(attempts, nil)
	if w == nil {
		return attempts
	}
	w.takeBack(attempts)
	return w.all()
}

// refuseRerun refuses a rerun that would go on as if an undone task still had its effect.
func (u *undoing) refuseRerun(target *state.Task) error {
	switch {
	case target.Undoes != 0:
		return fault.Invalid("cannot rerun from task %s, which undoes another: call compensate", target.Name())
	case target.Rewound:
		return fault.Invalid("cannot rerun from this attempt of task %s, which a retry has replaced", target.Name())
	case !u.Possible:
		return nil
	}
	w := u.rewinding(u.d.reopening.all(), nil)
	if w == nil {
		return nil
	}
	undone := w.stale[target.N]
	if undone == nil {
		undone = w.awaited(target)
	}
	if undone == nil {
		return nil
	}
	return fault.Conflict("cannot rerun from task %s: task %s, which comes before it, has been undone. Rerun from that, or retry", target.Name(), undone.Name())
}

// redoBeside tries again the undone tasks that a rerun from a target would not. It returns the attempts as they are then.
func (u *undoing) redoBeside(attempts []*state.Task, target *state.Task) []*state.Task {
	r := &u.d.reopening
	spared := func(t *state.Task) bool { return t.N == target.N || r.follows(t, target) }
	w := u.rewinding(attempts, spared)
	if w == nil {
		return attempts
	}
	w.takeBack(attempts)
	for _, t := range byBatch(r.all()) {
		if needsRedo(t) && !spared(t) {
			r.retryByHand(t, u.d.node(t))
		}
	}
	u.d.unstage()
	return r.all()
}

// splitHistory divides the Rewound attempts by whether they depend on one that a rerun discards.
// Those that stay pass no idempotency key on to work that is done anew.
func (u *undoing) splitHistory(attempts, discarded []*state.Task) (gone, kept []*state.Task) {
	if !u.Rewound {
		return nil, nil
	}
	numbers, names := map[int]bool{}, map[string]bool{}
	for _, t := range discarded {
		numbers[t.N], names[t.Name()] = true, true
	}
	for _, t := range attempts {
		switch {
		case !t.Rewound:
		case numbers[t.Boundary] || numbers[t.Fork] || numbers[t.InSkill] || numbers[t.Scope.Innermost().Loop]:
			numbers[t.N], gone = true, append(gone, t)
		case names[t.Name()]:
			t = u.d.attempts.edit(t)
			t.KeySpent, kept = true, append(kept, t)
		default:
			kept = append(kept, t)
		}
	}
	return gone, kept
}
