package engine

import (
	"errors"
	"sync"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// deadlines has the runs check the deadlines that have fallen due, each in its key's turn.
type deadlines struct {
	*node
	mailboxes *mailboxes

	mu sync.Mutex
	// leased has those that wait for their turn, since the store offers a deadline again whenever its lease ends.
	leased  map[state.TaskAddress]bool
	backlog backlog
}

// turnOf gives the runs' own deadlines a turn apart. One may end its run, so it does not wait behind that run's others.
func turnOf(deadline store.Deadline) state.FairKey {
	if deadline.N == 0 {
		return -deadline.Key
	}
	return deadline.Key
}

// check takes a deadline that this node has leased.
func (d *deadlines) check(deadline store.Deadline) {
	address := deadline.TaskAddress
	d.mu.Lock()
	waits := d.leased[address]
	d.leased[address] = true
	d.mu.Unlock()
	if waits {
		return
	}
	d.mailboxes.inTurn(turnOf(deadline), func(release func()) {
		d.mu.Lock()
		delete(d.leased, address)
		d.mu.Unlock()
		d.post(address, release)
	})
}

func (d *deadlines) post(address state.TaskAddress, release func()) {
	d.mailboxes.postInternal(address.Run, &job{command: decider.Check{N: address.N}, task: address.N, afresh: true}, nil, func(err error) {
		release()
		if !errors.Is(err, fault.ErrNotFound) {
			d.logFailureAt("a deadline", address, err)
		}
	})
}
