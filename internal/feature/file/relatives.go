package file

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

func familyOf(run *state.Run) state.Key { return cmp.Or(run.Root, run.Key) }

func (s *Service) consumersOf(ctx context.Context, run *state.Run, only state.Key) (all []state.Key, _ error) {
	for _, consumers := range s.host.Consumers {
		found, err := consumers(ctx, run, only)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// lastUse returns the latest end among a run's ancestors, the top one's consumers, and the failure workflows of all, if its family has files.
// Those have only the handles, and read a descendant's file through each run between. So all of these must stay.
func (s *Service) lastUse(ctx context.Context, run *state.Run) (latest int64, _ error) {
	if run.ParentTask.Run == 0 && run.Status == model.WorkflowCompleted && run.Partition == "" {
		return 0, nil
	}
	found, err := s.files.Find(ctx, store.EntryFilter{Labels: state.Labels{Run: familyOf(run)}, Size: 1})
	if len(found.Hits) == 0 {
		return 0, err
	}
	for err == nil {
		var end int64
		end, err = s.endOfCleanup(ctx, run)
		if latest = max(latest, end); err != nil || run.ParentTask.Run == 0 {
			break
		}
		run, err = s.host.Store.Run(ctx, run.ParentTask.Run)
	}
	if errors.Is(err, fault.ErrNotFound) {
		return latest, nil
	} else if err != nil {
		return 0, err
	}
	end, err := s.endOfConsumers(ctx, run)
	return max(latest, end), err
}

func (s *Service) endOfConsumers(ctx context.Context, run *state.Run) (latest int64, _ error) {
	keys, err := s.consumersOf(ctx, run, 0)
	for _, key := range keys {
		var end int64
		consumer, err := s.host.Store.Run(ctx, key)
		if err == nil {
			end, err = s.endOfCleanup(ctx, consumer)
		}
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return 0, err
		}
		latest = max(latest, end)
	}
	return latest, err
}

// endOfCleanup returns when a run ended, or else its failure workflow, or that one's.
func (s *Service) endOfCleanup(ctx context.Context, run *state.Run) (int64, error) {
	switch {
	case !run.Status.Terminal() || run.Undo.Active():
		return math.MaxInt64, nil
	case run.Status == model.WorkflowCompleted || run.Removal != state.Present:
		return run.EndTime, nil
	}
	var id string
	var next *state.Run
	err := s.host.Read(ctx, run.Key, func(source graph.Source) { id = jsonv.Text(source.Open(run.Output), decider.FailureWorkflowKey) })
	if err == nil && id != "" {
		next, err = s.host.Header(ctx, id)
	}
	switch {
	case errors.Is(err, fault.ErrNotFound):
		return run.EndTime, nil
	case err != nil:
		return 0, err
	case next == nil || next.Root != familyOf(run) || next.Depth <= run.Depth: // an output may name any run
		return run.EndTime, nil
	}
	end, err := s.endOfCleanup(ctx, next)
	return max(end, run.EndTime), err
}
