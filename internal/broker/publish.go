package broker

import (
	"context"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/eventname"
)

// Providers reaches the message brokers that the operator has configured.
type Providers interface {
	// Provider fails with fault.ErrInvalid for one that is not configured.
	Provider(name string) (Provider, error)
}

const publishTimeout = 30 * time.Second

// Publish makes one attempt to hand an event to its broker. The providers may be nil, and the key is Message.Key.
func Publish(ctx context.Context, providers Providers, event *state.Event, key string) error {
	if providers == nil {
		return fault.Invalid("this server has no brokers")
	}
	name, destination := eventname.Split(event.Name)
	provider, err := providers.Provider(name)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()
	return provider.Publish(ctx, destination, Message{ID: event.ID, Key: key, Body: event.Payload, Depth: event.Depth, Trace: event.Trace, Masked: event.Masked})
}
