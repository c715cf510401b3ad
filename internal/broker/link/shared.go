package link

import (
	"context"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

// ErrClosed is what a provider answers once it is closed.
var ErrClosed = fault.Unavailable("the server is stopping")

// Conn is a connection that can be lost for good.
type Conn interface {
	IsClosed() bool
	Close()
}

// Shared is a connection that is made when first wanted, and again whenever it has been lost.
type Shared[C Conn] struct {
	dial         func(context.Context) (C, error)
	lock         chan struct{} // whose waiters can give up
	conn         C
	made, closed bool
}

// Share returns a Shared that has not dialled yet.
func Share[C Conn](dial func(context.Context) (C, error)) *Shared[C] {
	return &Shared[C]{dial: dial, lock: make(chan struct{}, 1)}
}

// Get returns the connection, after at most one attempt to make it.
func (s *Shared[C]) Get(ctx context.Context) (none C, err error) {
	select {
	case s.lock <- struct{}{}:
		defer func() { <-s.lock }()
	case <-ctx.Done():
		return none, ctx.Err()
	}
	if s.closed {
		return none, ErrClosed
	}
	if s.made && s.conn.IsClosed() {
		s.conn.Close()
		s.made = false
	}
	if !s.made {
		if s.conn, err = s.dial(ctx); err != nil {
			return none, err
		}
		s.made = true
	}
	return s.conn, nil
}

// Close ends the connection for good.
func (s *Shared[C]) Close() {
	s.lock <- struct{}{}
	defer func() { <-s.lock }()
	if s.made {
		s.conn.Close()
	}
	s.made, s.closed = false, true
}
