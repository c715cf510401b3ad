package api

import "slices"

const (
	// maxPublicBodyBytes keeps a caller who has no key from making the server hold a large body.
	maxPublicBodyBytes = 4 << 10
	// smallBodyBytes is a body that is never refused for want of memory.
	smallBodyBytes = 16 << 10
	// smallReadBytes is a read that never waits for memory.
	smallReadBytes = 1 << 20
	// maxPage bounds a batch of polled tasks and the look-ups of one request. As the bound of a size or count, it stands for --max-page.
	maxPage       = 5000
	maxBulkIDs    = 1000
	maxPollMillis = 5000

	// bulkWorkers is enough for a bulk call's writes to share commits, and too few to crowd out other callers.
	bulkWorkers = 16
	// maxEditors keeps a burst of registrations in a queue. Racing, all but one would lose each round.
	maxEditors = 4
	// maxPooledBytes keeps one large request from pinning its buffer.
	maxPooledBytes = 256 << 10
)

// boundPages gives the table's page sizes their setting.
func boundPages(table []*route, most int64) {
	for _, route := range table {
		route.params = slices.Clone(route.params) // routes share them
		for i := range route.params {
			if p := &route.params[i]; p.high == maxPage && (p.name == "size" || p.name == "count") {
				p.high, p.initial.number, p.setting = most, min(p.initial.number, most), " (--max-page)"
			}
		}
	}
}
