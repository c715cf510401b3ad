package api

import (
	"context"
	"io"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/route"
)

// load is what the requests under way hold. Replies are counted apart, so that slow readers cannot keep out results.
type load struct {
	requests, bodies, replies budget
	// keyless counts the requests of senders to webhooks, who may be anyone.
	keyless budget
	reads   readMemory
	// uploads and downloads are the memory of the transfers of files, which last too long to share any other.
	// They are apart, or steps that each read one file while they write another could all wait for each other.
	uploads, downloads *semaphore.Weighted
}

// namespaceLoad is one namespace's part of the load.
type namespaceLoad struct {
	requests, bodies, replies atomic.Int64
	keyless                   atomic.Int64
	rows, payloads            turnstile
	uploads, downloads        turnstile
}

// share is one call's part of the load.
type share struct{ requests, bodies, replies, streams int64 }

// enter counts a request. Health is always answered.
func (c *call) enter() error {
	if c.Route.Has(route.Public) {
		return nil
	}
	most := int64(c.Limits.Requests)
	if c.Route.Has(route.Priority) {
		most *= 2
	}
	if all, own := c.requestBudget(); !all.add(own, 1).within(most) {
		all.add(own, -1)
		return c.tooManyRequests()
	}
	c.share.requests = 1
	return nil
}

func (c *call) requestBudget() (all *budget, own *atomic.Int64) {
	if c.Route.Has(route.Keyless) {
		return &c.load.keyless, &c.ownLoad().keyless
	}
	return &c.load.requests, &c.ownLoad().requests
}

func (c *call) CheckLoad() error {
	if !c.load.requests.add(&c.ownLoad().requests, 0).within(int64(c.Limits.Requests)) {
		return c.tooManyRequests()
	}
	return nil
}

func (c *call) tooManyRequests() error {
	return fault.New(errOverloaded, "the server has its limit of %d requests under way (--max-requests); try again", c.Limits.Requests)
}

func (c *call) leave() {
	if c.share.streams > 0 {
		all, _ := c.streamBudget()
		all.Release(c.share.streams)
	}
	if c.share.requests > 0 {
		all, own := c.requestBudget()
		all.add(own, -c.share.requests)
	}
	if own := c.ownLoad(); c.share.bodies+c.share.replies > 0 {
		c.load.bodies.add(&own.bodies, -c.share.bodies)
		c.load.replies.add(&own.replies, -c.share.replies)
	}
}

// fits lets through a call that is alone, so that one larger than the whole limit is not refused for ever.
func (c *call) fits(held holding, own int64) bool {
	most := c.Limits.RequestMemory
	if c.Route.Has(route.Keyless) {
		most /= 2
	}
	return held.within(most) || held.total == own
}

func (c *call) outOfMemory() error {
	return fault.New(errOverloaded, "the requests under way hold the limit of %s (--max-request-memory); try again", limit.Size(c.Limits.RequestMemory))
}

// meteredBody counts bytes as they arrive, so that a slow client holds no more than it has sent.
type meteredBody struct {
	io.Reader
	c *call
}

func (m meteredBody) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	c := m.c
	c.share.bodies += int64(n)
	if !c.fits(c.load.bodies.add(&c.ownLoad().bodies, int64(n)), c.share.bodies) && c.share.bodies > smallBodyBytes {
		// At once, so that the others find room and one of them gets through.
		c.load.bodies.add(&c.ownLoad().bodies, -c.share.bodies)
		c.share.bodies = 0
		return n, c.outOfMemory()
	}
	return n, err
}

// countReply counts a large reply. Only a read's can be refused, since any other call has had its effect.
func (c *call) countReply(size int) error {
	c.share.replies += int64(size)
	if !c.fits(c.load.replies.add(&c.ownLoad().replies, int64(size)), c.share.replies) && c.Route.Has(route.ReadOnly) {
		return c.outOfMemory()
	}
	return nil
}

// memoryWait is how long a read waits for memory before it is refused.
const memoryWait = 30 * time.Second

// readMemory is what the reads under way hold. A read that holds rows may wait for a payload, so each kind has its half.
type readMemory struct {
	half           int64
	rows, payloads *semaphore.Weighted
}

func newReadMemory(bytes int64) readMemory {
	return readMemory{bytes / 2, semaphore.NewWeighted(bytes / 2), semaphore.NewWeighted(bytes / 2)}
}

func (r *reply) ReserveRows(bytes int) (func(), error) {
	return r.reserve(r.call.load.reads.rows, &r.call.ownLoad().rows, bytes)
}

func (r *reply) ReservePayload(bytes int) (func(), error) {
	return r.reserve(r.call.load.reads.payloads, &r.call.ownLoad().payloads, bytes)
}

// reserve lets a small read through at once, and one that is larger than the limit when it is alone.
// Only a read that has not begun its reply is refused: any other call has had its effect.
func (r *reply) reserve(memory *semaphore.Weighted, turn *turnstile, bytes int) (release func(), err error) {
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
	if turn.acquire(ctx, memory, weight) != nil {
		return nil, c.outOfMemory()
	}
	return func() { memory.Release(weight) }, nil
}
