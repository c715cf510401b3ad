package engine

import (
	"errors"

	"github.com/attacca-engine/attacca/internal/core/state"
)

var errNoHook = errors.New("nothing on this node handles it")

// deliverToHook hands an event or the outcome of an early result to its hook, and then consumes it.
func (o *outbox) deliverToHook(id state.MessageID, message *state.Message, cascades groups) {
	if id.Seq > 0 {
		cascades = nil // whoever moved a run on does not wait for its handlers
	}
	cascades.add()
	joined := o.enqueue(senderKey{run: id.From, ordered: message.Event != nil}, 0, func() {
		err := o.callHook(id, message)
		cascades.done()
		if err == nil {
			err = o.discard(id)
		}
		o.end(id, err)
	})
	if !joined {
		cascades.done()
		o.end(id, nil)
	}
}

func (o *outbox) callHook(id state.MessageID, message *state.Message) error {
	switch {
	case message.EarlyOutcome != nil && o.hooks.EarlyOutcome != nil:
		return Deliver(o.life, o.hooks.EarlyOutcome, message.EarlyOutcome)
	case message.Event == nil || o.hooks.Event == nil:
		return errNoHook
	case message.Event.After != 0:
		if err := o.handleEarlierEvents(id); err != nil {
			return err
		}
	}
	return Deliver(o.life, o.hooks.Event, message.Event)
}

// handleEarlierEvents keeps a run's events in order without waiting for another node, which may be dead.
// If it is not, both handle them, and the entry that each action commits lets it take effect once.
func (o *outbox) handleEarlierEvents(id state.MessageID) error {
	earlier, err := o.store.Messages(o.life, id.From, id.Seq)
	for _, envelope := range earlier {
		message, err := envelope.Open()
		if err == nil && message.Event != nil {
			if err = Deliver(o.life, o.hooks.Event, message.Event); err == nil {
				err = o.discard(envelope.ID)
			}
		}
		if err != nil {
			return err
		}
	}
	return err
}
