package engine

import "sync/atomic"

const (
	// outageMillis is how long the store must be away for that to count as downtime.
	outageMillis = 2000
	// frozenMillis is a delay of the timer that no load explains: the process or its machine was suspended.
	frozenMillis = 30_000
)

// downtime tells the times when a node could do nothing from those when it was only slow.
type downtime struct{ began, ended atomic.Int64 }

func (d *downtime) storeIsBack(now int64) {
	if now-d.began.Load() > outageMillis {
		d.ended.Store(now)
	}
}

// UpSince returns when this node's latest downtime ended: its launch, or the end of an outage.
func (e *Engine) UpSince() int64 { return e.downtime.ended.Load() }
