package queue

import (
	"cmp"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

const (
	maxPollsPerOffer = 64
	// maxPassedOver is how many batches in a row may give a worker's slots to new tasks while another of its queues waits.
	maxPassedOver = 4
)

// offer is one batch's claims on one queue, each for the poll at the same position.
type offer struct {
	queue  *queue
	polls  []*waitingPoll
	claims []store.Claim
	// wanted sums up their counts.
	wanted int
}

// full is true once the offer asks for more than is expected, which shows whether the queue is emptied.
func (o *offer) full() bool { return len(o.polls) >= maxPollsPerOffer || o.wanted > o.queue.expected }

// offers chooses the claims of the next batch, and says when a queue next falls due.
func (w *waitingPolls) offers(withChanges bool, now int64) (offers []*offer, next int64) {
	for _, q := range w.active {
		switch {
		case len(q.polls) == 0:
		case q.claiming: // the batch that has it wakes the committer as it ends
		case q.mayHaveWork || q.retryAt != 0 && now >= q.retryAt:
			q.mayHaveWork, q.offer = true, &offer{queue: q}
			offers = append(offers, q.offer)
		default:
			next = Sooner(next, q.retryAt)
		}
	}
	for _, o := range offers {
		o.choosePolls(withChanges)
	}
	offers = slices.DeleteFunc(offers, func(o *offer) bool {
		o.queue.offer = nil
		return len(o.polls) == 0
	})
	// The queue that got the fewest slots has the first turn next time.
	bySlots := func(a, b *offer) int {
		return cmp.Or(cmp.Compare(a.wanted, b.wanted), cmp.Compare(a.queue.turn, b.queue.turn))
	}
	for _, o := range slices.SortedStableFunc(slices.Values(offers), bySlots) {
		q := o.queue
		for _, a := range q.polls {
			a.looked = true
		}
		w.turns++
		q.mayHaveWork, q.claiming, q.expected, q.retryAt, q.turn, q.passedOver = false, true, 0, 0, w.turns, 0
	}
	for _, q := range w.active {
		q.fresh = 0
	}
	return offers, next
}

// choosePolls picks those that claim in the next batch: first the ones whose time is up, then those that came with results,
// then the newest. An older poll is likelier to come from a worker that has shut down since, and would drop its task.
func (o *offer) choosePolls(withChanges bool) {
	choose := func(p *waitingPoll, itsTurn bool) {
		if itsTurn && !p.claiming && !o.full() {
			p.join()
		}
	}
	polls := o.queue.polls
	for _, a := range polls {
		choose(a.poll, a.poll.leaving && !a.poll.reporting)
	}
	for _, a := range polls {
		choose(a.poll, a.poll.reporting && withChanges)
	}
	for _, a := range slices.Backward(polls) {
		choose(a.poll, !a.poll.reporting)
	}
}

// join divides a poll's free slots among the offers of its queues, so that it can never get more tasks than it has asked for.
// The batch's new tasks come first, since claiming those costs no write. The rest is spread evenly.
// Where slots run short, the queue whose last turn is longest ago gets them.
func (p *waitingPoll) join() {
	type share struct {
		*ask
		count int
	}
	shares := make([]share, 0, 8)
	for i := range p.asks {
		if o := p.asks[i].queue.offer; o != nil && !o.full() {
			shares = append(shares, share{ask: &p.asks[i]})
		}
	}
	slices.SortStableFunc(shares, func(a, b share) int { return cmp.Compare(a.queue.turn, b.queue.turn) })
	free := p.count - len(p.tasks)
	even := (free + len(shares) - 1) / len(shares)
	give := func(count func(*queue) int) {
		for i := range shares {
			given := min(max(count(shares[i].queue), 0), free)
			shares[i].count, free = shares[i].count+given, free-given
		}
	}
	give(func(q *queue) int {
		if q.passedOver >= maxPassedOver {
			return even
		}
		return 0
	})
	give(func(q *queue) int {
		if q.limited {
			return 0
		}
		return q.fresh - q.offer.wanted
	})
	even = free / len(shares)
	give(func(*queue) int { return even })
	give(func(*queue) int { return 1 })
	for _, s := range shares {
		if s.count == 0 {
			s.queue.passedOver++
			continue
		}
		o, claim := s.queue.offer, s.claim
		claim.Count = s.count
		o.polls, o.claims, o.wanted = append(o.polls, p), append(o.claims, claim), o.wanted+s.count
	}
	p.claiming = true
}

// collect adds a batch's claims. An attempt that was reopened or requeued since an earlier batch replaces its old self.
func (p *waitingPoll) collect(claimed []*state.Task) {
	for _, t := range claimed {
		if t.Resets > 0 || t.PollCount > 1 {
			p.tasks = slices.DeleteFunc(p.tasks, func(old *state.Task) bool { return old.Address() == t.Address() })
		}
	}
	p.tasks, p.claiming = append(p.tasks, claimed...), false
}

// deliver hands out what an offer's polls have claimed, and reports whether that has emptied its queue.
func (w *waitingPolls) deliver(o *offer, claims []store.Claimed, now int64) (emptied bool) {
	q, last, served := o.queue, claims[len(claims)-1], 0
	emptied = len(last.Tasks) < o.claims[len(claims)-1].Count && !last.Drained
	for i, p := range o.polls {
		served += len(claims[i].Tasks)
		p.collect(claims[i].Tasks)
	}
	q.claiming, q.limited = false, last.Limited
	if !emptied {
		q.mayHaveWork, q.expected = true, q.expected+2*served
		return false
	}
	q.retryAt = last.RetryAt
	if recheck := o.polls[0].recheck; w.shared {
		q.retryAt = Sooner(q.retryAt, now+recheck-now%recheck) // on a common beat, so that idle queues share a transaction
	}
	for _, a := range q.polls {
		a.empty = a.empty || a.poll.leaving && (a.looked || !q.mayHaveWork)
	}
	return true
}
