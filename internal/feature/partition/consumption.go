package partition

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// consumptionRow is the run of a partition that a top run has last consumed. It is removed with that top run.
type consumptionRow struct {
	entries.Row
	consumption
}

type consumption struct {
	Consumer state.Key `json:"consumer"`
	// ConsumerRow is the id of the consumer's current row, if it has a partition. ConsumerStart tells a restart of it.
	ConsumerRow   string `json:"consumerRow,omitzero"`
	ConsumerStart int64  `json:"consumerStart"`

	UpstreamRow string `json:"upstreamRow"`
	RunID       string `json:"runId"`
	Generation  int    `json:"generation,omitzero"`
	Stale       bool   `json:"stale,omitzero"`
}

func (r *consumptionRow) write() state.EntryWrite {
	write := state.EntryWrite{
		Entry: r.Entry, Labels: state.Labels{Run: r.Consumer, Subject: r.UpstreamRow, Source: r.RunID}, Owners: []state.Key{r.Consumer},
	}
	write.Body = entries.Encode(&r.consumption)
	return write
}

// errChanged means that a run is no longer as its row said, and so that the row has fallen due again.
var errChanged = errors.New("the run has changed")

// consume completes a wait's attempt with the run of a row, which is the owner's or a mirror of it.
func (s *Service) consume(ctx context.Context, w *waitRow, owner *Service, c *currentRow) error {
	command, err := owner.resultOf(ctx, c)
	if err != nil {
		return err
	}
	writes, err := s.consumptionBy(ctx, w.Task.Run, c)
	if err != nil {
		return err
	}
	if len(writes) > 0 {
		if ended := s.writers.begin(writes[0].EntryRef); ended != nil {
			s.host.Wait(ctx, ended, 0)
			return cmp.Or(ctx.Err(), store.ErrEntry)
		}
		defer s.writers.end(writes[0].EntryRef)
	}
	return s.end(ctx, w, command, append(writes, c.Guard())...)
}

func (s *Service) resultOf(ctx context.Context, c *currentRow) (command decider.EndAwait, err error) {
	run, err := s.host.Store.Run(ctx, c.Key)
	if err == nil {
		if run.ID != c.ID || run.Generation != c.Generation || run.Removal != state.Present {
			return command, errChanged
		}
		command = decider.EndAwait{RunID: run.ID, Masked: run.Masked}
		err = s.host.Read(ctx, run.Key, func(source graph.Source) { command.Output = source.Open(run.Output).Bytes() })
	}
	if errors.Is(err, fault.ErrNotFound) {
		return command, errChanged
	}
	return command, err
}

