package api

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/route"
)

const (
	// maxPublicBodyBytes keeps a caller who has no key from making the server hold a large body.
	maxPublicBodyBytes = 4 << 10
	// smallBodyBytes is a body that is never refused for want of memory.
	smallBodyBytes = 16 << 10
	// smallReadBytes is a read that never waits for memory.
	smallReadBytes = 1 << 20
	// maxSkimBytes bounds how far past the limit an oversized result is read for its task's id.
	maxSkimBytes = 1 << 30
	// maxCatalogWriters keeps a burst of registrations in a queue. Racing, all but one would lose each round.
	maxCatalogWriters = 4
	// maxPooledBytes keeps one large request from pinning its buffer.
	maxPooledBytes = 256 << 10
)

// boundPages gives the page sizes their setting.
func boundPages(routes []route.Route, most int64) {
	for i := range routes {
		params := slices.Clone(routes[i].Params) // they are the caller's
		for j := range params {
			if p := &params[j]; p.PageSize {
				p.High, p.Default.Number = most, min(p.Default.Number, most)
			}
		}
		routes[i].Params = params
	}
}
