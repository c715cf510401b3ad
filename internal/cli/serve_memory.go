package cli

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
)

// ballast spaces out garbage collections, which a small heap would bring on many times a second.
// Its pages are never touched, so they take no memory.
func ballast() []byte { return make([]byte, 32<<20) }

// freeMemoryWhenIdle gives back the garbage of starting and of each burst of work, which the ballast would keep for as long as the server is idle.
func freeMemoryWhenIdle(ctx context.Context) {
	// The server is idle if it allocates less than idleBytes in an interval.
	const interval, idleBytes = 2 * time.Second, 2 << 20
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	debug.FreeOSMemory()
	metrics.Read(samples)
	atLastLook := samples[0].Value.Uint64()
	for atLastFree := atLastLook; backoff.Sleep(ctx, interval); {
		metrics.Read(samples)
		allocated, live := samples[0].Value.Uint64(), samples[1].Value.Uint64()
		// A collection costs by what is live, which is never less than the ballast.
		if allocated-atLastLook < idleBytes && allocated-atLastFree > live/2 {
			debug.FreeOSMemory()
			atLastFree = allocated
		}
		atLastLook = allocated
	}
}
