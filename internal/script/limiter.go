package script

import (
	"context"
	"sync"

	"github.com/attacca-engine/attacca/internal/base/fair"
)

// limiter admits a number of evaluations at once, in the turns of the parties that their contexts name.
// One program gets at most half of the slots, so a flood of it leaves room for the others however many keys it has.
type limiter struct {
	slots *fair.Slots

	mu     sync.Mutex
	shares map[program]*share
}

type share struct {
	slots *fair.Slots
	users int // holding a slot or waiting for one
}

func newLimiter(slots int) *limiter {
	return &limiter{slots: fair.New(slots), shares: map[program]*share{}}
}

// enter waits for a slot and returns the function that gives it back. It prefers a free slot to the end of ctx.
func (l *limiter) enter(ctx context.Context, prog program) (leave func(), err error) {
	own, party := l.join(prog), fair.PartyIn(ctx)
	if err = own.slots.Wait(ctx, party); err == nil {
		if err = l.slots.Wait(ctx, party); err == nil {
			return func() {
				l.slots.Release(party)
				own.slots.Release(party)
				l.leave(prog, own)
			}, nil
		}
		own.slots.Release(party)
	}
	l.leave(prog, own)
	return nil, err
}

// tryEnter takes a slot only if one is free.
func (l *limiter) tryEnter(ctx context.Context, prog program) (leave func(), ok bool) {
	ended, cancel := context.WithCancel(ctx)
	cancel()
	leave, err := l.enter(ended, prog)
	return leave, err == nil
}

func (l *limiter) join(prog program) *share {
	l.mu.Lock()
	defer l.mu.Unlock()
	own := l.shares[prog]
	if own == nil {
		own = &share{slots: fair.New(max(l.slots.Size()/2, 1))}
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