// consumptionBy returns the writes which say that the top run above a run has consumed the run of a row.
func (s *Service) consumptionBy(ctx context.Context, key state.Key, c *currentRow) ([]state.EntryWrite, error) {
	top, err := s.host.Store.Run(ctx, key)
	for err == nil && top.ParentTask.Run != 0 {
		top, err = s.host.Store.Run(ctx, top.ParentTask.Run)
	}
	if errors.Is(err, fault.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	row, err := s.consumptions.Load(ctx, s.consumptions.Ref(top.ID, c.Entry.ID))
	if damaged, is := errors.AsType[*entries.DamagedError](err); is {
		row = &consumptionRow{Row: entries.Row{Entry: damaged.Entry}}
	} else if err != nil {
		return nil, err
	}
	old := row.consumption
	row.consumption = consumption{
		Consumer: top.Key, ConsumerStart: top.StartTime, UpstreamRow: c.Entry.ID, RunID: c.ID, Generation: c.Generation, Stale: c.Stale,
	}
	if partition, has := top.OwnPartition(); has {
		row.ConsumerRow = partition.Ref().ID
	}
	switch {
	case row.consumption == old:
		return nil, nil
	case row.Stale == old.Stale:
		return []state.EntryWrite{row.write()}, nil
	}
	return s.withConsumerDue(ctx, row)
}

// consumerOf returns the row of which a consumer is the current run, or nil.
func (s *Service) consumerOf(ctx context.Context, row *consumptionRow) (*currentRow, error) {
	if row.ConsumerRow == "" {
		return nil, nil
	}
	c, err := s.currents.Load(ctx, state.EntryRef{Kind: s.currents.Kind, ID: row.ConsumerRow})
	if err != nil || !c.HasRun() || c.Key != row.Consumer {
		return nil, err
	}
	return c, nil
}

// withConsumerDue returns the write of a consumption whose staleness has changed, and one that has its consumer's worked out anew.
func (s *Service) withConsumerDue(ctx context.Context, row *consumptionRow) ([]state.EntryWrite, error) {
	consumer, err := s.consumerOf(ctx, row)
	if consumer == nil {
		return []state.EntryWrite{row.write()}, err
	}
	return []state.EntryWrite{row.write(), consumer.write(s.host.Now())}, nil
}

// markConsumers brings the consumptions of a partition up to date with its row.
func (s *Service) markConsumers(ctx context.Context, c *currentRow) error {
	if c.ID == "" {
		return nil
	}
	rows, err := all(ctx, s.consumptions, state.Labels{Subject: c.Entry.ID})
	if err != nil {
		return err
	}
	rows = slices.DeleteFunc(rows, func(row *consumptionRow) bool {
		return row.Stale == (row.RunID != c.ID || row.Generation != c.Generation || c.Stale)
	})
	return s.host.Each(len(rows), func(i int) error {
		rows[i].Stale = !rows[i].Stale
		writes, err := s.withConsumerDue(ctx, rows[i])
		if err != nil {
			return err
		}
		return s.host.CommitEntries(append(writes, c.Guard())...)
	})
}

// isStale works out what a row's Stale should be.
func (s *Service) isStale(ctx context.Context, c *currentRow) (bool, error) {
	if !c.HasRun() || c.Namespace != "" {
		return c.Stale, nil
	}
	rows, err := all(ctx, s.consumptions, state.Labels{Run: c.Key})
	return slices.ContainsFunc(rows, func(row *consumptionRow) bool {
		// A restart that has completed owes nothing to what it did not consume again.
		outlived := c.Status == model.WorkflowCompleted && row.ConsumerStart != c.StartTime
		return row.Stale && !outlived
	}), err
}

// consumersOf is one of the host's Consumers.
func (s *Service) consumersOf(ctx context.Context, run *state.Run, only state.Key) ([]state.Key, error) {
	partition, has := run.OwnPartition()
	if !has {
		return nil, nil
	}
	rows, err := all(ctx, s.consumptions, state.Labels{Run: only, Subject: partition.Ref().ID, Source: run.ID})
	return slice.Map(rows, func(row *consumptionRow) state.Key { return row.Consumer }), err
}

// consumedByOpenRun reports whether a run that is still open, in any namespace, has consumed a run.
func (s *Service) consumedByOpenRun(ctx context.Context, run *state.Run) (bool, error) {
	partition, has := run.OwnPartition()
	if !has {
		return false, nil
	}
	subscribers, err := s.subscribersOf(ctx, partition.Ref())
	if err != nil {
		return false, err
	}
	for _, space := range append(subscribers, subscriber{Service: s}) {
		if open, err := space.hasOpenConsumer(ctx, run.ID); open || err != nil {
			return open, err
		}
	}
	return false, nil
}

func (s *Service) hasOpenConsumer(ctx context.Context, runID string) (bool, error) {
	rows, err := all(ctx, s.consumptions, state.Labels{Source: runID})
	for _, row := range rows {
		consumer, err := s.host.Store.Run(ctx, row.Consumer)
		switch {
		case errors.Is(err, fault.ErrNotFound):
		case err != nil:
			return false, err
		case !consumer.Status.Terminal():
			return true, nil
		}
	}
	return false, err
}
