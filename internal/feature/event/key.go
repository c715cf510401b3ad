package event

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// maxListedRuns bounds the ids in one line of the log.
const maxListedRuns = 100

// applyByKey applies an action to each open run of a business key. Runs commit one by one, each with a mark of its own.
// The line comes last, so a try that finds none carries on where an earlier one was cut short.
func (s *Service) applyByKey(ctx context.Context, l line, action *model.EventAction, m *message) error {
	if owed, err := s.resume(ctx, l); !owed || err != nil {
		return err
	}
	target := action.Target()
	filter := store.RunFilter{
		Name: target.WorkflowName, CorrelationID: target.CorrelationID,
		Statuses: []model.WorkflowStatus{model.WorkflowRunning, model.WorkflowPaused},
	}
	var passedOver error
	err := s.host.PagesOfRuns(ctx, filter, func(runs []store.RunRef) error {
		why, err := s.applyToRuns(ctx, l, action, m, runs)
		passedOver = cmp.Or(passedOver, why)
		return err
	})
	if err != nil {
		return err
	}
	return s.sumUp(ctx, l, failed(cmp.Or(passedOver, noOpenRun(target))))
}

// applyToRuns also returns why the first run that it passed over had no use for the action.
func (s *Service) applyToRuns(ctx context.Context, l line, action *model.EventAction, m *message, runs []store.RunRef) (why, err error) {
	passedOver := make([]error, len(runs))
	err = s.host.Each(len(runs), func(i int) error {
		mark := l.markFor(runs[i].ID)
		err := s.apply(ctx, mark, place{runID: runs[i].ID}, action, m)
		switch {
		case errors.Is(err, fault.ErrNotFound), errors.Is(err, fault.ErrConflict): // it lacks the task, is past it, or has ended
			passedOver[i] = err
			return nil
		case fault.IsRefusal(err):
			refusal := failed(err)
			refusal.RunID = runs[i].ID
			return s.record(mark, refusal)
		}
		return unlessDone(err)
	})
	return cmp.Or(passedOver...), err
}

// resume reports whether an action on several runs is still to be done, and readies it for a replay.
func (s *Service) resume(ctx context.Context, l line) (owed bool, err error) {
	stored, err := s.read(ctx, l.ref)
	switch {
	case err != nil:
		return false, err
	case stored.version != l.version:
		return false, s.review(ctx, stored)
	case l.version != 0:
		return true, s.forgetFailures(ctx, l)
	}
	return true, nil
}

func noOpenRun(target *model.RunTarget) error {
	return fault.NotFound("no open run of %.200s has the correlationId %.200q", cmp.Or(target.WorkflowName, "any workflow"), target.CorrelationID)
}

// forgetFailures lets a replay reach the runs in which the action failed.
func (s *Service) forgetFailures(ctx context.Context, l line) error {
	const page = 1000
	for {
		marks, err := s.marksOf(ctx, l, model.EventFailed, page)
		if err == nil {
			err = s.host.Each(len(marks), func(i int) error { return s.erase(marks[i]) })
		}
		if err != nil || len(marks) < page {
			return err
		}
	}
}

func (s *Service) marksOf(ctx context.Context, l line, status model.EventStatus, limit int) ([]line, error) {
	page, err := s.host.Store.FindEntries(ctx, store.EntryFilter{
		Kind: MarkKind, Labels: state.Labels{Source: l.ref.ID, Status: string(status)}, Size: limit,
	})
	marks := make([]line, len(page.Hits))
	for i, entry := range page.Hits {
		marks[i] = readLine(entry)
	}
	return marks, err
}

// sumUp stores a line with the sum of its marks. It then reviews it, since a Settlement may have come too early to see it.
func (s *Service) sumUp(ctx context.Context, l line, ifNone outcome) error {
	sum, err := s.sumOf(ctx, l)
	if err != nil {
		return err
	}
	marks := sum.RunCount
	if marks == 0 {
		sum = ifNone
	}
	err = s.host.CommitEntries(s.writes(l, sum)...)
	if errors.Is(err, store.ErrEntry) { // the other try may have seen fewer marks
		stored, err := s.read(ctx, l.ref)
		if err != nil || marks == 0 {
			return err
		}
		l.version = stored.version
		return s.sumUp(ctx, l, ifNone)
	}
	if err != nil {
		return err
	}
	l.version, l.Outcome = l.version+1, sum
	return s.review(ctx, l)
}

// review sums a HELD line up again once no run holds its action.
func (s *Service) review(ctx context.Context, l line) error {
	if l.Outcome.Status != model.EventHeld || l.Outcome.RunCount == 0 {
		return nil
	}
	held, err := s.marksOf(ctx, l, model.EventHeld, 1)
	if err != nil || len(held) > 0 {
		return err
	}
	return s.sumUp(ctx, l, failed(errors.New("the runs that held the result are no longer known")))
}

// sumOf is HELD while any run holds the action, and then FAILED if it failed in any.
func (s *Service) sumOf(ctx context.Context, l line) (outcome, error) {
	sum := outcome{Status: model.EventCompleted}
	filter := store.EntryFilter{Kind: MarkKind, Labels: state.Labels{Source: l.ref.ID}}
	err := entries.Scan(ctx, s.host.Store, filter, func(entry *state.Entry) (bool, error) {
		mark := readLine(entry)
		sum.RunCount, sum.Reason = sum.RunCount+1, cmp.Or(sum.Reason, mark.Outcome.Reason)
		if sum.Status != model.EventHeld && mark.Outcome.Status != model.EventCompleted {
			sum.Status = mark.Outcome.Status
		}
		at, _ := slices.BinarySearch(sum.Runs, mark.Outcome.RunID)
		sum.Runs = slices.Insert(sum.Runs, at, mark.Outcome.RunID)[:min(sum.RunCount, maxListedRuns)]
		return true, nil
	})
	return sum, err
}
