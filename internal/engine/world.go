package engine

import (
	"context"
	"math"
	"slices"

	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// world is the decider.World of one decision: it answers from the cache or the store,
// and notes what its Change must carry or guard.
type world struct {
	e   *Engine
	ctx context.Context
	key state.Key
	// decision is the one that reads through it.
	decision *decider.Decision
	// cached is nil for a run that does not exist yet.
	cached *cachedRun
	// view is nil until metadata has been read.
	view *catalog.View
	// refreshed is true if the metadata revision was read from the store after every command had arrived. Later
	// edits then need not be seen, so the Change goes unguarded: a stream of them cannot starve a slow decision.
	refreshed bool
	// readStore is true once attempts or run items have been read, which another node may have changed since the header was.
	readStore bool

	entries    []state.EntryWrite
	plans      map[string]*plan.Plan
	introduced []*knownPlan
	polled     map[[2]string]bool
	evalMillis int64
	memo       *memo
	// evaluated counts the results of each request that the decision has taken from the memo.
	evaluated map[digest]int
	stall     stall

	// children commit with the decision, and joined is true in the world of such a child.
	children []joinedChild
	joined   bool
}

func (w *world) Tasks(s state.Select) ([]*state.Task, error) {
	if tasks, answered := w.cached.lookUp(s); answered {
		return tasks, nil
	}
	return w.readTasks(s)
}

func (w *world) readTasks(s state.Select) ([]*state.Task, error) {
	w.readStore = true
	tasks, err := w.e.store.Tasks(w.ctx, w.key, s)
	w.e.Runs.cache.learn(w.key, w.cached, s, tasks)
	return tasks, err
}

func (w *world) Items(s state.RunItemSelect) ([]state.RunItem, error) {
	w.readStore = true
	return w.e.store.Items(w.ctx, w.key, s)
}

func (w *world) Blob(id int64) (*jsonv.Doc, error) { return w.e.Runs.blob(w.ctx, w.key, id) }

func (w *world) Plan(hash string) (*plan.Plan, error) {
	if known := w.plans[hash]; known != nil {
		return known, nil
	}
	loaded, err := w.e.Plans.ByHash(w.ctx, hash)
	if err == nil {
		w.pin(loaded)
	}
	return loaded, err
}

// pin keeps a plan for the whole decision, whose nodes are compared by address.
func (w *world) pin(p *plan.Plan) {
	if w.plans == nil {
		w.plans = map[string]*plan.Plan{}
	}
	w.plans[p.Hash] = p
}

// introduce makes a plan available that may not be stored yet.
func (w *world) introduce(known *knownPlan) *plan.Plan {
	if w.plans[known.Hash] == nil {
		w.pin(known.Plan)
	}
	if !known.stored.Load() && !slices.Contains(w.introduced, known) {
		w.introduced = append(w.introduced, known)
	}
	return w.plans[known.Hash]
}

func (w *world) Shape(task *model.WorkflowTask, kinds kind.Version) (*plan.Plan, error) {
	if err := w.openView(); err != nil {
		return nil, err
	}
	source, err := plan.FreezeShape(task, kinds, registry{w.ctx, w.view})
	if err != nil {
		return nil, err
	}
	known, err := w.e.Plans.compile(source)
	if err != nil {
		return nil, err
	}
	return w.introduce(known), nil
}

func (w *world) openView() (err error) {
	if w.view == nil {
		w.view, err = w.e.catalog.Cached(w.ctx)
	}
	return err
}

func (w *world) TaskDef(name string) (*model.TaskDef, error) {
	if err := w.openView(); err != nil {
		return nil, err
	}
	return w.view.TaskDef(w.ctx, name)
}

func (w *world) Env(name string) (string, bool, error) {
	if err := w.openView(); err != nil {
		return "", false, err
	}
	value, found, err := w.view.Env(w.ctx, name)
	if err == nil && !found {
		err = w.e.catalog.Env.Withheld(name)
	}
	return value, found, err
}

func (w *world) Secret(name string) (string, bool, error) {
	if err := w.openView(); err != nil {
		return "", false, err
	}
	return w.view.Secret(w.ctx, name)
}

func (w *world) CheckSecret(name string) error {
	refusal := w.e.catalog.Secrets.Withheld(name)
	if refusal == nil {
		return nil
	}
	if _, stored, err := w.Secret(name); stored || err != nil {
		return err
	}
	return refusal
}

func (w *world) ServerVariable(name string) (string, bool, error) {
	if w.e.options.ServerVariable == nil {
		return "", false, nil
	}
	value, found := w.e.options.ServerVariable(name)
	if !found {
		return "", false, nil
	}
	if err := w.e.catalog.Grants().Variable(name); err != nil {
		return "", false, err
	}
	return value, true, nil
}

func (w *world) Polled(taskType, domain string, since int64) (bool, error) {
	key := [2]string{taskType, domain}
	if polled, asked := w.polled[key]; asked {
		return polled, nil
	}
	polled, err := w.e.Queues.PolledSince(w.ctx, taskType, domain, since)
	if w.polled == nil {
		w.polled = map[[2]string]bool{}
	}
	w.polled[key] = polled
	return polled, err
}

func (w *world) PausedUntil(taskType string) (int64, error) {
	entry, err := w.e.store.Entry(w.ctx, state.PauseOf(taskType))
	if err != nil {
		return 0, err
	}
	if len(entry.Body) > 0 {
		return math.MaxInt64, nil
	}
	return entry.Time, nil
}

func (w *world) StorePlan(p *plan.Plan) (*plan.Plan, error) {
	return w.introduce(w.e.Plans.remembered(p)), nil
}
