package api

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/attacca-engine/attacca/internal/route"
)

// memoryWait is how long a read waits for memory before it is refused.
const memoryWait = 30 * time.Second

// readMemory is what the reads under way hold. A read that holds attempts may wait for a payload, so each kind has its half.
type readMemory struct {
	half               int64
	attempts, payloads *semaphore.Weighted
}

func newReadMemory(bytes int64) readMemory {
	return readMemory{bytes / 2, semaphore.NewWeighted(bytes / 2), semaphore.NewWeighted(bytes / 2)}
}

func (r *reply) ReserveRows(bytes int) (func(), error) {
	return r.hold(r.call.load.reads.attempts, bytes)
}

func (r *reply) ReservePayload(bytes int) (func(), error) {
	return r.hold(r.call.load.reads.payloads, bytes)
}

// hold lets a small read through at once, and one that is larger than the limit when it is alone.
// Only a read that has not begun its reply is refused: any other call has had its effect.
func (r *reply) hold(memory *semaphore.Weighted, bytes int) (release func(), err error) {
	if bytes <= smallReadBytes {
		return func() {}, nil
	}
	c := r.call
	weight, wait := min(int64(bytes), c.load.reads.half), c.Limits.ClientTimeout
	if c.Route.Has(route.ReadOnly) && !r.begun() {
		wait = memoryWait
	}
	ctx, cancel := context.WithTimeout(c.Ctx, wait)
	defer cancel()
	if memory.Acquire(ctx, weight) != nil {
		return nil, c.outOfMemory()
	}
	return func() { memory.Release(weight) }, nil
}
