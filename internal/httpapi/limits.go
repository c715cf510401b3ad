package httpapi

import "time"

const (
	maxBodyBytes = 32 << 20
	// maxPage bounds a page of results, a batch of polled tasks and the look-ups of one request.
	maxPage       = 5000
	maxBulkIDs    = 1000
	maxPollMillis = 5000

	// bulkWorkers is enough for a bulk call's writes to share commits, and too few to crowd out other callers.
	bulkWorkers = 16
	// maxEditors keeps a burst of registrations in a queue. Racing, all but one would lose each round.
	maxEditors = 4
	// maxPooledBytes keeps one large request from pinning its buffer.
	maxPooledBytes = 256 << 10
	// maxWriteTime keeps a client that has stopped reading from pinning a reply larger than that.
	maxWriteTime = 5 * time.Minute
)
