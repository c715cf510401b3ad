package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// OpenStatuses are those of a run that has not ended.
var OpenStatuses = []model.WorkflowStatus{model.WorkflowRunning, model.WorkflowPaused}

// creation is a run that is asked for.
type creation struct {
	request *model.StartWorkflowRequest
	mocked  []string
	origin  state.Origin
	// entries, if set, returns what commits with the run.
	entries func(id string) []state.EntryWrite
	// written is what entries returned for the last try.
	written []state.EntryWrite
	// then is applied to the run before its first task starts.
	then []decider.Command
	// id and key are those of the run that the last try would have made.
	id  string
	key state.Key
	// launch is nil when a client asks. Its message is nil unless that is a row of this store.
	launch  *state.Launch
	message *state.MessageID
	// queue is true once the rate limit has been found full.
	queue bool
	// refreshed is true once a try has conflicted with an edit of the metadata.
	refreshed bool
	// joined is true for a child that commits with its parent's step. A step that is alone starts no child itself.
	joined, alone bool
	// keyIsNew is true while its idempotency key is taken to be unused, which the commit checks. That spares most starts a read.
	keyIsNew bool
}

// Start returns the id of a new run once that is on disk, or of the run that the idempotency key leads to.
func (e *Engine) Start(ctx context.Context, request *model.StartWorkflowRequest) (string, error) {
	return e.startForClient(ctx, &creation{request: request, keyIsNew: request.IdempotencyKey != "" && e.now() > e.repeatsUntil.Load()})
}

// StartMocked starts a run under test, whose tasks with the given refs wait for Tasks.Mock.
func (e *Engine) StartMocked(ctx context.Context, request *model.StartWorkflowRequest, refs []string) (string, error) {
	return e.startForClient(ctx, &creation{request: request, mocked: refs})
}

func (e *Engine) startForClient(ctx context.Context, c *creation) (string, error) {
	if err := e.catalog.ValidateStart(ctx, c.request); err != nil {
		return "", err
	}
	if e.store.LowOnSpace() {
		return "", fault.Unavailable("the disk is nearly full: running workflows go on, but no new one starts")
	}
	return e.create(ctx, c)
}

// create returns the id of the new run, or of the one that its idempotency key leads to.
func (e *Engine) create(ctx context.Context, c *creation) (string, error) {
	view, err := e.catalog.Cached(ctx)
	for began := e.now(); err == nil; {
		var id string
		id, err = e.tryCreate(ctx, c, view)
		c.alone = true
		_, taken := errors.AsType[*store.TakenError](err)
		switch {
		case err == nil:
			return id, nil
		case c.keyIsNew && (taken || fault.IsRefusal(err)):
			c.keyIsNew, err = false, nil // a repeat is answered with its run, even if it could not start one now
		case e.now()-began > maxRetryMillis:
			return "", fault.Unavailable("the workflow could not be started in time: %v", err)
		case taken, errors.Is(err, store.ErrFull):
			err = nil // the next try sees the holder, or queues
		case errors.Is(err, store.ErrEntry):
			err = e.checkEntries(c.written) // otherwise it was a hook's, which the next try reads again
		case errors.Is(err, store.ErrStale):
			err = e.clash(ctx, c)
		case errors.Is(err, store.ErrStaleMetadata):
			c.refreshed = true
			view, err = e.catalog.Fresh(ctx)
		case IsOverQuota(err): // it rests on no definition
		case fault.IsRefusal(err):
			// The refusal is final unless another node has changed the definitions that it rests on.
			fresh, freshErr := e.catalog.Fresh(ctx)
			if freshErr != nil || fresh.Revision != view.Revision {
				view, err = fresh, freshErr
			}
		}
	}
	if refusal, over := errors.AsType[*state.QuotaError](err); over {
		for _, refused := range e.Hooks.OverQuota {
			refused(refusal.Name)
		}
	}
	return "", err
}

// clash is nil if a new run only needs another key, and store.ErrGone if it exists already.
func (e *Engine) clash(ctx context.Context, c *creation) error {
	if c.launch == nil {
		return nil
	}
	_, err := e.store.Alias(ctx, c.launch.ID)
	if errors.Is(err, fault.ErrNotFound) {
		return nil
	}
	if err == nil && c.message != nil {
		err = e.outbox.discard(*c.message)
	}
	return errors.Join(store.ErrGone, err)
}

