package engine

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/attacca-engine/attacca/internal/base/cache"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// Plans compiles definitions and skills, and caches their plans.
type Plans struct {
	*node
	byHash *cache.Cache[string, *knownPlan]
	byName *cache.Cache[planName, *knownPlan]
}

func newPlans(n *node) *Plans {
	return &Plans{n, cache.New[string, *knownPlan](128 << 20), cache.New[planName, *knownPlan](128 << 20)}
}

// planName is a registered workflow as of a metadata revision.
type planName struct {
	revision int64
	name     string
	version  int
	latest   bool
	kinds    kind.Version
}

type knownPlan struct {
	*plan.Plan
	classifier string
	// registered is true once it is known to be a registered definition's, which runs share. Others are each run's own.
	// stored is false until a commit that carried it as such has succeeded.
	registered, stored atomic.Bool
}

func (p *knownPlan) bytes() int {
	const compiledFactor = 6
	return compiledFactor * len(p.Source)
}

// ByHash returns a stored plan.
func (ps *Plans) ByHash(ctx context.Context, hash string) (*plan.Plan, error) {
	if known, found := ps.byHash.Get(hash); found {
		return known.Plan, nil
	}
	if hash == state.NoPlan {
		return plan.Blank(), nil
	}
	source, err := ps.store.Plan(ctx, hash)
	if err != nil {
		return nil, err
	}
	if plan.Hash(source) != hash {
		return nil, fmt.Errorf("plan %s is %w", hash, state.ErrDamaged)
	}
	known, err := ps.compile(source)
	if err != nil {
		return nil, err
	}
	return known.Plan, nil
}

func (ps *Plans) compile(source []byte) (*knownPlan, error) {
	if known, found := ps.byHash.Get(plan.Hash(source)); found {
		return known, nil
	}
	compiled, err := plan.Compile(source)
	if err != nil {
		return nil, err
	}
	return ps.remembered(compiled), nil
}

// remembered returns the cached plan with the same source, after caching this one if there is none.
func (ps *Plans) remembered(compiled *plan.Plan) *knownPlan {
	known, found := ps.byHash.Get(compiled.Hash)
	if !found {
		known = &knownPlan{Plan: compiled, classifier: catalog.Classifier(compiled.Def)}
		ps.byHash.Put(compiled.Hash, known, known.bytes())
	}
	return known
}

func (ps *Plans) freeze(ctx context.Context, view *catalog.View, def *model.WorkflowDef) (*knownPlan, error) {
	source, err := plan.Freeze(def, registry{ctx, view})
	if err != nil {
		return nil, err
	}
	return ps.compile(source)
}

// registered returns the plan of a workflow's version, or of its latest.
func (ps *Plans) registered(ctx context.Context, view *catalog.View, name string, version *int) (*knownPlan, error) {
	key := planName{view.Revision, name, model.Value(version), version == nil, view.Kinds()}
	if known, found := ps.byName.Get(key); found {
		return known, nil
	}
	def, err := view.Workflow(ctx, name, version)
	if err != nil {
		return nil, err
	}
	known, err := ps.freeze(ctx, view, def)
	if err != nil {
		return nil, err
	}
	known.registered.Store(true)
	ps.byName.Put(key, known, known.bytes())
	return known, nil
}

// of returns the plan of a request's own definition, or else of the registered one that it names.
func (ps *Plans) of(ctx context.Context, view *catalog.View, request *model.StartWorkflowRequest) (*knownPlan, error) {
	if request.WorkflowDef != nil {
		return ps.freeze(ctx, view, request.WorkflowDef)
	}
	return ps.registered(ctx, view, request.Name, request.Version)
}

// Of returns the plan that a request would start.
func (ps *Plans) Of(ctx context.Context, view *catalog.View, request *model.StartWorkflowRequest) (*plan.Plan, error) {
	known, err := ps.of(ctx, view, request)
	if err != nil {
		return nil, err
	}
	return known.Plan, nil
}

// latest returns the plan of a workflow's latest version, as of now.
func (ps *Plans) latest(ctx context.Context, name string) (*knownPlan, error) {
	view, err := ps.catalog.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	return ps.registered(ctx, view, name, nil)
}

// registry is a plan.Registry.
type registry struct {
	ctx  context.Context
	view *catalog.View
}

func (r registry) TaskDef(name string) (*model.TaskDef, error) { return r.view.TaskDef(r.ctx, name) }

func (r registry) Kinds() kind.Version { return r.view.Kinds() }

func (r registry) LatestVersion(workflow string) (*int, error) {
	def, err := r.view.Workflow(r.ctx, workflow, nil)
	if errors.Is(err, fault.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return new(def.Version), nil
}
