package engine

import (
	"errors"
	"sync/atomic"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

const (
	// outageMillis is how long the store must be away for that to count as downtime.
	outageMillis = 2000
	// frozenMillis is a delay of the timer that no load explains: the process or its machine was suspended.
	frozenMillis = 30_000
)

// outages tells the times when a node could do nothing from those when it was only slow.
type outages struct {
	// away is true while the store fails, which it began to at began.
	away  atomic.Bool
	began atomic.Int64
	// recovered is when the last outage ended, however short. upSince is that for one that counts as downtime.
	recovered, upSince atomic.Int64
	// looked is when the timer's last look in the store ended.
	looked atomic.Int64
}

func (o *outages) end(began, now int64) {
	o.recovered.Store(now)
	if now-began > outageMillis {
		o.upSince.Store(now)
	}
}

// noteStore keeps track of outages, from the result of a write.
func (n *node) noteStore(err error) {
	switch {
	case n.life.Err() != nil:
	case errors.Is(err, fault.ErrUnavailable):
		if !n.outages.away.Swap(true) {
			n.outages.began.Store(n.now())
			n.logger.Error("the store is unavailable", "error", err)
		}
	case err == nil && n.outages.away.Load():
		n.outages.end(n.outages.began.Load(), n.now())
		if n.outages.away.Swap(false) {
			n.logger.Info("the store is available again")
		}
	}
}

// UpSince returns when this node's latest downtime ended: its launch, or the end of an outage.
func (e *Engine) UpSince() int64 { return e.outages.upSince.Load() }
