package engine

import (
	"errors"
	"sync"

	"github.com/attacca-engine/attacca/internal/decider"
	"github.com/attacca-engine/attacca/internal/fault"
	"github.com/attacca-engine/attacca/internal/state"
)

const (
	// maxLaunchesPerRun keeps one run's children, however slow to start, from holding up another's.
	maxLaunchesPerRun = 64
	// maxCarriedBytes bounds the messages in memory. The rest are read from the store when they fall due.
	maxCarriedBytes = 256 << 20
)

// courier carries committed messages to the runs that they are for.
type courier struct {
	mu sync.Mutex
	// carrying holds the size of each message under way, so that none is delivered twice at once.
	carrying map[state.MessageID]int
	bytes    int
	launches map[state.Key]*launchLane
}

type launchLane struct {
	waiting []func()
	active  int
}

func (c *courier) pickUp(envelope state.Envelope) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, already := c.carrying[envelope.ID]; already || c.bytes > maxCarriedBytes {
		return false
	}
	if c.carrying == nil {
		c.carrying, c.launches = map[state.MessageID]int{}, map[state.Key]*launchLane{}
	}
	c.carrying[envelope.ID] = len(envelope.Body)
	c.bytes += len(envelope.Body)
	return true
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
		e.inLane(id.From, func() { e.carryLaunch(id, message.Launch) })
		return
	case message.Report != nil:
		to, j.command, j.record = message.Report.To.Run, &decider.Hear{Report: message.Report}, message.Report.To.N
		ifMissing = decider.Orphan(message.Report)
	case message.Order != nil:
		to, j.command = message.Order.To, &decider.Obey{Order: message.Order}
		if message.Order.Retry {
			ifMissing = &state.Message{Report: decider.Unheeded(message.Order)}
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

// inLane runs a task once fewer than maxLaunchesPerRun of the run's are under way.
func (e *Engine) inLane(run state.Key, task func()) {
	c := &e.courier
	c.mu.Lock()
	lane := c.launches[run]
	if lane == nil {
		lane = new(launchLane)
		c.launches[run] = lane
	}
	lane.waiting = append(lane.waiting, task)
	room := lane.active < maxLaunchesPerRun
	if room {
		lane.active++
	}
	c.mu.Unlock()
	if room {
		e.errands.Go(func() {
			for task := c.nextIn(run, lane); task != nil; task = c.nextIn(run, lane) {
				task()
			}
		})
	}
}

func (c *courier) nextIn(run state.Key, lane *launchLane) (task func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(lane.waiting) > 0 {
		task, lane.waiting[0], lane.waiting = lane.waiting[0], nil, lane.waiting[1:]
		return task
	}
	if lane.active--; lane.active == 0 {
		delete(c.launches, run)
	}
	return nil
}
