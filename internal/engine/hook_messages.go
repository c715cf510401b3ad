package engine

import (
	"errors"

	"github.com/attacca-engine/attacca/internal/core/state"
)

var errNoHook = errors.New("nothing on this node handles it")

// carryToHook hands an event or a settlement to its hook, and then consumes it.
func (e *Engine) carryToHook(id state.MessageID, message *state.Message, cascades []*group) {
	if id.Seq > 0 {
		cascades = nil // whoever moved a run on does not wait for its handlers
	}
	for _, cascade := range cascades {
		cascade.add()
	}
	leave := func() {
		for _, cascade := range cascades {
			cascade.done()
		}
	}
	joined := e.inLane(laneKey{run: id.From, ordered: message.Event != nil}, 0, func() {
		err := e.callHook(id, message)
		if leave(); err == nil {
			err = e.discard(id)
		}
		e.putDown(id, err)
	})
	if !joined {
		leave()
		e.putDown(id, nil)
	}
}

func (e *Engine) callHook(id state.MessageID, message *state.Message) error {
	switch {
	case message.EarlyOutcome != nil && e.Hooks.EarlyOutcome != nil:
		return Deliver(e.life, e.Hooks.EarlyOutcome, message.EarlyOutcome)
	case message.Event == nil || e.Hooks.Event == nil:
		return errNoHook
	case message.Event.After != 0:
		if err := e.handleEarlierEvents(id); err != nil {
			return err
		}
	}
	return Deliver(e.life, e.Hooks.Event, message.Event)
}

// handleEarlierEvents keeps a run's events in order without waiting for another node, which may be dead.
// If it is not, both handle them, and the marks of the actions let each take effect once.
func (e *Engine) handleEarlierEvents(id state.MessageID) error {
	earlier, err := e.Store.Messages(e.life, id.From, id.Seq)
	for _, envelope := range earlier {
		message, err := envelope.Open()
		if err == nil && message.Event != nil {
			if err = Deliver(e.life, e.Hooks.Event, message.Event); err == nil {
				err = e.discard(envelope.ID)
			}
		}
		if err != nil {
			return err
		}
	}
	return err
}
