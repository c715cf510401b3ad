package sqlstore

import (
	"context"

	"github.com/attacca-engine/attacca/internal/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// commit is one attempt at a batch.
//
// It locks in the order runs, place groups and idempotency keys, work, tasks, polls and limits, each sorted.
// Limits come last because every claim of a limited task waits for them, and their holder waits for nothing.
type commit struct {
	Session
	batch   *store.Batch
	outcome *store.Outcome
	dialect Dialect
	found   guards
	writes  writes
}

// Commit implements store.Writer.
func (s *Store) Commit(ctx context.Context, batch *store.Batch) (*store.Outcome, error) {
	var check textCheck
	for _, change := range batch.Changes {
		check.change(change)
	}
	if check.err != nil {
		return nil, check.err
	}
	var outcome *store.Outcome
	err := s.db.Write(ctx, func(session Session) error {
		outcome = &store.Outcome{
			Refusals: make([]error, len(batch.Changes)),
			Claims:   make([]store.Claimed, len(batch.Claims)),
		}
		return (&commit{Session: session, batch: batch, outcome: outcome, dialect: s.dialect}).run()
	})
	if err != nil {
		return nil, err
	}
	return outcome, nil
}

func (c *commit) run() error {
	if err := c.readGuards(); err != nil {
		return err
	}
	for i, change := range c.batch.Changes {
		if err := c.apply(change, &c.outcome.Refusals[i]); err != nil {
			return err
		}
	}
	c.addBeats()
	c.addLogs(c.batch.Logs)
	c.addPolls()
	c.writes.send(c)
	return c.claim()
}

// apply adds a Change's writes, or sets its refusal.
func (c *commit) apply(change *state.Change, refusal *error) error {
	if *refusal = c.judge(change); *refusal != nil {
		return nil
	}
	full, err := c.movePlace(change)
	if full {
		*refusal = store.ErrFull
	}
	if full || err != nil {
		return err
	}
	c.found.note(change)
	return c.addChange(change)
}
