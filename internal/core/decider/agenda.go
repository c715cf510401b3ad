package decider

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// owe puts one of the decision's own records on the agenda. A visit to a record with nothing to do is harmless.
func (d *Decision) owe(t *state.Task) {
	t.Pending = true
	d.agenda = append(d.agenda, t.N)
}

// wake is owe for an open record that waits on others.
func (d *Decision) wake(t *state.Task) {
	if t != nil && t.Open() && !t.Pending {
		d.owe(d.edit(t))
	}
}

func (d *Decision) spent() bool {
	const fewSteps = 8 // so that one large result still gets its successors
	return d.steps >= d.Steps || d.bytes >= budgetBytes && d.steps >= fewSteps || d.hurried()
}

// hurried reports whether scripts or expressions have taken so long that the decision should be committed as it stands.
func (d *Decision) hurried() bool { return d.effort >= budgetEffort || d.world.OutOfTime() }

// chunk is how many records one visit handles of many.
func (d *Decision) chunk() int { return max(d.Steps/4, 1) }

// chunkEnds reports whether a visit that has begun so many of its children must leave the rest to the next.
func (d *Decision) chunkEnds(begun int) bool {
	return begun >= d.chunk() || begun > 0 && (d.bytes >= budgetBytes || d.hurried())
}

// advance works through the agenda, and ends the run if nothing is left of it.
func (d *Decision) advance() {
	d.inTurn = true
	defer func() { d.inTurn = false }()
	unread := d.run.HasPending && !d.agendaLoaded
	for d.run.Status == model.WorkflowRunning && !d.run.Waiting && !d.spent() && d.takeTurn() {
		switch {
		case !d.run.Begun:
			d.step(nil, d.begin)
		case unread:
			unread = false
			d.loadAgenda()
		case d.run.Inbox.Offered < d.run.Inbox.Last:
			d.offerSignals()
		case len(d.agenda) > 0:
			n := d.agenda[0]
			d.agenda = d.agenda[1:]
			d.visit(n)
		case d.run.Skills.Beside > 0:
			d.step(nil, d.startBeside)
		case d.run.Unsettled == 0 || d.heldByTerminator():
			d.step(nil, d.complete)
		default:
			d.run.HasPending = d.run.HasPending && !d.agendaLoaded
			return
		}
	}
	d.run.HasPending = !d.ended() && !d.run.Waiting
	if d.run.Draining {
		d.drain()
	}
}

func (d *Decision) takeTurn() bool {
	d.turn++
	return d.StopAt == 0 || d.turn < d.StopAt
}

// Round numbers the last turn of the agenda that the decision has come to.
func (d *Decision) Round() int { return d.turn }

// loadAgenda puts what earlier decisions left owing before what this one added.
func (d *Decision) loadAgenda() {
	owed := d.Select(state.Select{Pending: true, Limit: d.Steps})
	numbers := make([]int, len(owed))
	for i, t := range owed {
		numbers[i] = t.N
	}
	d.agenda = slices.Concat(numbers, d.agenda)
	d.agendaLoaded = len(owed) < d.Steps
}

// step runs one piece of the flow, about the record t if that is not nil. The records that it stages appear together.
// Or else the run, or the skill that t is in, fails without them, and with t as it was,
// so that a retry takes the same step again.
func (d *Decision) step(t *state.Task, piece func()) {
	d.steps++
	d.stepBytes = 0
	var saved state.Task
	if t != nil {
		saved = *t
	}
	if reason := d.tryStaging(piece); reason != "" {
		if t != nil {
			*t = saved
		}
		if !d.failSkillAt(t, reason) {
			d.end(ending{status: model.WorkflowFailed, reason: reason})
		}
		return
	}
	d.unstage()
}

// tryStaging is try, and forgets the records that a piece had staged when it aborted.
func (d *Decision) tryStaging(piece func()) (reason string) {
	staged, lastSeq, forked := len(d.staged), d.run.LastSeq, d.run.Forked
	if reason = try(piece); reason != "" {
		d.staged, d.run.LastSeq, d.run.Forked = d.staged[:staged], lastSeq, forked
	}
	return reason
}

// try returns why a piece aborted, or "".
func try(piece func()) (reason string) {
	if err := graph.Catch(isRunFault, piece); err != nil {
		return err.Error()
	}
	return ""
}

func (d *Decision) unstage() {
	for _, t := range d.staged {
		d.note(&state.TaskWrite{After: t})
		if d.WatchTasks && t.Status == model.TaskScheduled && queueOf(t, d.node(t)) != "" {
			d.happen(TaskChanged, t)
		}
		d.run.Unsettled++
		for _, pass := range t.Scope {
			d.edit(d.record(pass.Loop)).Loop.Unsettled++
		}
		if d.run.Skills.Total > 0 {
			d.noteForSkills(t)
		}
	}
	d.steps += len(d.staged)
	d.staged = d.staged[:0]
}

func (d *Decision) visit(n int) {
	t := d.find(n)
	if t == nil || !t.Pending {
		return
	}
	t = d.edit(t)
	t.Pending = false
	node := d.node(t)
	if t.Open() && (t.Deferred || d.mocked(t, node)) {
		return
	}
	if t.Open() || t.Fan.Expanding {
		d.step(t, func() {
			if !t.Delayed {
				operatorOf(node).act(d, t, node)
			}
			d.useHeld(t, node)
		})
	} else if !t.Settled {
		d.step(t, func() { d.settle(t, node) })
	}
}

// Continue only works on the run's agenda.
type Continue struct{}

func (Continue) apply(*Decision) error { return nil }
