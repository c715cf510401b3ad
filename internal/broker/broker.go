package broker

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/core/state"
)

// Message is one event on its way out or in.
type Message struct {
	// ID is the same each time that a message is delivered, wherever the broker allows that.
	ID string
	// Key, if set, keeps messages together where the broker has partitions. ID must then start with it and a colon.
	Key string
	// Body is JSON on the way out. On the way in it is what handlers see, and may be any bytes.
	Body []byte
	// Depth counts the events that led to this one. It travels in a header where there is one, and is otherwise 0.
	Depth int
	// Trace is the sender's span, or nil. It too travels in headers.
	Trace *state.Trace
	// Masked are the keys that the sending run hides. They too travel in a header.
	Masked []string
}

// Handler applies a message, and returns nil once its effects are on disk. Only then may the message be acknowledged.
// After any error but ErrRejected, the message must come again, before those that followed it where order is promised.
type Handler func(ctx context.Context, message Message) error

// ErrRejected says that a message is dealt with, but that a handler's condition failed on it.
// A provider with a dead-letter destination sees that it gets there.
var ErrRejected = errors.New("a handler's condition failed on the message")

// ErrUnrouted says that the broker took a message, and dropped it because no queue was bound to take it.
var ErrUnrouted = errors.New("no queue is bound to take the message")

// Consumer is the server's side of a subscription. It is safe for concurrent use.
type Consumer struct {
	Handle Handler
	// Report is told why messages cannot be read at the moment, and nil once they can.
	Report func(failure error)
	Notes  Notes
	// For gives the Handle and Notes of another destination of the provider, whether or not that is consumed.
	For func(destination string) Consumer

	// These two are unset for the default namespace. MayPublish says whether a dead letter may go to a destination.
	Namespace  string
	MayPublish func(destination string) bool
}

// Own returns the name of a consumer group, or of a queue that stands for one, as the consumer's namespace has it.
// No namespace's name holds the separator, so no two get the same group.
func (c Consumer) Own(group string) string {
	if c.Namespace == "" {
		return group
	}
	return group + "." + c.Namespace
}

// Notes are small texts about one destination, which all nodes share and which outlast what the broker remembers.
type Notes interface {
	// Get returns "" if there is none.
	Get(ctx context.Context, key string) (string, error)
	Set(ctx context.Context, key, value string) error
	// Keep sets a note unless there is one, and returns it.
	Keep(ctx context.Context, key, value string) (string, error)
}

// Provider is a connection to one kind of broker. It connects when first used, and again whenever it must.
type Provider interface {
	// Publish returns nil once the broker has taken responsibility for the message. It makes one attempt.
	// A fault.ErrInvalid is permanent, such as a bad destination or too large a body; the caller tries others again.
	Publish(ctx context.Context, destination string, message Message) error
	// Consume hands a destination's messages over, one at a time for each partition or queue, until ctx ends.
	// It outlasts outages. It returns early only with a fault.ErrInvalid, for a destination that can never work.
	Consume(ctx context.Context, destination string, consumer Consumer) error
	Close()
}
