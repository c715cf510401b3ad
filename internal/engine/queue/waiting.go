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
	// keepMillis is how long an exchange's queues are remembered, so that the next need not look in those that are empty.
	keepMillis = 2000
)

// waitingPolls holds the long polls that have no answer yet.
type waitingPolls struct {
	// shared is true if other nodes use the store too.
	shared bool
	wake   func()

	mu     sync.Mutex
	byName map[string]*queue
	// active lists the same queues, oldest first.
	active []*queue
	// turns counts the offers that have been made.
	turns int64
	// draining is true once polls may no longer wait, and closed is the answer to any that comes after the last batch.
	draining bool
	closed   error
}

type queue struct {
	name  string
	polls []*ask
	// mayHaveWork is true when a claim is worth making. expected is how many tasks it should find,
	// and fresh how many of them the batch that is being gathered makes.
	mayHaveWork     bool
	expected, fresh int
	// claiming is true while a batch holds some of the polls.
	claiming bool
	limited  bool
	retryAt  int64
	// keptUntil is when it is forgotten if it has no polls, and answered is true if some of those have their answers.
	keptUntil int64
	answered  bool
	// turn numbers its last offer. passedOver counts the batches since in which other queues took the slots that it could have had.
	turn       int64
	passedOver int
	// offer is its part of the batch that is being gathered, if that may look in it.
	offer *offer
}

// waitingPoll asks one or more queues for up to count tasks in all.
type waitingPoll struct {
	done  chan struct{}
	err   error
	asks  []ask
	count int
	// recheck is the most milliseconds between two looks at a shared store.
	recheck int64
	tasks   []*state.Task
	// leaving is true once its time is up, so that it is answered as soon as its queues are found empty.
	leaving, claiming, answered bool
	// reporting is true while its worker's results are being applied. It then only joins batches that have Changes,
	// and collects tasks from them until it is full.
	reporting bool
}

// ask is a poll's place in one queue.
type ask struct {
	poll  *waitingPoll
	queue *queue
	claim store.Claim
	// looked is true once a claim on its queue has begun after it came, and empty once a leaving poll need not wait for that queue.
	looked, empty bool
}

// newPoll takes a claim for each queue. Their own counts are ignored.
func newPoll(count int, recheck int64, claims ...store.Claim) *waitingPoll {
	p := &waitingPoll{done: make(chan struct{}, 1), asks: make([]ask, len(claims)), count: count, recheck: recheck}
	for i, claim := range claims {
		p.asks[i] = ask{poll: p, claim: claim}
	}
	return p
}

// answerIfDue answers a poll that has no more to wait for. A sweep must follow.
func (p *waitingPoll) answerIfDue() {
	if p.answered || p.claiming {
		return
	}
	switch {
	case p.err != nil, len(p.tasks) == p.count:
	case p.reporting:
		return
	case len(p.tasks) > 0:
	case !p.leaving || slices.ContainsFunc(p.asks, func(a ask) bool { return !a.empty }):
		return
	}
	if len(p.tasks) > 0 {
		p.err = nil // they are claimed, whatever became of a later batch
	}
	p.answered = true
	for _, a := range p.asks {
		a.queue.answered = true
	}
	p.done <- struct{}{}
}

// sweep takes the answered polls out of their queues, and forgets the queues that nobody asks for.
func (w *waitingPolls) sweep(now int64) {
	w.active = slices.DeleteFunc(w.active, func(q *queue) bool {
		if q.answered {
			q.polls, q.answered = slices.DeleteFunc(q.polls, func(a *ask) bool { return a.poll.answered }), false
		}
		idle := len(q.polls) == 0 && !q.claiming && now >= q.keptUntil
		if idle {
			delete(w.byName, q.name)
		}
		return idle
	})
}

// add queues a poll. On a node that cannot hear the others' announcements, each new poll looks at once.
func (w *waitingPolls) add(p *waitingPoll, looksAtOnce bool, keepUntil int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed != nil {
		p.err, p.answered = w.closed, true
		p.done <- struct{}{}
		return
	}
	p.leaving = w.draining
	for i := range p.asks {
		a := &p.asks[i]
		q := w.byName[a.claim.Queue]
		if q == nil {
			q = &queue{name: a.claim.Queue, mayHaveWork: true}
			w.byName[q.name] = q
			w.active = append(w.active, q)
		}
		// Nobody has minded the time at which to look again in a queue whose polls, if any, all came with results.
		unminded := q.retryAt != 0 && !slices.ContainsFunc(q.polls, func(other *ask) bool { return !other.poll.reporting })
		a.queue, q.polls, q.keptUntil = q, append(q.polls, a), max(q.keptUntil, keepUntil)
		q.mayHaveWork = q.mayHaveWork || looksAtOnce || p.leaving
		if !p.reporting && (q.mayHaveWork || unminded) {
			w.wake()
		}
	}
}

// leave ends a poll's wait. Its answer comes at once unless a batch holds it or, if it is not abandoned,
// one of its queues has not been found empty. On a shared store that takes a look after the poll came, since an
// announcement may be late or lost. A poll that came with results is spared that, as its worker will ask again.
func (w *waitingPolls) leave(p *waitingPoll, abandoned bool, now int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if p.answered {
		return
	}
	mustLook := w.shared && !abandoned && !p.reporting
	p.leaving, p.reporting = true, false
	for i := range p.asks {
		a := &p.asks[i]
		q := a.queue
		q.mayHaveWork = q.mayHaveWork || mustLook && !a.looked || q.retryAt != 0 && now >= q.retryAt
		a.empty = abandoned || !q.mayHaveWork && !q.claiming
	}
	if p.answerIfDue(); p.answered {
		w.sweep(now)
	} else {
		w.wake()
	}
}

// ReleasePolls makes every poll leave after one more look, even one that has yet to arrive.
func (qs *Queues) ReleasePolls() {
	w := &qs.waiting
	w.mu.Lock()
	defer w.mu.Unlock()
	w.draining = true
	for _, q := range w.active {
		q.mayHaveWork = true
		for _, a := range q.polls {
			a.poll.leaving = true
		}
	}
	w.wake()
}

// expect notes the work that a Change is about to make ready.
func (w *waitingPolls) expect(change *state.Change) {
	for _, write := range change.Tasks {
		if work := write.Work; work != nil && work.Ready {
			if q := w.byName[work.Queue]; q != nil {
				q.mayHaveWork = true
				q.expected++
				q.fresh++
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

// dismiss fails the polls of a queue, about which nothing is known any more.
func (q *queue) dismiss(err error) {
	q.claiming, q.mayHaveWork = false, true
	for _, a := range q.polls {
		if !a.poll.answered {
			a.poll.err = err
			a.poll.answerIfDue()
		}
	}
}
