package queue

import (
	"math"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// Batch is the queues' part of one transaction.
type Batch struct {
	offers []*offer
	// noDrains spares the claims a look for their workers' drains.
	noDrains bool
	// Polls are to be stored as the latest of their kinds.
	Polls []store.Poll
}

// Empty reports whether there is nothing to write.
func (b Batch) Empty() bool { return len(b.offers)+len(b.Polls) == 0 }

// Claims returns the claims to make after the transaction's Changes.
func (b Batch) Claims() (claims []store.Claim) {
	for _, o := range b.offers {
		claims = append(claims, o.claims...)
	}
	for i := range claims {
		claims[i].Drainable = claims[i].Drainable && !b.noDrains
	}
	return claims
}

// Gather returns what should be written with some Changes, and when to ask again if Wake is not called, or 0.
// frees is true if they may make room under a concurrency limit. Answer or Fail must follow.
func (qs *Queues) Gather(changes []*state.Change, frees bool, now int64) (b Batch, next int64) {
	var nextFlush int64
	b.Polls, nextFlush = qs.log.unflushed(now)
	b.noDrains = qs.drains.state.Load() == noDrains
	w := &qs.waiting
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, change := range changes {
		w.expect(change)
	}
	if frees {
		w.unlimit()
	}
	b.offers, next = w.offers(len(changes) > 0, now)
	return b, Sooner(next, nextFlush)
}

// Answer gives the polls of a committed batch their claims, and returns the topics to announce to other nodes.
func (qs *Queues) Answer(b Batch, claims []store.Claimed, changes []*state.Change, frees bool, now int64) (topics []string) {
	w := &qs.waiting
	w.mu.Lock()
	defer w.mu.Unlock()
	var emptied []string
	for _, o := range b.offers {
		for i, claim := range o.claims {
			if claims[i].Drained {
				qs.drains.note(claim.WorkerID)
				o.polls[i].err = errDrained
			}
		}
		if w.deliver(o, claims[:len(o.polls)], now) {
			emptied = append(emptied, o.queue.name)
		}
		claims = claims[len(o.polls):]
	}
	for _, o := range b.offers { // only now, since a poll may be in several
		for _, a := range o.queue.polls {
			a.poll.answerIfDue()
		}
	}
	w.sweep(now)
	if !w.shared {
		return nil
	}
	// A batch that overlapped this one may have looked too early to see its work, or kept its polls from it.
	if frees {
		w.unlimit()
		topics = append(topics, limitsTopic)
	}
	for _, change := range changes {
		for _, write := range change.Tasks {
			if work := write.Work; work != nil && work.Ready && !slices.Contains(emptied, work.Queue) && !slices.Contains(topics, work.Queue) {
				topics = append(topics, work.Queue)
				if q := w.byName[work.Queue]; q != nil {
					q.mayHaveWork = true
				}
			}
		}
	}
	return topics
}

// Fail answers every poll of the queues in a batch that was not stored.
func (qs *Queues) Fail(b Batch, err error) {
	w := &qs.waiting
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, o := range b.offers {
		for _, p := range o.polls {
			p.claiming = false
		}
		o.queue.dismiss(err)
	}
	w.sweep(qs.clock.Now())
}

// Close answers every poll with err, now and from now on. No batch may be under way.
func (qs *Queues) Close(err error) {
	w := &qs.waiting
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = err
	for _, q := range w.active {
		q.dismiss(err)
	}
	w.sweep(math.MaxInt64)
}

// Sooner returns the earlier of two times, where 0 is never.
func Sooner(a, b int64) int64 {
	if a == 0 || b != 0 && b < a {
		return b
	}
	return a
}
