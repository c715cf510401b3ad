package engine

import (
	"sync/atomic"
	"time"
)

const (
	duePage = 256
	// lookMillis is the longest sleep. It finds the deadlines that claims and other nodes have set.
	lookMillis = 400
	// stallMillis is how late the timer may wake before it takes the delay for an outage.
	stallMillis = 3000
	// ageMillis is how long an idle run stays cached: between one and two of these.
	ageMillis = 30_000
)

// timer takes deadlines and messages from the store when they fall due.
type timer struct {
	wake signal
	// next is when it means to wake, or 0 while it is awake.
	next   atomic.Int64
	checks checks
	// soonest is the earliest deadline that was committed since it last asked the store.
	soonest atomic.Int64
}

// expect tells the timer of a committed deadline.
func (t *timer) expect(due int64) {
	for due != 0 {
		soonest := t.soonest.Load()
		if soonest != 0 && soonest <= due {
			return
		}
		if t.soonest.CompareAndSwap(soonest, due) {
			if due < t.next.Load() {
				t.wake.fire()
			}
			return
		}
	}
}

func (e *Engine) takeDueForever() {
	t := &e.timer
	aged, last := e.now(), e.now()
	for e.intake.Err() == nil {
		t.soonest.Store(0)
		next := e.takeDue(last)
		last = e.now()
		if last-aged >= ageMillis {
			aged = last
			e.runs.Age()
			e.endings.Age()
			e.blobs.Age()
			e.committer.forgetPolls(last - ageMillis)
		}
		for {
			next = sooner(next, t.soonest.Load())
			t.next.Store(next)
			if next = sooner(next, t.soonest.Load()); next <= e.now() || !e.Runtime.Wait(e.intake, t.wake, e.until(next)) {
				break
			}
		}
		t.next.Store(0)
	}
}

// takeDue sets off one page of due work, and returns when to look again. last is when the previous look ended.
func (e *Engine) takeDue(last int64) (next int64) {
	if e.timer.checks.full() {
		e.Runtime.Wait(e.intake, nil, 5*time.Millisecond)
		return e.now()
	}
	due, err := e.Store.TakeDue(e.life, e.now(), duePage)
	e.noteStore(err)
	now := e.now()
	if err != nil {
		e.logFailure("looking for deadlines", 0, err)
		return now + lookMillis
	}
	if now-last > stallMillis && !e.ClockJumps {
		e.recovered.Store(now)
		if now-last > frozenMillis {
			e.downtime.ended.Store(now)
		}
	}
	for _, address := range due.Deadlines {
		e.check(address)
	}
	for _, envelope := range due.Messages {
		e.dispatch(envelope, nil)
	}
	for _, ref := range due.Entries {
		for _, hook := range e.Hooks.Due {
			hook(ref)
		}
	}
	if len(due.Deadlines)+len(due.Messages)+len(due.Entries) == 0 && due.Next != 0 {
		due.Next = max(due.Next, now+1) // it may be another node's at this instant
	}
	return sooner(due.Next, now+lookMillis)
}
