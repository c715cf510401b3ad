package sqlstore

import "sync/atomic"

// throttle lets something happen once in an interval, among any number of goroutines.
type throttle struct{ last atomic.Int64 }

// begin starts the first interval, which has otherwise passed already.
func (t *throttle) begin(now int64) {
	if t.last.Load() == 0 {
		t.last.CompareAndSwap(0, now)
	}
}

// due reports whether the caller is the one to act. A clock that has been set far back ends the interval too.
func (t *throttle) due(now, intervalMillis int64) bool {
	last := t.last.Load()
	return max(now-last, last-now) >= intervalMillis && t.last.CompareAndSwap(last, now)
}
