package spool

import (
	"context"
	"io"
	"sync"
	"sync/atomic"
)

// Share is the part of a Budget that a call with several replies holds: that of its last large one.
// It never waits for more while it holds some, so no two calls can wait for each other.
type Share struct {
	budget  Budget
	call    context.Context
	release atomic.Pointer[func()]
}

// Share returns an empty one, which is given back when the call's context ends.
func (b Budget) Share(call context.Context) *Share { return &Share{budget: b, call: call} }

// Read returns a body.
func (s *Share) Read(body io.Reader, maxBytes int64) ([]byte, error) {
	data, release, err := s.budget.Read(s.call, body, maxBytes, func() func() {
		s.Release()
		return func() {}
	})
	if release != nil {
		once := sync.OnceFunc(release)
		context.AfterFunc(s.call, once)
		s.replace(&once)
	}
	return data, err
}

// Release gives it back early, as a call must before anything that may take long.
func (s *Share) Release() { s.replace(nil) }

func (s *Share) replace(release *func()) {
	if earlier := s.release.Swap(release); earlier != nil {
		(*earlier)()
	}
}
