package decider

import (
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// agenda lists the pending attempts, those with something left to do, in the order that they are visited.
type agenda struct {
	d     *Decision
	queue []int
	// loaded is true once queue has all that earlier decisions left pending.
	loaded bool
	// round counts the times that advance has picked something to do, and running is true while it is at work.
	round   int
	running bool
}

// add puts one of the decision's own attempts on the agenda. A visit to an attempt with nothing to do is harmless.
func (a *agenda) add(t *state.Task) {
	t.Pending = true
	a.queue = append(a.queue, t.N)
}

// wake is add for an open attempt that waits on others.
func (a *agenda) wake(t *state.Task) {
	if t != nil && t.Open() && !t.Pending {
		a.add(a.d.attempts.edit(t))
	}
}

// wakeAll wakes a join in every pass where it is open.
func (a *agenda) wakeAll(join *plan.Node) {
	for _, t := range a.d.Select(state.Select{Refs: []string{join.Ref}, Open: true}) {
		a.wake(t)
	}
}

// advance works through the agenda, and ends the run if nothing is left of it.
func (d *Decision) advance() {
	d.agenda.running = true
	defer func() { d.agenda.running = false }()
	unread := d.run.HasPending && !d.agenda.loaded
	for d.run.Moves() && !d.run.Waiting && !d.budget.spent() && d.agenda.nextRound() {
		switch undoing := d.undoing.Active(); {
		case !d.run.Begun && !undoing:
			d.step(nil, d.begin)
		case unread:
			unread = false
			d.agenda.load()
		case d.run.Inbox.Offered < d.run.Inbox.Last && !undoing:
			d.inbox.offer()
		case len(d.agenda.queue) > 0:
			n := d.agenda.queue[0]
			d.agenda.queue = d.agenda.queue[1:]
			d.visit(n)
		case undoing:
			if !d.undoing.proceed() {
				d.run.HasPending = d.run.HasPending && !d.agenda.loaded
				return
			}
		case d.skills.readyBeside():
			d.step(nil, d.skills.startBeside)
		case d.run.Unsettled == 0:
			d.step(nil, d.complete)
		case d.waitsOnlyForTerminator():
			d.step(nil, d.releaseOrComplete)
		default:
			d.run.HasPending = d.run.HasPending && !d.agenda.loaded
			return
		}
	}
	d.run.HasPending = !d.ended() && !d.run.Waiting || d.undoing.Active()
	if d.run.Draining {
		d.drain()
	}
}

func (a *agenda) nextRound() bool {
	a.round++
	return a.d.StopAt == 0 || a.round < a.d.StopAt
}

// Round numbers the last round of the agenda that the decision has come to.
func (d *Decision) Round() int { return d.agenda.round }

// load puts what earlier decisions left pending before what this one added.
func (a *agenda) load() {
	pending := a.d.Select(state.Select{Pending: true, Limit: a.d.Steps})
	a.queue = append(slice.Map(pending, func(t *state.Task) int { return t.N }), a.queue...)
	a.loaded = len(pending) < a.d.Steps
}

func (d *Decision) visit(n int) {
	t := d.attempts.find(n)
	if t == nil || !t.Pending {
		return
	}
	t = d.attempts.edit(t)
	t.Pending = false
	switch node := d.node(t); {
	case d.undoing.Active():
		d.undoing.visit(t, node)
	case t.Open() || t.Fan.Expanding:
		d.act(t, node)
	case !t.Settled:
		d.step(t, func() { d.settle(t, node) })
	}
}

// act takes an open attempt's next step, if it has one to take by itself.
func (d *Decision) act(t *state.Task, node *plan.Node) {
	if t.Open() && (t.Deferred || d.mocked(t, node)) {
		return
	}
	d.step(t, func() {
		if !t.Delayed {
			operatorOf(node).act(d, t, node)
		}
		d.early.use(t, node)
	})
}

// Continue only does what a Busy run has left to do.
type Continue struct{}

func (Continue) apply(d *Decision) error {
	d.remask()
	return nil
}
