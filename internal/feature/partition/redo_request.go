package partition

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// prepare returns the replacements of the runs of some rows, or why one of their starts would be refused.
func (r *redo) prepare(ctx context.Context, rows []*currentRow) ([]*replacement, error) {
	runs := make([]*replacement, len(rows))
	var unchecked []*replacement
	bytes := 0
	for i, c := range rows {
		if runs[i] = r.prepared[c.ID]; runs[i] == nil {
			run, err := r.replacementOf(ctx, c)
			if err != nil {
				return nil, err
			}
			runs[i], unchecked = run, append(unchecked, run)
		}
		if bytes += len(runs[i].Request.Input); bytes > maxRedoBytes {
			return nil, fault.Invalid("the inputs of the runs come to more than %d MB: redo them in parts", maxRedoBytes>>20)
		}
	}
	err := r.host.Each(len(unchecked), func(i int) error {
		request := unchecked[i].Request
		if err := r.host.Rehearse(ctx, request); err != nil {
			return fmt.Errorf("cannot redo the partition %s of workflow %s: %w", request.Partition, request.Name, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, run := range unchecked {
		r.prepared[run.Replaces] = run
	}
	open := 0
	for _, c := range rows {
		if !c.Status.Terminal() {
			open++
		}
	}
	if err := r.host.CheckQuota(ctx, len(runs), open); err != nil {
		return nil, err
	}
	return runs, r.checkRateLimits(ctx, runs)
}

// replacementOf fails with store.ErrEntry if the run has just been removed or given another input.
func (r *redo) replacementOf(ctx context.Context, c *currentRow) (*replacement, error) {
	old, err := r.host.Store.Run(ctx, c.Key)
	var input model.Object
	if c.Workflow == r.request.WorkflowName && c.Name == r.request.Partition {
		input = r.request.Input
	}
	if err == nil && input == nil {
		err = r.host.Read(ctx, c.Key, func(source graph.Source) { input = source.Open(old.Input).Bytes() })
	}
	if errors.Is(err, fault.ErrNotFound) {
		if now, _ := r.currents.Load(ctx, c.Entry.EntryRef); now != nil && now.Entry.Version != c.Entry.Version {
			return nil, store.ErrEntry
		}
	}
	if err != nil {
		return nil, err
	}
	labels := maps.Clone(old.Labels)
	for _, key := range old.DefinedLabels { // the latest definition supplies its own
		delete(labels, key)
	}
	request := &model.StartWorkflowRequest{
		Name: old.Name, Partition: old.Partition, Input: input, Labels: labels, Priority: old.Priority,
		TaskToDomain: old.Domains, Callbacks: old.Callbacks, FairnessKey: old.FairnessKey, CreatedBy: r.createdBy,
	}
	if old.CorrelationID != "" {
		request.CorrelationID = &old.CorrelationID
	}
	origin := state.Origin{Redo: true, Masked: old.Masked, Unvetted: !old.Vetted}
	return &replacement{Replaces: old.ID, Request: request, Origin: origin, old: old}, nil
}

// checkRateLimits refuses runs that a rate limit would reject, once the old ones have been terminated.
// It takes a new run's rateLimitKey to be the old one's. If it is not, the start waits for room.
func (r *redo) checkRateLimits(ctx context.Context, runs []*replacement) error {
	view, err := r.host.Catalog.Fresh(ctx)
	if err != nil {
		return err
	}
	type group struct{ workflow, key string }
	groups, replaced := map[group]int{}, map[state.Key]bool{}
	for _, run := range runs {
		groups[group{run.old.Name, run.old.RateLimitKey}]++
		replaced[run.old.Key] = true
	}
	for _, run := range runs {
		g := group{run.old.Name, run.old.RateLimitKey}
		starts := groups[g]
		if delete(groups, g); starts == 0 {
			continue
		}
		def, err := view.Workflow(ctx, g.workflow, nil)
		if err != nil {
			return err
		}
		limit := def.RateLimitConfig
		if limit == nil || limit.Policy != model.RateLimitReject || limit.ConcurrentExecLimit <= 0 {
			continue
		}
		staying, err := r.openUnder(ctx, g.workflow, g.key)
		if err != nil {
			return err
		}
		staying = slices.DeleteFunc(staying, func(key state.Key) bool { return replaced[key] })
		if len(staying)+starts > limit.ConcurrentExecLimit {
			return fault.New(fault.ErrTooMany, "workflow %s would have %d open runs, and its rate limit rejects more than %d",
				g.workflow, len(staying)+starts, limit.ConcurrentExecLimit)
		}
	}
	return nil
}

// openUnder lists the open runs of a workflow that have a rateLimitKey.
func (s *Service) openUnder(ctx context.Context, workflow, rateLimitKey string) (keys []state.Key, err error) {
	open, err := s.host.Store.ListRuns(ctx, store.RunFilter{Name: workflow, Statuses: engine.OpenStatuses})
	for _, ref := range open {
		run, err := s.host.Store.Run(ctx, ref.Key)
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return nil, err
		}
		if err == nil && run.RateLimitKey == rateLimitKey {
			keys = append(keys, run.Key)
		}
	}
	return keys, err
}
