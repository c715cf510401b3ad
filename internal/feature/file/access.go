package file

import (
	"context"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// checkWriter lets only the owning run write, and a key that is limited to task types only for a task of that run.
func (s *Service) checkWriter(r *route.Request, workflowID string, file *row) error {
	switch {
	case file.Payload != "":
		return noSuchFile(file.Entry.ID)
	case file.WorkflowID != workflowID:
		return fault.Forbidden("workflow %.100s cannot write file %s, which belongs to another", workflowID, file.Entry.ID)
	case r.Key == nil || r.Key.Role != model.RoleWorker || len(r.Key.TaskTypes) == 0:
		return nil
	}
	task, err := store.AddressOf(r.Ctx, s.host.Store, file.TaskID)
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return err
	}
	if err != nil || task.Run != file.Run {
		return fault.Forbidden("the key %s is limited to task types, so its files need the taskId of a task of their run", r.Key.Name)
	}
	return r.Guard.CheckTask(file.TaskID)
}

// readable returns a file of a run, of one of its ancestors or descendants, or of a run that it has consumed.
func (s *Service) readable(ctx context.Context, workflowID, id string) (*row, error) {
	file, err := s.load(ctx, id)
	switch {
	case err != nil:
		return nil, err
	case file.Payload != "":
		return nil, noSuchFile(id)
	case file.WorkflowID == workflowID:
		return file, nil
	}
	for _, pair := range [][2]string{{workflowID, file.WorkflowID}, {file.WorkflowID, workflowID}} {
		if related, err := s.descends(ctx, pair[0], pair[1]); related || err != nil {
			return file, err
		}
	}
	if consumed, err := s.hasConsumed(ctx, workflowID, file.WorkflowID); consumed || err != nil && !errors.Is(err, fault.ErrNotFound) {
		return file, err
	}
	return nil, fault.Forbidden("workflow %.100s cannot access file %s: only its own run, that run's ancestors and descendants, "+
		"and those that have awaited it by AWAIT_WORKFLOW, may", workflowID, id)
}

// hasConsumed reports whether the top run above a reader, or the first of its family, has consumed the top run above an owner.
func (s *Service) hasConsumed(ctx context.Context, readerID, ownerID string) (bool, error) {
	owner, err := s.topAbove(ctx, ownerID)
	if err != nil {
		return false, err
	}
	reader, err := s.topAbove(ctx, readerID)
	if err != nil {
		return false, err
	}
	for _, key := range slices.Compact([]state.Key{reader.Key, familyOf(reader)}) {
		if found, err := s.consumersOf(ctx, owner, key); len(found) > 0 || err != nil {
			return err == nil, err
		}
	}
	return false, nil
}

func (s *Service) topAbove(ctx context.Context, id string) (*state.Run, error) {
	run, err := s.host.Header(ctx, id)
	for err == nil && run.ParentTask.Run != 0 {
		run, err = s.host.Store.Run(ctx, run.ParentTask.Run)
	}
	return run, err
}

// descends stops at a run that has been removed, or is another namespace's.
func (s *Service) descends(ctx context.Context, id, ancestor string) (bool, error) {
	for range s.host.Limits.WorkflowDepth + 1 {
		run, err := s.host.Header(ctx, id)
		// A failure workflow is given the failed run's data, and knows only its family.
		if err == nil && run.ParentID == "" && run.Root != 0 {
			var other *state.Run
			if other, err = s.host.Header(ctx, ancestor); err == nil {
				return familyOf(other) == run.Root, nil
			}
		}
		if errors.Is(err, fault.ErrNotFound) {
			break
		} else if err != nil {
			return false, err
		}
		if id = run.ParentID; id == "" || id == ancestor {
			return id == ancestor, nil
		}
	}
	return false, nil
}
