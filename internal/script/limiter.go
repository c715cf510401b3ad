package script

import (
	"context"
	"sync"
)

// limiter admits a number of evaluations at once, in order of arrival. One program
// gets at most half of the slots, so a flood of it leaves room for the others.
type limiter struct {
	slots chan struct{}

	mu     sync.Mutex
	shares map[program]*share
}

type share struct {
	slots chan struct{}
	users int // holding a slot or waiting for one
}

func newLimiter(slots int) *limiter {
	return &limiter{slots: make(chan struct{}, slots), shares: map[program]*share{}}
}

// enter waits for a slot and returns the function that gives it back.
func (l *limiter) enter(ctx context.Context, prog program) (leave func(), err error) {
	leave, ok := l.take(prog, ctx.Done())
	if !ok {
		return nil, context.Cause(ctx)
	}
	return leave, nil
}

// tryEnter takes a slot only if one is free.
func (l *limiter) tryEnter(prog program) (leave func(), ok bool) {
	now := make(chan struct{})
	close(now)
	return l.take(prog, now)
}

func (l *limiter) take(prog program, giveUp <-chan struct{}) (leave func(), ok bool) {
	own := l.join(prog)
	if occupy(own.slots, giveUp) {
		if occupy(l.slots, giveUp) {
			return func() {
				<-l.slots
				<-own.slots
				l.leave(prog, own)
			}, true
		}
		<-own.slots
	}
	l.leave(prog, own)
	return nil, false
}

// occupy prefers a free slot to giving up.
func occupy(slots chan<- struct{}, giveUp <-chan struct{}) bool {
	select {
	case slots <- struct{}{}:
		return true
	default:
	}
	select {
	case slots <- struct{}{}:
		return true
	case <-giveUp:
		return false
	}
}

func (l *limiter) join(prog program) *share {
	l.mu.Lock()
	defer l.mu.Unlock()
	own := l.shares[prog]
	if own == nil {
		own = &share{slots: make(chan struct{}, max(cap(l.slots)/2, 1))}
		l.shares[prog] = own
	}
	own.users++
	return own
}

func (l *limiter) leave(prog program, own *share) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if own.users--; own.users == 0 {
		delete(l.shares, prog)
	}
}
