package engine

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

const (
	// limitsTopic announces that a concurrency limit may have room. Other topics are queue names.
	limitsTopic = "\x01limits"
	// recheckMillis is how often parked polls look for work that another node's announcement may have missed.
	recheckMillis = 250
	// ownRecheckMillis is that for the server's own queues, whose work the node that made it usually does.
	ownRecheckMillis = 1000
	maxOfferWidth    = 64
)

// queues parks long polls. They cost the store nothing until a commit or an announcement says that there may be work,
// and then their claims ride in the same transaction as the Change that made it. The committer's lock guards it.
type queues struct {
	byName map[string]*queue
	// active lists the queues with polls, oldest first.
	active []*queue
	// draining is true once polls are sent home.
	draining bool
}

type queue struct {
	name  string
	polls []*parkedPoll
	// promising is true when a claim may find work. width is how many tasks it is expected to.
	promising bool
	width     int
	// claiming is true while a round holds some of the polls.
	claiming bool
	limited  bool
	retryAt  int64
}

type parkedPoll struct {
	pending
	claim store.Claim
	// recheck is the most milliseconds between two looks at a shared store.
	recheck int64
	tasks   []*state.Task
	// leaving is true once its time is up, so that it is answered by the next empty claim.
	leaving, claiming, answered bool
	// looked is true once a claim on its queue has begun after it came.
	looked bool
}

func (p *parkedPoll) answer(tasks []*state.Task, err error) {
	p.tasks, p.answered = tasks, true
	p.finish(err)
}

// offer is one round's claims on one queue.
type offer struct {
	queue *queue
	polls []*parkedPoll
}

// park queues a poll. On a node that is deaf to the others each new poll prompts a look.
func (c *committer) park(p *parkedPoll, deaf bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped {
		p.answer(nil, errStopped)
		return
	}
	q := c.byName[p.claim.Queue]
	if q == nil {
		q = &queue{name: p.claim.Queue, promising: true}
		c.byName[q.name] = q
		c.active = append(c.active, q)
	}
	q.polls = append(q.polls, p)
	p.leaving = c.draining
	if q.promising = q.promising || deaf || p.leaving; q.promising {
		c.wake.fire()
	}
}

// leave takes a poll away, and reports whether it must wait for its answer after all:
// because a round holds it or, unless it is abandoned, because its queue has not been found empty.
// On a shared store that takes a look after the poll came, since an announcement may be late or lost.
func (c *committer) leave(p *parkedPoll, abandoned, shared bool) (mustWait bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if p.answered {
		return true
	}
	q := c.byName[p.claim.Queue]
	if shared && !abandoned && !p.looked {
		q.promising = true
		c.wake.fire()
	}
	if p.claiming || !abandoned && (q.promising || q.claiming) {
		p.leaving = true
		return true
	}
	q.polls = slices.DeleteFunc(q.polls, func(other *parkedPoll) bool { return other == p })
	c.dropIfIdle(q)
	return false
}

// sendHome makes every poll leave after one more look, even one that has yet to park.
func (c *committer) sendHome() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.draining = true
	for _, q := range c.active {
		q.promising = true
		for _, p := range q.polls {
			p.leaving = true
		}
	}
	c.wake.fire()
}

func (qs *queues) dropIfIdle(q *queue) {
	if len(q.polls) == 0 && !q.claiming {
		delete(qs.byName, q.name)
		qs.active = slices.DeleteFunc(qs.active, func(other *queue) bool { return other == q })
	}
}

// expect notes the work that a Change is about to make ready.
func (qs *queues) expect(p *pendingChange) {
	for _, write := range p.change.Tasks {
		if work := write.Work; work != nil && work.Ready {
			if q := qs.byName[work.Queue]; q != nil {
				q.promising = true
				q.width++
			}
		}
	}
	if p.frees {
		qs.unlimit()
	}
}

func (qs *queues) unlimit() {
	for _, q := range qs.active {
		q.promising = q.promising || q.limited || q.claiming
	}
}

// heard acts on another node's announcement.
func (e *Engine) heard(topic string) {
	c := &e.committer
	c.mu.Lock()
	defer c.mu.Unlock()
	if topic == limitsTopic {
		c.unlimit()
	} else if q := c.byName[topic]; q != nil {
		q.promising = true
	} else {
		return
	}
	c.wake.fire()
}

func (qs *queues) offers(now int64) (offers []offer, next int64) {
	for _, q := range qs.active {
		if !q.promising && (q.retryAt == 0 || now < q.retryAt) {
			next = sooner(next, q.retryAt)
			continue
		}
		for _, p := range q.polls {
			p.looked = true
		}
		offers = append(offers, offer{q, q.choosePolls()})
		q.promising, q.claiming, q.width, q.retryAt = false, true, 0, 0
	}
	return offers, next
}

// choosePolls picks those that claim in the next round: first the ones whose time is up, then the newest.
// An older poll is likelier to come from a worker that has shut down since, and would drop its task.
func (q *queue) choosePolls() (chosen []*parkedPoll) {
	wanted := 0
	choose := func(p *parkedPoll) {
		// Asking for more than is expected shows whether the queue is drained.
		if len(chosen) < maxOfferWidth && wanted <= q.width {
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

// settle answers the polls of a committed round, and returns what other nodes should hear of it.
func (c *committer) settle(r *round, claims []store.Claimed, now int64, shared bool) (topics []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var drained []string
	for _, o := range r.offers {
		if c.settleOffer(o, claims[:len(o.polls)], now, shared) {
			drained = append(drained, o.queue.name)
		}
		claims = claims[len(o.polls):]
	}
	if !shared {
		return nil
	}
	for _, p := range r.changes {
		if p.frees && !slices.Contains(topics, limitsTopic) {
			topics = append(topics, limitsTopic)
		}
		for _, write := range p.change.Tasks {
			if work := write.Work; work != nil && work.Ready && !slices.Contains(drained, work.Queue) && !slices.Contains(topics, work.Queue) {
				topics = append(topics, work.Queue)
			}
		}
	}
	return topics
}

func (c *committer) settleOffer(o offer, claims []store.Claimed, now int64, shared bool) (drained bool) {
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
		if q.retryAt = last.RetryAt; shared {
			q.retryAt = sooner(q.retryAt, now+o.polls[0].recheck)
		}
	} else {
		q.promising, q.width = true, q.width+2*served
	}
	q.polls = slices.DeleteFunc(q.polls, func(p *parkedPoll) bool {
		if p.leaving && !p.answered && drained && (p.looked || !q.promising) {
			p.answer(nil, nil)
		}
		return p.answered
	})
	c.dropIfIdle(q)
	return drained
}

// fail answers every poll of the queues in a round that was not stored.
func (c *committer) fail(r *round, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, o := range r.offers {
		c.dismiss(o.queue, err)
	}
}

func (qs *queues) dismiss(q *queue, err error) {
	for _, p := range q.polls {
		p.answer(nil, err)
	}
	q.polls, q.claiming = nil, false
	qs.dropIfIdle(q)
}

func (qs *queues) dismissAll() {
	for len(qs.active) > 0 {
		qs.dismiss(qs.active[0], errStopped)
	}
}
