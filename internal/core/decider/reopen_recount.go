package decider

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// recount works out every counter and the agenda from the attempts alone.
func (r *reopening) recount() {
	r.unhalt(r.all())
	attempts := r.all()
	r.recountBoundaries(attempts)
	r.d.skills.recount(attempts)
	loops, fans := map[int]state.LoopState{}, map[int]state.FanState{}
	run := &r.d.run
	run.Unsettled, run.LastSeq, run.HasFailures, run.PassedFailures, run.Terminator = 0, 0, false, state.PassedFailures{}, 0
	for _, t := range attempts {
		run.LastSeq = max(run.LastSeq, t.Seq)
		if !t.Open() && !t.Status.Successful() {
			r.d.noteFailure()
			r.d.notePassed(t)
		}
		if !t.Settled {
			run.Unsettled++
		} else if isTerminator(t) {
			run.Terminator = t.N
		}
		for _, pass := range t.Scope {
			loop := loops[pass.Loop]
			if !t.Settled {
				loop.Unsettled++
			} else if answersFor(pass, t) && isFinalFailure(t) && loop.Failed == 0 {
				loop.Failed = t.N
			}
			loop.Terminated = loop.Terminated || isTerminator(t)
			loops[pass.Loop] = loop
		}
		if t.Forked() && t.Final() && !isTerminator(t) {
			fans[t.Fork] = withChild(fans[t.Fork], t)
		}
	}
	r.d.agenda.queue, r.d.agenda.loaded = nil, true
	for _, t := range attempts {
		loop, fan := t.Loop, t.Fan
		loop.Unsettled, loop.Failed, loop.Terminated = loops[t.N].Unsettled, loops[t.N].Failed, loops[t.N].Terminated
		fan.Ended, fan.NotCompleted = fans[t.N].Ended, fans[t.N].NotCompleted
		if loop != t.Loop || fan != t.Fan {
			t = r.d.attempts.edit(t)
			t.Loop, t.Fan = loop, fan
		}
		actsAgain := !t.Settled && (!t.Open() || waitsOnOthers(r.d.node(t)))
		if t.Pending || actsAgain {
			t = r.d.attempts.edit(t)
			t.Join.Ended = 0
			r.d.agenda.add(t)
		}
	}
}

// unhalt lets the flow go on from the halted attempts of units that are to run again. What was stopped and is not has failed.
func (r *reopening) unhalt(attempts []*state.Task) {
	type unit struct{ boundary, number int }
	failed, reopened := map[unit]bool{}, map[unit]bool{}
	for _, t := range attempts {
		if !t.Settled {
			reopened[unit{t.Boundary, graph.UnitOf(t)}] = true
		}
		if t.Halt == state.HaltedFromOutside && isFinalFailure(t) && r.d.attempts.get(t.Boundary).Open() {
			t = r.d.attempts.edit(t)
			t.Halt = state.HaltedByFailure
		}
		if t.Halt == state.HaltedByFailure && isFinalFailure(t) {
			failed[unit{t.Boundary, graph.UnitOf(t)}] = true
		}
	}
	for _, t := range attempts {
		if t.Halt == state.NotHalted || t.Retried || !r.d.attempts.get(t.Boundary).Open() {
			continue
		}
		// A failure that remains in a reopened unit is met again, or the rest of the unit would wait for what follows it.
		if own := (unit{t.Boundary, graph.UnitOf(t)}); reopened[own] || t.Status.Successful() && !failed[own] {
			t = r.d.attempts.edit(t)
			t.Halt, t.Settled = state.NotHalted, false
		}
	}
}

// recountBoundaries works out how each open failure boundary's units are doing.
func (r *reopening) recountBoundaries(attempts []*state.Task) {
	inside := map[int][]*state.Task{}
	for _, t := range attempts {
		inside[t.Boundary] = append(inside[t.Boundary], t)
	}
	for _, boundary := range attempts {
		if !boundary.Open() || !r.d.node(boundary).Is(kind.Boundary) {
			continue
		}
		boundary = r.d.attempts.edit(boundary)
		tallies := graph.Tallies(boundary, inside[boundary.N])
		if boundary.Type != model.TypeForEach {
			recountMembers(boundary, inside[boundary.N], tallies)
			continue
		}
		each := &boundary.Each
		each.Succeeded, each.Failed, each.Deferred, each.Released = each.Started, 0, 0, 0
		for _, tally := range tallies {
			switch {
			case tally.Deferred:
				each.Deferred++
			case tally.Unsettled:
			case tally.Failure != nil:
				each.Failed++
			default:
				continue
			}
			each.Succeeded--
		}
	}
}

func recountMembers(dag *state.Task, attempts []*state.Task, tallies map[int]*graph.Tally) {
	members := slices.Repeat([]byte{state.MemberUnstarted}, len(dag.Members))
	for unit, tally := range tallies {
		switch {
		case tally.Unsettled:
			members[unit-1] = state.MemberRunning
		case tally.Failure != nil:
			members[unit-1] = state.MemberFailed
		default:
			members[unit-1] = state.MemberSucceeded
		}
	}
	for _, t := range attempts {
		if isTerminator(t) && members[t.Member-1] == state.MemberSucceeded {
			members[t.Member-1] = state.MemberRunning
		}
	}
	dag.Members = string(members)
}
