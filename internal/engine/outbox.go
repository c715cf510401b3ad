package engine

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

const (
	// maxParallelPerSender keeps one run's descendants, however many or slow to start, from holding up another's.
	maxParallelPerSender = 64
	// maxQueuedPerSender keeps them from taking all of maxInFlightBytes.
	maxQueuedPerSender = 1 << 17
	// maxInFlightBytes bounds the messages in memory. The rest are read from the store when they fall due.
	maxInFlightBytes = 256 << 20
)

var errUnknownMessage = errors.New("its kind is unknown to this version")

// outbox delivers committed messages to the runs, or the hooks, that they are for.
type outbox struct {
	*node
	hooks     *Hooks
	cache     *runCache
	mailboxes *mailboxes
	committer *committer
	throttle  *throttle
	create    func(context.Context, *creation) (string, error)
	neighbour func(ctx context.Context, namespace string) (*Engine, error)

	mu sync.Mutex
	// inFlight holds each message under way, so that none is delivered twice at once.
	inFlight map[state.MessageID]flight
	bytes    int
	senders  map[senderKey]*senderQueue
}

// flight is a message's size, and its sender's key if that is known.
type flight struct {
	bytes int
	key   state.FairKey
}

// senderKey names a queue of messages: the events of one run, which go one at a time, or the others of a run and its descendants.
type senderKey struct {
	run     state.Key
	ordered bool
}

type senderQueue struct {
	// waiting holds a queue for each depth, and the last is never empty. The deepest goes first, so that
	// a recursion ends or meets its limit before it has spread.
	waiting        [][]func()
	length, active int
}

// begin reports false for a message that is under way already, or that there is no memory for.
func (o *outbox) begin(key state.FairKey, envelope state.Envelope) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, already := o.inFlight[envelope.ID]; already || o.bytes > maxInFlightBytes {
		return false
	}
	if o.inFlight == nil {
		o.inFlight, o.senders = map[state.MessageID]flight{}, map[senderKey]*senderQueue{}
	}
	o.inFlight[envelope.ID] = flight{len(envelope.Body), key}
	o.bytes += len(envelope.Body)
	return true
}

// isQueued is true of a message that fell due again and again only because many others are ahead of it.
func (o *outbox) isQueued(row store.Parked) bool {
	if row.Message == nil {
		return false
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	_, found := o.inFlight[*row.Message]
	return found
}

func (o *outbox) end(id state.MessageID, err error) {
	o.logFailure("a message between workflows", id.From, err)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.bytes -= o.inFlight[id].bytes
	delete(o.inFlight, id)
}

// turnOf returns the key under which a message takes its turn. One that was read from the store has none, and goes by
// the run that may have many like it.
func (o *outbox) turnOf(id state.MessageID, parent state.Key) state.FairKey {
	o.mu.Lock()
	defer o.mu.Unlock()
	return cmp.Or(o.inFlight[id].key, state.FairKey(parent))
}

// dispatch begins to deliver a message. It never blocks.
func (o *outbox) dispatch(envelope state.Envelope, cascades groups) {
	o.dispatchUnder(0, envelope, cascades)
}

// dispatchUnder is dispatch for a sender whose key is known.
func (o *outbox) dispatchUnder(key state.FairKey, envelope state.Envelope, cascades groups) {
	if !o.begin(key, envelope) {
		return
	}
	message, err := envelope.Open()
	if err != nil {
		o.end(envelope.ID, err)
		return
	}
	o.deliver(envelope.ID, message, cascades)
}

// deliver applies a message and consumes the row with the given id, which may be that of the message it answers.
func (o *outbox) deliver(id state.MessageID, message *state.Message, cascades groups) {
	var to state.Key
	parent := id.From
	var ifMissing *state.Message
	j := &job{message: &id}
	switch {
	case message == nil:
		o.background.Go(func() { o.end(id, o.discard(id)) })
		return
	case message.Launch != nil:
		root := cmp.Or(message.Launch.Root, id.From)
		queued := o.enqueue(senderKey{run: root}, message.Launch.Depth, func() {
			release := o.mailboxes.awaitTurn(o.turnOf(id, root))
			defer release()
			o.deliverLaunch(id, message)
		})
		if !queued {
			o.end(id, nil)
		}
		return
	case message.Namespace != "" && message.Namespace != o.namespace:
		o.cross(id, message, cascades)
		return
	case message.Event != nil || message.EarlyOutcome != nil:
		o.deliverToHook(id, message, cascades)
		return
	case message.Report != nil:
		to, j.command, j.task = message.Report.To.Run, &decider.ApplyReport{Report: message.Report}, message.Report.To.N
		parent, ifMissing = to, decider.StopOrphan(message.Report)
	case message.Order != nil:
		to, j.command = message.Order.To, &decider.ApplyOrder{Order: message.Order}
		if message.Order.NeedsAnswer() {
			ifMissing = decider.OrderRefusal(message.Order)
		}
	case message.Admit:
		to, j.command = id.From, decider.Admit{}
	default:
		o.end(id, errUnknownMessage)
		return
	}
	o.mailboxes.postInTurn(o.turnOf(id, parent), to, j, cascades, func(err error) {
		if errors.Is(err, fault.ErrNotFound) {
			o.deliver(id, ifMissing, cascades)
		} else {
			o.end(id, err)
		}
	})
}

// discard consumes a message that changes no run.
func (o *outbox) discard(id state.MessageID) error {
	return o.committer.commit(&pendingChange{change: &state.Change{Key: o.newKey(), Consumed: []state.MessageID{id}}})
}

// enqueue runs a delivery once its sender's queue has room. It reports false if that is full.
func (o *outbox) enqueue(key senderKey, depth int, task func()) bool {
	o.mu.Lock()
	q := o.senders[key]
	if q == nil {
		q = new(senderQueue)
		o.senders[key] = q
	}
	if q.length >= maxQueuedPerSender {
		o.mu.Unlock()
		return false
	}
	for len(q.waiting) <= depth {
		q.waiting = append(q.waiting, nil)
	}
	q.waiting[depth] = append(q.waiting[depth], task)
	q.length++
	room := q.active == 0 || !key.ordered && q.active < maxParallelPerSender
	if room {
		q.active++
	}
	o.mu.Unlock()
	if room {
		o.background.Go(func() {
			for task := o.nextIn(key, q); task != nil; task = o.nextIn(key, q) {
				task()
			}
		})
	}
	return true
}

func (o *outbox) nextIn(key senderKey, q *senderQueue) (task func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if q.length > 0 {
		deepest := &q.waiting[len(q.waiting)-1]
		task, (*deepest)[0], *deepest = (*deepest)[0], nil, (*deepest)[1:]
		q.length--
		for len(q.waiting) > 0 && len(q.waiting[len(q.waiting)-1]) == 0 {
			q.waiting = q.waiting[:len(q.waiting)-1]
		}
		return task
	}
	if q.active--; q.active == 0 {
		delete(o.senders, key)
	}
	return nil
}

// Delivering reports whether a parked row is a message that only waits behind others on this node.
func (e *Engine) Delivering(row store.Parked) bool { return e.outbox.isQueued(row) }
