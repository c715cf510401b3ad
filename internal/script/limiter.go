package script

import (
	"context"
	"sync"
)

// lane admits a number of evaluations at once, in order of arrival. One program
// gets at most half of the places, so a flood of it leaves room for the others.
type lane struct {
	places chan struct{}

	mu     sync.Mutex
	shares map[program]*share
}

type share struct {
	places chan struct{}
	users  int // holding a place or waiting for one
}

func newLane(places int) *lane {
	return &lane{places: make(chan struct{}, places), shares: map[program]*share{}}
}

// enter waits for a place and returns the function that gives it back.
func (l *lane) enter(ctx context.Context, prog program) (leave func(), err error) {
	leave, ok := l.take(prog, ctx.Done())
	if !ok {
		return nil, context.Cause(ctx)
	}
	return leave, nil
}

// tryEnter takes a place only if one is free.
func (l *lane) tryEnter(prog program) (leave func(), ok bool) {
	now := make(chan struct{})
	close(now)
	return l.take(prog, now)
}

func (l *lane) take(prog program, giveUp <-chan struct{}) (leave func(), ok bool) {
	own := l.join(prog)
	if occupy(own.places, giveUp) {
		if occupy(l.places, giveUp) {
			return func() {
				<-l.places
				<-own.places
				l.part(prog, own)
			}, true
		}
		<-own.places
	}
	l.part(prog, own)
	return nil, false
}

// occupy prefers a free place to giving up.
func occupy(places chan<- struct{}, giveUp <-chan struct{}) bool {
	select {
	case places <- struct{}{}:
		return true
	default:
	}
	select {
	case places <- struct{}{}:
		return true
	case <-giveUp:
		return false
	}
}

func (l *lane) join(prog program) *share {
	l.mu.Lock()
	defer l.mu.Unlock()
	own := l.shares[prog]
	if own == nil {
		own = &share{places: make(chan struct{}, max(cap(l.places)/2, 1))}
		l.shares[prog] = own
	}
	own.users++
	return own
}

func (l *lane) part(prog program, own *share) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if own.users--; own.users == 0 {
		delete(l.shares, prog)
	}
}
