package broker

import (
	"context"
	"errors"
)

// Restricted are the server's providers as a namespace other than the default may use them.
type Restricted struct {
	Providers
	Namespace string
	// Check refuses an event that is not granted at the moment, with a fault.ErrInvalid.
	Check func(event string) error
	// Changed returns a channel that is closed once Check may answer differently.
	Changed func() <-chan struct{}
}

// Provider implements Providers.
func (r Restricted) Provider(name string) (Provider, error) {
	provider, err := r.Providers.Provider(name)
	if err != nil {
		return nil, err
	}
	return restricted{provider, r.Namespace, func(destination string) error { return r.Check(name + ":" + destination) }, r.Changed}, nil
}

type restricted struct {
	Provider
	namespace string
	check     func(destination string) error
	changed   func() <-chan struct{}
}

func (r restricted) Publish(ctx context.Context, destination string, message Message) error {
	if err := r.check(destination); err != nil {
		return err
	}
	return r.Provider.Publish(ctx, destination, message)
}

// Consume reads while the destination is granted, and otherwise waits until it is.
func (r restricted) Consume(ctx context.Context, destination string, consumer Consumer) error {
	consumer.Namespace = r.namespace
	consumer.MayPublish = func(other string) bool { return r.check(other) == nil }
	for {
		changed := r.changed()
		if refusal := r.check(destination); refusal != nil {
			consumer.Report(refusal)
			select {
			case <-changed:
				continue
			case <-ctx.Done():
				return nil
			}
		}
		if err := r.consumeWhileGranted(ctx, destination, consumer); !errors.Is(err, errWithdrawn) {
			return err
		}
	}
}

var errWithdrawn = errors.New("the grant was withdrawn")

func (r restricted) consumeWhileGranted(ctx context.Context, destination string, consumer Consumer) error {
	granted, withdraw := context.WithCancelCause(ctx)
	defer withdraw(nil)
	go func() {
		for changed := r.changed(); r.check(destination) == nil; changed = r.changed() {
			select {
			case <-changed:
			case <-granted.Done():
				return
			}
		}
		withdraw(errWithdrawn)
	}()
	err := r.Provider.Consume(granted, destination, consumer)
	if errors.Is(context.Cause(granted), errWithdrawn) {
		return errWithdrawn
	}
	return err
}
