package explain

import (
	"fmt"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// waitToUndo says how far a wind-down or a compensation has come.
func (s *walk) waitToUndo(run *state.Run) wait {
	undo := &run.Undo
	subject := fmt.Sprintf("the run is winding down, and will end %s", undo.Ending.Status)
	if run.Status.Terminal() {
		subject = fmt.Sprintf("the run is %s, and is being compensated", run.Status)
	}
	switch {
	case undo.Phase == state.Stopping && undo.GraceUntil != 0:
		return because(model.CauseUndoing, "%s; it waits for its sub-workflows, and up to %s for the tasks that workers hold",
			subject, span(undo.GraceUntil-s.now)).ending(undo.GraceUntil)
	case undo.Phase == state.Stopping:
		return because(model.CauseUndoing, "%s; it waits for its sub-workflows to wind down", subject)
	case undo.Flaw != "":
		return because(model.CauseUndoing, "%s; its other tasks are being undone, but %.300s", subject, undo.Flaw)
	}
	return because(model.CauseUndoing, "%s; its tasks are being undone, the last first", subject)
}

// visitUndoneChildren visits the sub-workflows that a run is undoing, which no open task of its own leads to.
func (s *walk) visitUndoneChildren(run *state.Run) error {
	if run.Undo.Phase != state.Undoing {
		return nil
	}
	where, err := query.Parse(query.Workflows, fmt.Sprintf("%s = '%s' AND %s = %s", query.ParentWorkflowID, run.ID, query.Compensation, model.CompensationRunning))
	if err != nil {
		return err
	}
	page, err := s.Store.SearchRuns(s.ctx, store.Search[state.Run]{Where: where, Size: MaxEntries, SkipCount: true})
	for _, child := range page.Hits {
		if err == nil && child.Status.Terminal() {
			err = s.visit(child)
		}
	}
	return err
}
