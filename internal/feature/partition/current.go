package partition

import (
	"context"
	"encoding/binary"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store/entries"
)

// tombstoneAge is how long a removed run's row stays, so that no slow node takes a new row of the same version for it.
const tombstoneAge = 24 * time.Hour

// currentRow is a partition's state.Current. One that is not stored has no run.
type currentRow struct {
	entries.Row
	state.Current
}

// DecodeEntry takes a damaged row for one without a run, which the next run replaces. Otherwise it would stop that run's steps.
func (c *currentRow) DecodeEntry(entry *state.Entry) {
	c.Entry = *entry
	if entry.Version != 0 && wire.DecodeStored(entry.Body, &c.Current) != nil {
		c.Current = state.Current{}
	}
}

func (c *currentRow) write(due int64) state.EntryWrite {
	write := state.EntryWrite{Entry: c.Entry}
	write.Body, write.Due, write.Time = entries.Encode(&c.Current), due, 0
	if c.HasRun() && c.Namespace == "" {
		write.Time, write.Labels.Topic = rank(c.Name), c.Workflow
		if c.Stale {
			write.Labels.Status = state.Stale
		}
	}
	return write
}

// rewrite is write for an edit that gives follow nothing new to do.
func (c *currentRow) rewrite(now int64) state.EntryWrite { return c.write(min(c.Entry.Due, now)) }

// rank orders partitions by their first bytes. It is the Time of a listed row, so that a range of them is read from an index.
func rank(partition string) int64 {
	var head [8]byte
	copy(head[:], partition)
	return int64(binary.BigEndian.Uint64(head[:]) >> 1)
}

// trackRun adds to a run's step what it changes of its partition's row.
func (s *Service) trackRun(ctx context.Context, change *state.Change) error {
	before, run := change.Before, change.After
	if change.Erase {
		run = before
	}
	if run == nil {
		return nil
	}
	partition, has := run.OwnPartition()
	created, removed := before == nil, change.Erase || run.Removal != state.Present
	if !has || !created && !removed && before.Status == run.Status && before.Generation == run.Generation {
		return nil
	}
	c, at, err := s.currentIn(ctx, change, partition.Ref())
	if err != nil || !created && (c.ID != run.ID || !c.HasRun()) {
		return err
	}
	now := s.host.Now()
	if c.Refusal != "" && (created || removed || c.Generation != run.Generation) { // someone has done without the redo
		c.Redo, c.Refusal = "", ""
	}
	switch {
	case created:
		c.Current = state.Current{Partition: partition, Key: run.Key, ID: run.ID, Redo: c.Redo}
	case removed:
		c.Partition, c.Removed = state.Partition{}, now
	}
	c.Generation, c.Status, c.StartTime, c.EndTime = run.Generation, run.Status, run.StartTime, run.EndTime
	if at < 0 {
		change.Entries = append(change.Entries, c.write(now))
	} else {
		change.Entries[at] = c.write(now)
	}
	return nil
}

// currentIn returns a row as a Change writes it, with the index of that write, or else as it is stored, with -1.
func (s *Service) currentIn(ctx context.Context, change *state.Change, ref state.EntryRef) (c *currentRow, at int, err error) {
	at = slices.IndexFunc(change.Entries, func(write state.EntryWrite) bool { return write.EntryRef == ref && !write.Guard })
	if at < 0 {
		c, err = s.currents.Load(ctx, ref)
	} else {
		c, err = s.currents.Decode(&change.Entries[at].Entry)
	}
	return c, at, err
}

// follow acts on a row that has changed. It stays due until all that follows from its present version is done.
func (s *Service) follow(ctx context.Context, ref state.EntryRef) error {
	return s.currents.Edit(ctx, ref, func(c *currentRow) error {
		if c.Entry.Due == 0 {
			return nil
		}
		stale, err := s.isStale(ctx, c)
		if err != nil {
			return err
		}
		if stale != c.Stale {
			c.Stale = stale
			return s.host.CommitEntries(c.write(s.host.Now()))
		}
		for _, spread := range []func(context.Context, *currentRow) error{s.serveWaits, s.markConsumers, s.tellSubscribers} {
			if err := spread(ctx, c); err != nil {
				return err
			}
		}
		if c.Removed == 0 || c.Namespace != "" {
			return s.host.CommitEntries(c.write(0))
		}
		return s.expire(ctx, c)
	})
}

// expire deletes the row of a removed run once it is old, and nothing needs it.
func (s *Service) expire(ctx context.Context, c *currentRow) error {
	now, age := s.host.Now(), tombstoneAge.Milliseconds()
	if now < c.Removed+age {
		return s.host.CommitEntries(c.write(c.Removed + age))
	}
	needed, err := s.dropIdleSubscribers(ctx, c)
	if err != nil {
		return err
	}
	if needed || c.Redo != "" {
		return s.host.CommitEntries(c.write(now + age))
	}
	return s.host.CommitEntries(c.Deletion())
}
