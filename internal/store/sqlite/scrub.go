package sqlite

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// SQLite overwrites what it deletes, but the write-ahead log keeps earlier versions of those pages until it is emptied.
// A log that has to grow again slows commits, so a busy store empties it at most once in scrubInterval.
const (
	scrubInterval = 30 * time.Second
	// quietTime is how long a store must go without a Change to count as idle.
	quietTime = 300 * time.Millisecond
)

// scrubber says when the log is to be emptied. Its times are in Unix nanoseconds.
type scrubber struct {
	pending           atomic.Bool
	changed, scrubbed atomic.Int64
}

func removes(change *state.Change) bool {
	return change.Erase || change.After != nil && change.After.Removal != state.Present
}

// Commit implements store.Writer.
func (s *Store) Commit(ctx context.Context, batch *store.Batch) (*store.Outcome, error) {
	outcome, err := s.Store.Commit(ctx, batch)
	if !s.held || err != nil || len(batch.Changes) == 0 {
		return outcome, err
	}
	s.scrubber.changed.Store(time.Now().UnixNano())
	if slices.ContainsFunc(batch.Changes, removes) {
		s.scrubber.pending.Store(true)
		s.scrubIfDue(ctx)
	}
	return outcome, nil
}

// TakeDue implements store.Writer. The engine calls it often, so it also does the scrubbing that was put off.
func (s *Store) TakeDue(ctx context.Context, now int64, limit int) (*store.Due, error) {
	s.scrubIfDue(ctx)
	return s.Store.TakeDue(ctx, now, limit)
}

func (s *Store) scrubIfDue(ctx context.Context) {
	defer func() {
		if s.scrubber.pending.Load() {
			s.db.calm.End() // so that TakeDue is called again
		}
	}()
	since := func(at *atomic.Int64) time.Duration { return time.Since(time.Unix(0, at.Load())) }
	if !s.scrubber.pending.Load() || since(&s.scrubber.scrubbed) < scrubInterval && since(&s.scrubber.changed) < quietTime {
		return
	}
	// If it fails, it is still pending.
	_ = s.db.writer.use(ctx, func(c *conn) error {
		// Writes wait for this, so it must not wait for a long read.
		if err := setBusyTimeout(c, "5"); err != nil {
			return err
		}
		if checkpoint(c, "TRUNCATE") {
			s.scrubber.pending.Store(false)
			s.scrubber.scrubbed.Store(time.Now().UnixNano())
		}
		return setBusyTimeout(c, busyMillis)
	})
}

// setBusyTimeout prepares its statement anew, since that is when the pragma acts.
func setBusyTimeout(c *conn, millis string) error {
	return c.within(context.Background(), "", true, only("PRAGMA busy_timeout = "+millis, nil))
}