func (e *Engine) tryCreate(ctx context.Context, c *creation, view *catalog.View) (id string, err error) {
	if c.launch != nil && c.launch.Sender != "" {
		if err := e.checkShared(ctx, view, c.request.Name, c.launch.Sender); err != nil {
			return "", err
		}
	}
	known, err := e.Plans.of(ctx, view, c.request)
	if err != nil {
		return "", err
	}
	if holder, err := e.holderOfKey(ctx, known.Def.Name, c); holder != "" || err != nil {
		if c.launch != nil && holder == c.launch.ID {
			return "", store.ErrGone
		}
		return holder, err
	}
	scripts := new(memo)
	defer scripts.drop()
	w, change, err := e.decideCreation(ctx, c, view, known, scripts)
	if err != nil {
		return "", err
	}
	if c.message != nil {
		change.Consumed = []state.MessageID{*c.message}
	}
	if err = w.commit(change, nil); errors.Is(err, store.ErrFull) {
		limit := known.Def.RateLimitConfig
		if limit.Policy == model.RateLimitReject {
			return "", fault.New(fault.ErrTooMany, "workflow %s already has %d open runs under its rate limit", known.Def.Name, limit.ConcurrentExecLimit)
		}
		c.queue = true
	}
	return c.id, err
}

// decideCreation decides a run's first step.
func (e *Engine) decideCreation(ctx context.Context, c *creation, view *catalog.View, known *knownPlan, scripts *memo) (*world, *state.Change, error) {
	key := e.newKey()
	begin := &decider.Begin{
		Key: key, ID: state.RunID(key, e.runtime.Uint64()), Plan: known.Plan, Classifier: known.classifier,
		Request: c.request, Launch: c.launch, Mocked: c.mocked, Queue: c.queue, Origin: c.origin,
	}
	if c.launch != nil {
		begin.ID, begin.Trace = c.launch.ID, c.launch.Trace
	} else {
		begin.Trace = state.TraceIn(ctx)
		for _, trace := range e.Hooks.Trace {
			begin.Trace = trace(begin.Trace)
		}
	}
	var hookEntries []func() []state.EntryWrite
	for _, starting := range e.Hooks.Starting {
		commands, entries, err := starting(ctx, view, known.Def.Name, begin.ID)
		if err != nil {
			return nil, nil, err
		}
		begin.Then = append(begin.Then, commands...)
		if entries != nil {
			hookEntries = append(hookEntries, entries)
		}
	}
	begin.Then = append(begin.Then, c.then...)
	w := new(world)
	var decision *decider.Decision
	var err error
	for decision == nil || w.stalls(decision, err) {
		w = &world{e: e, ctx: ctx, key: key, view: view, refreshed: c.refreshed, memo: scripts, stall: w.stall, joined: c.joined}
		w.introduce(known)
		decision = w.newDecision(nil)
		err = decision.Apply(begin)
		if err == nil && !c.alone && !c.joined && !w.startChildren(decision) {
			decision, c.alone = nil, true
		}
	}
	if err != nil {
		return nil, nil, err
	}
	c.id, c.key = begin.ID, key
	if c.entries != nil {
		c.written = c.entries(c.id)
		w.entries = slices.Clone(c.written)
	}
	for _, entries := range hookEntries {
		w.entries = append(w.entries, entries()...)
	}
	change, err := w.finish(decision)
	return w, change, err
}

// holderOfKey returns the run to answer with instead of starting one, or the refusal that its idempotency key means.
func (e *Engine) holderOfKey(ctx context.Context, name string, c *creation) (string, error) {
	request := c.request
	if request.IdempotencyKey == "" || c.keyIsNew {
		return "", nil
	}
	filter := store.RunFilter{Name: name, IdempotencyKey: request.IdempotencyKey, Limit: 1}
	if request.IdempotencyStrategy == model.IdempotencyFailOnRunning {
		filter.Statuses = OpenStatuses
	}
	holders, err := e.store.ListRuns(ctx, filter)
	if err != nil || len(holders) == 0 {
		return "", err
	}
	const memoryMillis = 1000
	e.repeatsUntil.Store(e.now() + memoryMillis)
	if request.IdempotencyStrategy == model.IdempotencyReturnExisting {
		return holders[0].ID, nil
	}
	return "", fault.Conflict("the idempotency key %q of workflow %s belongs to %s", request.IdempotencyKey, name, holders[0].ID)
}
