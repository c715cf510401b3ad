// Package conductor declares the routes of the engine and the catalog: Conductor's own, and Attacca's additions to them.
// A file lists its routes, and their handlers follow.
package conductor

import (
	"context"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/view"
)

// Options holds what the routes call. All of it is required.
type Options struct {
	Engine  *engine.Engine
	View    *view.Reader
	Catalog *catalog.Catalog
	Limits  limit.Limits
	// Payloads may be nil, and then a request that names one is refused.
	Payloads Payloads
	// Parked, unless nil, answers for more namespaces than the View's.
	Parked func(context.Context) ([]view.Parked, error)
}

// The handlers, by what they are about.
type (
	metadata struct{ *catalog.Catalog }
	runs     struct {
		engine   *engine.Engine
		view     *view.Reader
		payloads Payloads
	}
	tasks Options
)

// Routes returns every route of the package.
func Routes(o Options) []route.Route {
	o.Limits = o.Limits.OrDefaults()
	m, r, t := &metadata{o.Catalog}, &runs{o.Engine, o.View, o.Payloads}, (*tasks)(&o)
	return slices.Concat(
		m.definitionRoutes(), m.environmentRoutes(),
		r.startRoutes(), r.awaitRoutes(), r.readRoutes(), r.correlatedRoutes(), r.searchRoutes(), r.controlRoutes(), r.bulkRoutes(), r.skillRoutes(), r.forEachRoutes(),
		t.pollRoutes(), t.resultRoutes(), t.queueRoutes(), t.adminRoutes(), r.importRoutes(),
	)
}
