package engine

import (
	"time"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// The timer takes deadlines by age, which leaves a key's one deadline behind another's 100,000. So when more than a page
// is due, the node reads them all, which is cheap, and leases each only as its key's turn comes.
// The timer goes on taking the oldest, slowly, and so finds any that this reading has missed.
const (
	peekPage     = 4096
	peekInterval = 50 * time.Millisecond
	// Reading pauses at these bounds. Each comes to a few tens of megabytes.
	maxBacklog, maxBacklogKeys = 1 << 21, 1 << 16
)

// backlog has the deadlines that are due but not leased. deadlines.mu guards it.
type backlog struct {
	// byKey has no empty list. Each key in it waits for one slot.
	byKey map[state.FairKey][]state.TaskAddress
	size  int
	// granted have their slots, and are leased together.
	granted []grantedDeadline
	// reading and leasing are true while a goroutine does so.
	reading, leasing bool
}

type grantedDeadline struct {
	address state.TaskAddress
	release func()
}

// readAhead begins to read what is due, unless that is under way.
func (d *deadlines) readAhead() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.backlog.reading {
		d.backlog.reading = true
		d.background.Go(d.readBacklog)
	}
}

// readBacklog reads each deadline once, as it falls due, until none is left to wait.
func (d *deadlines) readBacklog() {
	var last store.Deadline
	for d.intake.Err() == nil {
		if d.hasRoom() {
			page, err := d.store.PeekDeadlines(d.life, d.now(), last, peekPage)
			d.logFailure("looking for deadlines", 0, err)
			if err == nil && len(page) > 0 {
				last = page[len(page)-1]
				d.addToBacklog(page)
			}
			if err == nil && len(page) == peekPage {
				continue
			}
		}
		if d.endReading() {
			return
		}
		d.runtime.Wait(d.intake, nil, peekInterval)
	}
}

func (d *deadlines) hasRoom() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.backlog.size < maxBacklog && len(d.backlog.byKey) < maxBacklogKeys
}

// endReading reports false while deadlines wait.
func (d *deadlines) endReading() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.backlog.size == 0 {
		d.backlog.reading, d.backlog.byKey = false, nil
	}
	return !d.backlog.reading
}

func (d *deadlines) addToBacklog(page []store.Deadline) {
	var newKeys []state.FairKey
	d.mu.Lock()
	b := &d.backlog
	if b.byKey == nil {
		b.byKey = map[state.FairKey][]state.TaskAddress{}
	}
	for _, deadline := range page {
		key := turnOf(deadline)
		if d.leased[deadline.TaskAddress] {
			continue
		}
		if b.byKey[key] == nil {
			newKeys = append(newKeys, key)
		}
		b.byKey[key] = append(b.byKey[key], deadline.TaskAddress)
		b.size++
	}
	d.mu.Unlock()
	for _, key := range newKeys {
		d.serveBacklog(key)
	}
}

// serveBacklog takes one turn after another for a key, each for its oldest deadline.
func (d *deadlines) serveBacklog(key state.FairKey) {
	d.mailboxes.inTurn(key, func(release func()) {
		if more := d.grant(key, release); more {
			d.serveBacklog(key)
		}
	})
}

func (d *deadlines) grant(key state.FairKey, release func()) (more bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	b := &d.backlog
	waiting := b.byKey[key]
	b.granted = append(b.granted, grantedDeadline{waiting[0], release})
	if !b.leasing {
		b.leasing = true
		d.background.Go(d.leaseGranted)
	}
	if len(waiting) == 1 || d.intake.Err() != nil {
		delete(b.byKey, key)
		b.size -= len(waiting)
		return false
	}
	b.byKey[key] = waiting[1:]
	b.size--
	return true
}

func (d *deadlines) takeGranted() (granted []grantedDeadline) {
	d.mu.Lock()
	defer d.mu.Unlock()
	granted, d.backlog.granted = d.backlog.granted, nil
	d.backlog.leasing = granted != nil
	return granted
}

// leaseGranted posts those that are still due. One that it fails to lease stays due, and is found again.
func (d *deadlines) leaseGranted() {
	for granted := d.takeGranted(); granted != nil; granted = d.takeGranted() {
		ours := map[state.TaskAddress]bool{}
		if d.intake.Err() == nil {
			taken, err := d.store.TakeDeadlines(d.life, d.now(), slice.Map(granted, func(g grantedDeadline) state.TaskAddress { return g.address }))
			d.logFailure("taking deadlines", 0, err)
			for _, deadline := range taken {
				ours[deadline.TaskAddress] = true
			}
		}
		for _, g := range granted {
			if ours[g.address] {
				d.post(g.address, g.release)
			} else {
				g.release()
			}
		}
	}
}
