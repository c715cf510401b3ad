package script

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/base/wake"
)

const (
	watchInterval = 5 * time.Millisecond
	// abandonedAfter is how long past the deadline a child waits for its parent to end it.
	abandonedAfter = 2 * time.Second
)

// watchdog ends a busy child that is over its memory limit or has lost its
// parent. An idle child needs no watching: it ends when its input closes.
type watchdog struct {
	limits    limits
	parent    int
	epoch     time.Time
	busySince atomic.Int64 // nanoseconds after epoch; 0 while idle
	wake      chan struct{}
}

func startWatchdog(l limits) *watchdog {
	w := &watchdog{limits: l, parent: os.Getppid(), epoch: time.Now(), wake: make(chan struct{}, 1)}
	go w.watch()
	return w
}

func (w *watchdog) begin() {
	w.busySince.Store(int64(max(time.Since(w.epoch), 1)))
	wake.Up(w.wake)
}

func (w *watchdog) end() { w.busySince.Store(0) }

func (w *watchdog) watch() {
	for range w.wake {
		for time.Sleep(watchInterval); w.inspect(); {
			time.Sleep(watchInterval)
		}
		if memoryInUse() > w.limits.MemoryBytes/2 {
			debug.FreeOSMemory() // the next evaluation starts with room
		}
	}
}

// inspect reports whether the child is still busy.
func (w *watchdog) inspect() bool {
	since := time.Duration(w.busySince.Load())
	switch {
	case since == 0:
		return false
	case memoryInUse() > w.limits.MemoryBytes:
		os.Exit(exitMemoryLimit)
	case os.Getppid() != w.parent, time.Since(w.epoch)-since-abandonedAfter > w.limits.Timeout:
		os.Exit(exitAbandoned)
	}
	return true
}

func memoryInUse() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}
