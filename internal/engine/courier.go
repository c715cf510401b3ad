package engine

import (
	"cmp"
	"errors"
	"sync"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

const (
	// laneWidth keeps one run's descendants, however many or slow to start, from holding up another's.
	laneWidth = 64
	// laneLength keeps them from taking all of maxCarriedBytes.
	laneLength = 1 << 17
	// maxCarriedBytes bounds the messages in memory. The rest are read from the store when they fall due.
	maxCarriedBytes = 256 << 20
)

// courier carries committed messages to the runs that they are for.
type courier struct {
	mu sync.Mutex
	// carrying holds the size of each message under way, so that none is delivered twice at once.
	carrying map[state.MessageID]int
	bytes    int
	lanes    map[laneKey]*lane
}

// laneKey names a line of messages: those of one run that must be carried one at a time, or the others of its family.
type laneKey struct {
	run     state.Key
	ordered bool
}

type lane struct {
	// waiting holds a queue for each depth, and the last is never empty. The deepest goes first, so that
	// a recursion ends or meets its limit before it has spread.
	waiting        [][]func()
	length, active int
}

func (c *courier) pickUp(envelope state.Envelope) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, already := c.carrying[envelope.ID]; already || c.bytes > maxCarriedBytes {
		return false
	}
	if c.carrying == nil {
		c.carrying, c.lanes = map[state.MessageID]int{}, map[laneKey]*lane{}
	}
	c.carrying[envelope.ID] = len(envelope.Body)
	c.bytes += len(envelope.Body)
	return true
}

// waitsItsTurn is true of a message that was taken again and again only because it stands in a long line.
func (c *courier) waitsItsTurn(row store.Parked) bool {
	if row.Message == nil {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	_, carried := c.carrying[*row.Message]
	return carried
}

func (e *Engine) putDown(id state.MessageID, err error) {
	e.logFailure("a message between workflows", id.From, err)
	c := &e.courier
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bytes -= c.carrying[id]
	delete(c.carrying, id)
}

// dispatch begins to deliver a message. It never blocks.
func (e *Engine) dispatch(envelope state.Envelope, cascades []*group) {
	if !e.courier.pickUp(envelope) {
		return
	}
	message, err := envelope.Open()
	if err != nil {
		e.putDown(envelope.ID, err)
		return
	}
	e.carry(envelope.ID, message, cascades)
}

// carry applies a message and consumes the row with the given id, which may be that of the message it answers.
func (e *Engine) carry(id state.MessageID, message *state.Message, cascades []*group) {
	var to state.Key
	var ifMissing *state.Message
	j := &job{message: &id}
	switch {
	case message == nil:
		e.errands.Go(func() { e.putDown(id, e.discard(id)) })
		return
	case message.Launch != nil:
		launch := message.Launch
		if !e.inLane(laneKey{run: cmp.Or(launch.Root, id.From)}, launch.Depth, func() { e.carryLaunch(id, launch) }) {
			e.putDown(id, nil)
		}
		return
	case message.Event != nil || message.EarlyOutcome != nil:
		e.carryToHook(id, message, cascades)
		return
	case message.Report != nil:
		to, j.command, j.record = message.Report.To.Run, &decider.ApplyReport{Report: message.Report}, message.Report.To.N
		ifMissing = decider.StopOrphan(message.Report)
	case message.Order != nil:
		to, j.command = message.Order.To, &decider.ApplyOrder{Order: message.Order}
		if message.Order.Retry {
			ifMissing = &state.Message{Report: decider.RetryRefusal(message.Order)}
		}
	case message.Admit:
		to, j.command = id.From, decider.Admit{}
	default:
		e.putDown(id, errors.New("its kind is unknown to this version"))
		return
	}
	e.postInternal(to, j, cascades, func(err error) {
		if errors.Is(err, fault.ErrNotFound) {
			e.carry(id, ifMissing, cascades)
		} else {
			e.putDown(id, err)
		}
	})
}

// discard consumes a message that changes no run.
func (e *Engine) discard(id state.MessageID) error {
	return e.commit(&pendingChange{change: &state.Change{Key: e.newKey(), Consumed: []state.MessageID{id}}})
}

// inLane runs a task once its lane has room. It reports false if the lane is too long to join.
func (e *Engine) inLane(key laneKey, depth int, task func()) bool {
	c := &e.courier
	c.mu.Lock()
	l := c.lanes[key]
	if l == nil {
		l = new(lane)
		c.lanes[key] = l
	}
	if l.length >= laneLength {
		c.mu.Unlock()
		return false
	}
	for len(l.waiting) <= depth {
		l.waiting = append(l.waiting, nil)
	}
	l.waiting[depth] = append(l.waiting[depth], task)
	l.length++
	room := l.active == 0 || !key.ordered && l.active < laneWidth
	if room {
		l.active++
	}
	c.mu.Unlock()
	if room {
		e.errands.Go(func() {
			for task := c.nextIn(key, l); task != nil; task = c.nextIn(key, l) {
				task()
			}
		})
	}
	return true
}

func (c *courier) nextIn(key laneKey, l *lane) (task func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if l.length > 0 {
		deepest := &l.waiting[len(l.waiting)-1]
		task, (*deepest)[0], *deepest = (*deepest)[0], nil, (*deepest)[1:]
		for l.length--; len(l.waiting) > 0 && len(l.waiting[len(l.waiting)-1]) == 0; {
			l.waiting = l.waiting[:len(l.waiting)-1]
		}
		return task
	}
	if l.active--; l.active == 0 {
		delete(c.lanes, key)
	}
	return nil
}
