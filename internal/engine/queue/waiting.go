package queue

import (
	"slices"
	"sync"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

const (
	// limitsTopic announces that a concurrency limit may have room. Other topics are queue names.
	limitsTopic = "\x01limits"
	// recheckMillis is how often waiting polls look for work that another node's announcement may have missed.
	recheckMillis = 250
	// ownRecheckMillis is that for the server's own queues, whose work the node that made it usually does.
	ownRecheckMillis = 1000
	maxPollsPerOffer = 64
)

// waitingPolls holds the long polls that have no answer yet.
type waitingPolls struct {
	// shared is true if other nodes use the store too.
	shared bool
	wake   func()

	mu     sync.Mutex
	byName map[string]*queue
	// active lists the queues with polls, oldest first.
	active []*queue
	// draining is true once polls may no longer wait, and closed is the answer to any that comes after the last batch.
	draining bool
	closed   error
}

type queue struct {
	name  string
	polls []*waitingPoll
	// mayHaveWork is true when a claim is worth making. expected is how many tasks it should find.
	mayHaveWork bool
	expected    int
	// claiming is true while a batch holds some of the polls.
	claiming bool
	limited  bool
	retryAt  int64
}

type waitingPoll struct {
	done  chan struct{}
	err   error
	claim store.Claim
	// recheck is the most milliseconds between two looks at a shared store.
	recheck int64
	tasks   []*state.Task
	// leaving is true once its time is up, so that it is answered by the next empty claim.
	leaving, claiming, answered bool
	// looked is true once a claim on its queue has begun after it came.
	looked bool
}

func (p *waitingPoll) answer(tasks []*state.Task, err error) {
	p.tasks, p.err, p.answered = tasks, err, true
	p.done <- struct{}{}
}

// offer is one batch's claims on one queue.
type offer struct {
	queue *queue
	polls []*waitingPoll
}

// add queues a poll. On a node that cannot hear the others' announcements, each new poll looks at once.
func (w *waitingPolls) add(p *waitingPoll, looksAtOnce bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed != nil {
		p.answer(nil, w.closed)
		return
	}
	q := w.byName[p.claim.Queue]
	if q == nil {
		q = &queue{name: p.claim.Queue, mayHaveWork: true}
		w.byName[q.name] = q
		w.active = append(w.active, q)
	}
	q.polls = append(q.polls, p)
	p.leaving = w.draining
	q.mayHaveWork = q.mayHaveWork || looksAtOnce || p.leaving
	if q.mayHaveWork {
		w.wake()
	}
}

// leave takes a poll away, and reports whether it must wait for its answer after all:
// because a batch holds it or, unless it is abandoned, because its queue has not been found empty.
// On a shared store that takes a look after the poll came, since an announcement may be late or lost.
func (w *waitingPolls) leave(p *waitingPoll, abandoned bool) (mustWait bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if p.answered {
		return true
	}
	q := w.byName[p.claim.Queue]
	if w.shared && !abandoned && !p.looked {
		q.mayHaveWork = true
		w.wake()
	}
	if p.claiming || !abandoned && (q.mayHaveWork || q.claiming) {
		p.leaving = true
		return true
	}
	q.polls = slices.DeleteFunc(q.polls, func(other *waitingPoll) bool { return other == p })
	w.dropIfIdle(q)
	return false
}

// ReleasePolls makes every poll leave after one more look, even one that has yet to arrive.
func (qs *Queues) ReleasePolls() {
	w := &qs.waiting
	w.mu.Lock()
	defer w.mu.Unlock()
	w.draining = true
	for _, q := range w.active {
		q.mayHaveWork = true
		for _, p := range q.polls {
			p.leaving = true
		}
	}
	w.wake()
}

func (w *waitingPolls) dropIfIdle(q *queue) {
	if len(q.polls) == 0 && !q.claiming {
		delete(w.byName, q.name)
		w.active = slices.DeleteFunc(w.active, func(other *queue) bool { return other == q })
	}
}

// expect notes the work that a Change is about to make ready.
func (w *waitingPolls) expect(change *state.Change) {
	for _, write := range change.Tasks {
		if work := write.Work; work != nil && work.Ready {
			if q := w.byName[work.Queue]; q != nil {
				q.mayHaveWork = true
				q.expected++
			}
		}
	}
}

func (w *waitingPolls) unlimit() {
	for _, q := range w.active {
		q.mayHaveWork = q.mayHaveWork || q.limited || q.claiming
	}
}

// Heard acts on another node's announcement.
func (qs *Queues) Heard(topic string) {
	w := &qs.waiting
	w.mu.Lock()
	defer w.mu.Unlock()
	if topic == limitsTopic {
		w.unlimit()
	} else if q := w.byName[topic]; q != nil {
		q.mayHaveWork = true
	} else {
		return
	}
	w.wake()
}

func (w *waitingPolls) offers(now int64) (offers []offer, next int64) {
	for _, q := range w.active {
		if q.claiming { // the batch that has it wakes the committer as it ends
			continue
		}
		if !q.mayHaveWork && (q.retryAt == 0 || now < q.retryAt) {
			next = Sooner(next, q.retryAt)
			continue
		}
		for _, p := range q.polls {
			p.looked = true
		}
		offers = append(offers, offer{q, q.choosePolls()})
		q.mayHaveWork, q.claiming, q.expected, q.retryAt = false, true, 0, 0
	}
	return offers, next
}

// choosePolls picks those that claim in the next batch: first the ones whose time is up, then the newest.
// An older poll is likelier to come from a worker that has shut down since, and would drop its task.
func (q *queue) choosePolls() (chosen []*waitingPoll) {
	wanted := 0
	choose := func(p *waitingPoll) {
		// Asking for more than is expected shows whether the queue is drained.
		if len(chosen) < maxPollsPerOffer && wanted <= q.expected {
			p.claiming = true
			chosen, wanted = append(chosen, p), wanted+p.claim.Count
		}
	}
	for _, p := range q.polls {
		if p.leaving {
			choose(p)
		}
	}
	for _, p := range slices.Backward(q.polls) {
		if !p.leaving {
			choose(p)
		}
	}
	return chosen
}

// answer hands out what one queue's polls have claimed, and reports whether that has emptied it.
func (w *waitingPolls) answer(o offer, claims []store.Claimed, now int64) (drained bool) {
	q, last, served := o.queue, claims[len(claims)-1], 0
	drained = len(last.Tasks) < o.polls[len(claims)-1].claim.Count
	for i, p := range o.polls {
		p.claiming = false
		if tasks := claims[i].Tasks; len(tasks) > 0 {
			served += len(tasks)
			p.answer(tasks, nil)
		}
	}
	q.claiming, q.limited = false, last.Limited
	if drained {
		q.retryAt = last.RetryAt
		if w.shared {
			q.retryAt = Sooner(q.retryAt, now+o.polls[0].recheck)
		}
	} else {
		q.mayHaveWork, q.expected = true, q.expected+2*served
	}
	q.polls = slices.DeleteFunc(q.polls, func(p *waitingPoll) bool {
		if p.leaving && !p.answered && drained && (p.looked || !q.mayHaveWork) {
			p.answer(nil, nil)
		}
		return p.answered
	})
	w.dropIfIdle(q)
	return drained
}

func (w *waitingPolls) dismiss(q *queue, err error) {
	for _, p := range q.polls {
		p.answer(nil, err)
	}
	q.polls, q.claiming = nil, false
	w.dropIfIdle(q)
}
