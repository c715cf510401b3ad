package retention

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// chunkRows bounds what is deleted at once, since it shares a transaction with live work.
// A larger run is a chunk by itself, which the engine deletes piece by piece.
const chunkRows = 2000

// sweep is one pass over the runs that are past their age.
type sweep struct {
	*Sweeper
	removed int
	// contested counts the runs that were changed or deleted under it.
	contested int
	reportAt  time.Time
}

// apply goes through a rule's runs in the order of their end.
func (s *sweep) apply(ctx context.Context, r rule) error {
	cutoff := s.host.Now() - r.age.Milliseconds()
	// The runs that ended before from have been checked, and so have the first stayed of those that ended at from.
	var from int64
	var stayed int
	for {
		began := s.host.Now()
		page, err := s.host.Store.SearchRuns(ctx, store.Search[state.Run]{
			Where: r.endedBetween(from, cutoff), Order: []query.Order{{Field: query.EndTime}},
			Start: stayed, Size: s.pageSize,
		})
		if err != nil {
			return err
		}
		s.contested = 0
		for rest := page.Hits; len(rest) > 0; began = s.host.Now() {
			var chunk []*state.Run
			chunk, rest = nextChunk(rest)
			gone, err := s.removeChunk(ctx, chunk, cutoff)
			if err != nil {
				return err
			}
			for _, run := range chunk {
				if run.EndTime > from {
					from, stayed = run.EndTime, 0
				}
				if !gone[run.Key] {
					stayed++
				}
			}
			s.reportProgress(from, cutoff)
			// Resting as long as it worked leaves live work at least half of the store's time.
			if s.host.Wait(ctx, nil, time.Duration(max(s.host.Now()-began, 1))*time.Millisecond); ctx.Err() != nil {
				return ctx.Err()
			}
		}
		// A node that loses most of a page is behind another, and would only archive the same runs again.
		if len(page.Hits) < s.pageSize || s.contested > s.pageSize/2 {
			return nil
		}
	}
}

func nextChunk(runs []*state.Run) (chunk, rest []*state.Run) {
	rows := 0
	for i, run := range runs {
		rows += 1 + run.LastTask + int(run.LastBlob)
		if rows > chunkRows && i > 0 {
			return runs[:i], runs[i:]
		}
	}
	return runs, nil
}

func (s *sweep) reportProgress(reached, cutoff int64) {
	if now := time.Now(); !now.Before(s.reportAt) {
		s.reportAt = now.Add(s.reportEvery)
		s.host.Logger.Info("retention is removing runs", "removed", s.removed,
			"reached", time.UnixMilli(reached).UTC(), "goal", time.UnixMilli(cutoff).UTC())
	}
}

// removeChunk returns the keys of the runs that it deleted.
func (s *sweep) removeChunk(ctx context.Context, chunk []*state.Run, cutoff int64) (gone map[state.Key]bool, err error) {
	runs, err := s.unneeded(ctx, chunk, cutoff)
	if err == nil && s.archive != nil && len(runs) > 0 {
		runs, err = s.export(ctx, runs)
	}
	if err != nil || len(runs) == 0 {
		return nil, err
	}
	// At once, so that they share a commit.
	results := make([]error, len(runs))
	_ = s.host.EachOf(len(runs), len(runs), func(i int) error {
		results[i] = s.host.Expire(runs[i])
		return nil
	})
	gone = map[state.Key]bool{}
	for i, run := range runs {
		if results[i] == nil {
			gone[run.Key] = true
			s.removed++
		} else if fatal := s.passOver(ctx, run, results[i]); fatal != nil {
			err = fatal
		}
	}
	return gone, err
}

// unneeded leaves out the runs that are still cancelling or undoing tasks, those below a run that may yet retry or undo them,
// and those that a feature keeps.
func (s *sweep) unneeded(ctx context.Context, chunk []*state.Run, cutoff int64) (runs []*state.Run, err error) {
	known := map[state.Key]bool{0: false}
	for _, run := range chunk {
		needed, err := s.openAtOrAbove(ctx, run.ParentTask.Run, known)
		if err == nil && !needed {
			needed, err = s.keptByAFeature(ctx, run, cutoff)
		}
		if err != nil {
			return nil, err
		}
		if !needed && !run.Draining && !owesUndoing(run) {
			runs = append(runs, run)
		}
	}
	return runs, nil
}

func (s *sweep) keptByAFeature(ctx context.Context, run *state.Run, cutoff int64) (bool, error) {
	for _, keeps := range s.host.Keeps {
		if kept, err := keeps(ctx, run); kept || err != nil {
			return kept, err
		}
	}
	for _, lastUse := range s.host.LastUses {
		if until, err := lastUse(ctx, run); until > cutoff || err != nil {
			return until > cutoff, err
		}
	}
	return false, nil
}

// owesUndoing counts a failed compensation too, since only the run says what is left to undo.
func owesUndoing(run *state.Run) bool {
	return run.Undo.Active() || run.Undo.Status == model.CompensationFailed
}

func (s *sweep) openAtOrAbove(ctx context.Context, key state.Key, known map[state.Key]bool) (open bool, err error) {
	if open, found := known[key]; found {
		return open, nil
	}
	run, err := s.host.Store.Run(ctx, key)
	switch {
	case errors.Is(err, fault.ErrNotFound):
		err = nil
	case err != nil:
	case !run.Status.Terminal() || owesUndoing(run):
		open = true
	default:
		open, err = s.openAtOrAbove(ctx, run.ParentTask.Run, known)
	}
	known[key] = open
	return open, err
}

// export returns the runs that are now in the archive.
func (s *sweep) export(ctx context.Context, runs []*state.Run) (written []*state.Run, err error) {
	err = s.archive.add(time.UnixMilli(s.host.Now()), func(file io.Writer) error {
		for _, run := range runs {
			err := s.host.Export(ctx, file, run)
			if err == nil {
				written = append(written, run)
				_, err = io.WriteString(file, "\n")
			} else {
				err = s.passOver(ctx, run, err)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("write the archive: %w", err)
	}
	return written, nil
}

// passOver takes note of a run that stays. It returns the error only if the other runs would meet it too.
func (s *sweep) passOver(ctx context.Context, run *state.Run, err error) error {
	switch {
	case errors.Is(err, fault.ErrUnavailable) || errors.Is(err, context.Canceled) || ctx.Err() != nil:
		return err
	case errors.Is(err, fault.ErrNotFound) || errors.Is(err, fault.ErrConflict):
		s.contested++
	default:
		s.host.Logger.Error("retention cannot remove a run", "workflowId", run.ID, "error", err)
	}
	return nil
}
