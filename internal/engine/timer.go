package engine

import (
	"cmp"
	"context"
	"math"
	"sync/atomic"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine/queue"
)

const (
	// behindMillis is the sleep after a full page of deadlines. The rest are taken in their keys' turns.
	behindMillis = 100
	// lookMillis is the longest sleep of an engine that does not rest. It finds the deadlines that claims and other nodes have set.
	lookMillis = 400
	// lateMillis is how late the timer may wake before it takes the delay for an outage.
	lateMillis = 3000
	// ageMillis is how long an idle run stays cached: between one and two of these.
	ageMillis = 30_000
)

// timer takes deadlines and messages from the store when they fall due.
type timer struct {
	*node
	hooks      *Hooks
	mailboxes  *mailboxes
	outbox     *outbox
	clockJumps bool
	// age is called every ageMillis, with the time that long ago.
	age func(since int64)

	wake signal
	// next is when it means to wake, or 0 while it is awake.
	next      atomic.Int64
	deadlines deadlines
	// soonest is the earliest deadline that was committed since it last asked the store.
	soonest atomic.Int64
	// entriesBehind is true while it finds more due entries than a page.
	entriesBehind atomic.Bool
	// aged is when age was last called. idleUntil is when something falls due, if the last look found nothing, and else 0.
	aged, idleUntil int64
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

// expectEntry tells the timer of a committed entry. One that is due at once does not wait behind a backlog for its lease:
// as when a lease ends, it may then be handled twice, and its version lets one of those count.
func (t *timer) expectEntry(write state.EntryWrite) {
	t.expect(write.Due)
	if t.entriesBehind.Load() && !write.Delete && write.Due != 0 && write.Due <= t.now() {
		t.handle(write.EntryRef)
	}
}

func (t *timer) handle(ref state.EntryRef) {
	for _, hook := range t.hooks.Due {
		hook(ref)
	}
}

func (t *timer) run() {
	last := t.now()
	t.aged = last
	t.outages.looked.Store(last)
	for t.intake.Err() == nil {
		t.soonest.Store(0)
		t.idleUntil = 0
		calm := t.Calm()
		next := t.takeDue(last)
		last = t.now()
		t.outages.looked.Store(last)
		t.ageIfDue()
		for {
			next = queue.Sooner(next, t.soonest.Load())
			t.next.Store(next)
			next = queue.Sooner(next, t.soonest.Load()) // expect may have missed the store above
			if next <= t.now() || !t.runtime.Wait(t.intake, t.wake, t.until(next)) {
				break
			}
		}
		t.next.Store(0)
		if t.sleepWhile(calm) {
			last = max(last, t.catchUp())
		}
	}
}

func (t *timer) ageIfDue() {
	if now := t.now(); now-t.aged >= ageMillis {
		t.aged = now
		t.age(now - ageMillis)
	}
}

// sleepWhile waits for a write or the next due time, and reports whether it had to.
func (t *timer) sleepWhile(calm context.Context) (slept bool) {
	for ; calm.Err() == nil && t.now() < t.idleUntil; slept = true {
		t.runtime.Wait(calm, nil, t.until(min(t.idleUntil, t.aged+ageMillis)))
		t.ageIfDue()
	}
	return slept
}

// takeDue sets off one page of due work, and returns when to look again. last is when the previous look ended.
func (t *timer) takeDue(last int64) (next int64) {
	page := t.mailboxes.steps.Size() / 2
	due, err := t.store.TakeDue(t.life, t.now(), page)
	t.noteStore(err)
	now := t.now()
	if err != nil {
		t.logFailure("looking for deadlines", 0, err)
		return now + lookMillis
	}
	if now-last > lateMillis && !t.clockJumps {
		t.outages.recovered.Store(now)
		if now-last > frozenMillis {
			t.outages.upSince.Store(now)
		}
	}
	for _, deadline := range due.Deadlines {
		t.deadlines.check(deadline)
	}
	if len(due.Deadlines) == page {
		t.deadlines.readAhead()
		if len(due.Messages) < page && len(due.Entries) < page {
			due.Next = now + behindMillis
		}
	}
	for _, envelope := range due.Messages {
		t.outbox.dispatch(envelope, nil)
	}
	t.entriesBehind.Store(len(due.Entries) >= page)
	for _, ref := range due.Entries {
		t.handle(ref)
	}
	if len(due.Deadlines)+len(due.Messages)+len(due.Entries) == 0 {
		if t.idleUntil = cmp.Or(due.Next, math.MaxInt64); due.Next != 0 {
			due.Next = max(due.Next, now+1) // it may be another node's at this instant
		}
	}
	return queue.Sooner(due.Next, now+lookMillis)
}
