package event

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// maxListedRuns bounds the ids in one row of the log.
const maxListedRuns = 100

// applyByKey applies an action to each open run of a business key. Runs commit one by one, each with a mark of its own.
// The row comes last, so a try that finds none carries on where an earlier one was cut short.
func (s *Service) applyByKey(ctx context.Context, row logRow, action *model.EventAction, m *message) error {
	if pending, err := s.log.resume(ctx, row); !pending || err != nil {
		return err
	}
	target := action.Target()
	filter := store.RunFilter{
		Name: target.WorkflowName, CorrelationID: target.CorrelationID,
		Statuses: engine.OpenStatuses,
	}
	var passedOver error
	err := s.host.PagesOfRuns(ctx, filter, func(runs []store.RunRef) error {
		why, err := s.applyToRuns(ctx, row, action, m, runs)
		passedOver = cmp.Or(passedOver, why)
		return err
	})
	if err != nil {
		return err
	}
	return s.log.sumUp(ctx, row, failed(cmp.Or(passedOver, noOpenRun(target))))
}

// applyToRuns also returns why the first run that it passed over had no use for the action.
func (s *Service) applyToRuns(ctx context.Context, row logRow, action *model.EventAction, m *message, runs []store.RunRef) (why, err error) {
	passedOver := make([]error, len(runs))
	err = s.host.Each(len(runs), func(i int) error {
		mark := row.markFor(runs[i].ID)
		err := s.apply(ctx, mark, runOrTask{runID: runs[i].ID}, action, m)
		switch {
		case errors.Is(err, fault.ErrNotFound), errors.Is(err, fault.ErrConflict): // it lacks the task, is past it, or has ended
			passedOver[i] = err
			return nil
		case fault.IsRefusal(err):
			refusal := failed(err)
			refusal.RunID = runs[i].ID
			return s.log.save(mark, refusal)
		}
		return entries.IgnoreRace(err)
	})
	return cmp.Or(passedOver...), err
}

// resume reports whether an action on several runs is still to be done, and readies it for a replay.
func (l *eventLog) resume(ctx context.Context, row logRow) (pending bool, err error) {
	stored, err := l.rows.Load(ctx, row.ref)
	switch {
	case err != nil:
		return false, err
	case stored.version != row.version:
		return false, l.resumIfReleased(ctx, *stored)
	case row.version != 0:
		return true, l.forgetFailures(ctx, row)
	}
	return true, nil
}

func noOpenRun(target *model.RunTarget) error {
	return fault.NotFound("no open run of %.200s has the correlationId %.200q", cmp.Or(target.WorkflowName, "any workflow"), target.CorrelationID)
}

// forgetFailures lets a replay reach the runs in which the action failed.
func (l *eventLog) forgetFailures(ctx context.Context, row logRow) error {
	const page = 1000
	for {
		marks, err := l.marksOf(ctx, row, model.EventFailed, page)
		if err == nil {
			err = l.host.Each(len(marks), func(i int) error { return l.erase(*marks[i]) })
		}
		if err != nil || len(marks) < page {
			return err
		}
	}
}

func (l *eventLog) marksOf(ctx context.Context, row logRow, status model.EventStatus, limit int) ([]*logRow, error) {
	page, err := l.marks.Find(ctx, store.EntryFilter{Labels: state.Labels{Source: row.ref.ID, Status: string(status)}, Size: limit})
	return page.Hits, err
}

// sumUp stores a row with the sum of its marks. It then checks the marks again, since an EarlyOutcome may have come too early to see it.
func (l *eventLog) sumUp(ctx context.Context, row logRow, ifNone outcome) error {
	sum, err := l.sumOf(ctx, row)
	if err != nil {
		return err
	}
	marks := sum.RunCount
	if marks == 0 {
		sum = ifNone
	}
	err = l.host.CommitEntries(l.writes(row, sum)...)
	if errors.Is(err, store.ErrEntry) { // the other try may have seen fewer marks
		stored, err := l.rows.Load(ctx, row.ref)
		if err != nil || marks == 0 {
			return err
		}
		row.version = stored.version
		return l.sumUp(ctx, row, ifNone)
	}
	if err != nil {
		return err
	}
	row.version, row.Outcome = row.version+1, sum
	return l.resumIfReleased(ctx, row)
}

// resumIfReleased sums a HELD row up again once no run holds its action.
func (l *eventLog) resumIfReleased(ctx context.Context, row logRow) error {
	if row.Outcome.Status != model.EventHeld || row.Outcome.RunCount == 0 {
		return nil
	}
	held, err := l.marksOf(ctx, row, model.EventHeld, 1)
	if err != nil || len(held) > 0 {
		return err
	}
	return l.sumUp(ctx, row, failed(errors.New("the runs that held the result are no longer known")))
}

// sumOf is HELD while any run holds the action, and then FAILED if it failed in any.
func (l *eventLog) sumOf(ctx context.Context, row logRow) (outcome, error) {
	sum := outcome{Status: model.EventCompleted}
	err := l.marks.Scan(ctx, store.EntryFilter{Labels: state.Labels{Source: row.ref.ID}}, func(mark *logRow) bool {
		sum.RunCount, sum.Reason = sum.RunCount+1, cmp.Or(sum.Reason, mark.Outcome.Reason)
		if sum.Status != model.EventHeld && mark.Outcome.Status != model.EventCompleted {
			sum.Status = mark.Outcome.Status
		}
		at, _ := slices.BinarySearch(sum.Runs, mark.Outcome.RunID)
		sum.Runs = slices.Insert(sum.Runs, at, mark.Outcome.RunID)[:min(sum.RunCount, maxListedRuns)]
		return true
	})
	return sum, err
}
