package sqlstore

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// commit is one try at a batch.
//
// It locks in the order runs, slot groups and idempotency keys, work, tasks, polls and limits, each sorted.
// Limits come last because every claim of a limited task waits for them, and their holder waits for nothing.
// Claims skip work and turns that are locked, and so may lock them at any point.
type commit struct {
	Session
	// guesser is nil unless the guards and the queues' heads are guessed, and not read.
	guesser Guesser
	batch   *store.Batch
	outcome *store.Outcome
	dialect Dialect
	found   guards
	splits  splits
	writes  writes
	claims  claims
	quota   quotaUse

	newTurns  newTurns
	ownedRows ownedRows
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
	splits := splitBlobs(batch.Changes)
	var last, stored *commit
	guess := false
	if s.dialect.Guesses {
		filled := filledQueues(batch)
		guess = s.guesses.begin(batch, filled)
		defer func() { s.guesses.end(batch, filled, stored) }()
	}
	err := s.db.Write(ctx, func(session Session) error {
		c := &commit{Session: session, batch: batch, dialect: s.dialect, splits: splits, outcome: &store.Outcome{
			Refusals: make([]error, len(batch.Changes)),
			Claims:   make([]store.Claimed, len(batch.Claims)),
		}}
		switch {
		case last != nil && last.guesser != nil:
			s.guesses.noteWrong()
		case last == nil && guess:
			c.guesser = session.(Guesser)
		}
		last = c
		return c.run()
	})
	if uncertain, ok := errors.AsType[*store.UncertainError](err); ok {
		uncertain.Claims = last.outcome.Claims
	}
	if err != nil {
		return nil, err
	}
	stored = last
	if stored.newTurns.any {
		s.sweepTurns(ctx, batch.Now)
	}
	return stored.outcome, nil
}

func (c *commit) run() error {
	if err := c.readGuards(); err != nil {
		return err
	}
	c.readDropped()
	c.claims.begin(c)
	if c.guesser == nil && len(c.batch.Changes)+len(c.batch.Logs)+len(c.claims.queues) > 0 {
		if err := c.Flush(); err != nil {
			return err
		}
	}
	for i, change := range c.batch.Changes {
		refusal := c.checkJoined(i)
		if refusal != nil && c.guesser != nil && creates(change) {
			c.guessUncreated(change)
		}
		if refusal == nil {
			var err error
			if refusal, err = c.accept(change); err != nil {
				return err
			}
		}
		c.outcome.Refusals[i] = refusal
	}
	c.recordQuotaUse()
	c.addHeartbeats()
	c.addOwned()
	c.addPolls()
	if err := c.claims.complete(); err != nil {
		return err
	}
	if err := c.claims.handOut(); err != nil {
		return err
	}
	c.deleteUnusedPlans()
	return nil
}

// checkJoined returns why a Change must be refused, for its own guards or those of one that is joined with it.
func (c *commit) checkJoined(i int) error {
	changes := c.batch.Changes
	if changes[i].Joined {
		return c.outcome.Refusals[i-1]
	}
	refusal := c.checkGuards(changes[i])
	for i++; refusal == nil && i < len(changes) && changes[i].Joined; i++ {
		refusal = c.checkGuards(changes[i])
	}
	return refusal
}

// accept adds the writes of a Change whose guards hold, unless it finds no room under its quota, or no slot.
func (c *commit) accept(change *state.Change) (refusal, err error) {
	if refusal, err := c.checkQuota(change); refusal != nil || err != nil {
		return refusal, err
	}
	full, err := c.moveSlot(change)
	switch {
	case err != nil:
		return nil, err
	case full:
		return store.ErrFull, nil
	}
	c.found.note(change)
	c.quota.note(change)
	c.claims.note(change)
	return nil, c.addChange(change)
}
