// Package batch lets calls that are made at once share requests. The Go SDK uses it, so it imports only the standard library.
package batch

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"
)

const (
	// MaxBytes bounds a batch. A larger item gains nothing by sharing, and should go alone.
	MaxBytes = 200 << 10
	maxItems = 500
	// lines is how many requests may be under way before items gather. With two, one is prepared while the other is served.
	lines = 2
	// patience is the longest that an item waits for a line, so that a slow request holds up no other.
	patience = 20 * time.Millisecond
)

// Sender sends an item at once if it has a free line. Otherwise the item goes in the next request, with all that have gathered.
// It never waits for a batch to fill, and has no goroutine while it is idle.
type Sender[In, Out any] struct {
	// Send returns an Out for each item, or the error of them all. The context of a lone item is its caller's.
	// That of several has no values, and ends once all their callers have gone.
	Send func(ctx context.Context, items []In) ([]Out, error)
	// Go starts a goroutine. It is only called while a call of Do is under way.
	Go func(func())

	mu      sync.Mutex
	waiting []*item[In, Out]
	// sending counts the open lines, and gathering is true while one of them has yet to take its batch.
	sending   int
	gathering bool
	overdue   *time.Timer
}

type item[In, Out any] struct {
	ctx   context.Context
	in    In
	bytes int
	// leave is set once it is in a batch.
	leave func()
	done  chan struct{}
	out   Out
	err   error
}

// Do sends an item of about so many bytes. If ctx ends before it has been sent, it never is.
func (s *Sender[In, Out]) Do(ctx context.Context, in In, bytes int) (out Out, err error) {
	if ctx.Err() != nil {
		return out, ctx.Err()
	}
	it := &item[In, Out]{ctx: ctx, in: in, bytes: bytes, done: make(chan struct{})}
	s.mu.Lock()
	s.waiting = append(s.waiting, it)
	leads := !s.gathering && s.sending < lines
	if leads {
		s.sending, s.gathering = s.sending+1, true
	} else {
		s.dispatch()
	}
	s.mu.Unlock()
	if leads {
		// A lone item is sent by its own caller. With others, that caller must stay free to go.
		b := s.gather()
		if len(b.items) == 1 && b.items[0] == it {
			s.send(b)
			return it.out, it.err
		}
		s.Go(func() { s.send(b) })
	}
	select {
	case <-it.done:
		return it.out, it.err
	case <-ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if it.leave != nil {
		it.leave()
	}
	s.waiting = slices.DeleteFunc(s.waiting, func(other *item[In, Out]) bool { return other == it })
	return out, ctx.Err()
}

// dispatch sees to it that the waiting items are sent. It needs the lock.
func (s *Sender[In, Out]) dispatch() {
	switch {
	case s.gathering || len(s.waiting) == 0:
	case s.sending < lines:
		s.open()
	case s.overdue == nil:
		s.overdue = time.AfterFunc(patience, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.overdue = nil
			if !s.gathering && len(s.waiting) > 0 {
				s.open()
			}
		})
	}
}

func (s *Sender[In, Out]) open() {
	s.sending, s.gathering = s.sending+1, true
	s.Go(func() { s.send(s.gather()) })
}

type batch[In, Out any] struct {
	ctx    context.Context
	cancel context.CancelFunc
	items  []*item[In, Out]
}

// gather takes the next batch, for a line that has been opened.
func (s *Sender[In, Out]) gather() batch[In, Out] {
	runtime.Gosched() // callers that are ready to run join in
	s.mu.Lock()
	defer s.mu.Unlock()
	count := 0
	for bytes := 0; count < min(len(s.waiting), maxItems); count++ {
		if bytes += s.waiting[count].bytes; bytes > MaxBytes && count > 0 {
			break
		}
	}
	items := s.waiting[:count]
	s.waiting, s.gathering = slices.Clone(s.waiting[count:]), false
	if s.overdue != nil {
		s.overdue.Stop()
		s.overdue = nil
	}
	if len(s.waiting) > 0 { // a full batch has nothing to wait for
		s.open()
	}
	if count == 1 {
		return batch[In, Out]{items[0].ctx, func() {}, items}
	}
	ctx, cancel := context.WithCancel(context.Background())
	leave := func() {
		if count--; count == 0 {
			cancel()
		}
	}
	for _, it := range items {
		it.leave = leave
	}
	return batch[In, Out]{ctx, cancel, items}
}

// send answers a batch's callers, and frees its line.
func (s *Sender[In, Out]) send(b batch[In, Out]) {
	defer func() {
		b.cancel()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.sending--
		s.dispatch()
	}()
	if len(b.items) == 0 {
		return
	}
	ins := make([]In, len(b.items))
	for i, it := range b.items {
		ins[i] = it.in
	}
	outs, err := s.Send(b.ctx, ins)
	for i, it := range b.items {
		it.err = err
		if err == nil {
			it.out = outs[i]
		}
		close(it.done)
	}
}
