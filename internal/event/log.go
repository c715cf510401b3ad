package event

import (
	"context"
	"errors"
	"time"

	"github.com/attacca-engine/attacca/internal/fault"
	"github.com/attacca-engine/attacca/internal/jsonv"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/internal/signals"
	"github.com/attacca-engine/attacca/internal/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

const (
	pruneChunk = 500
	// prunePause leaves the store to running work between two chunks.
	prunePause    = 10 * time.Millisecond
	pruneInterval = time.Minute
)

func entriesOf(filter service.EventFilter) store.EntryFilter {
	return store.EntryFilter{
		Kind: LogKind, Labels: state.Labels{Topic: filter.Event, Subject: filter.Handler, Source: filter.MessageID, Status: string(filter.Status)},
	}
}

// Log implements service.Events.
func (s *Service) Log(ctx context.Context, filter service.EventFilter, start, size int) (*model.SearchResult[model.EventLogEntry], error) {
	wanted := entriesOf(filter)
	wanted.NewestFirst, wanted.Start, wanted.Size, wanted.Count = true, start, size, true
	page, err := s.engine.Store.FindEntries(ctx, wanted)
	if err != nil {
		return nil, err
	}
	result := &model.SearchResult[model.EventLogEntry]{TotalHits: int64(page.Total)}
	for _, entry := range page.Hits {
		l, err := readLine(entry)
		if err != nil {
			return nil, err
		}
		if len(l.Masked) > 0 {
			l.payload = jsonv.Encode(jsonv.Mask(jsonv.Raw(l.payload), l.Masked))
		}
		result.Results = append(result.Results, model.EventLogEntry{
			MessageID: l.MessageID, Event: l.Event, Handler: l.Handler, Action: l.Action, Status: l.Outcome.Status,
			Payload: l.payload, Output: l.Outcome.output(), Reason: l.Outcome.Reason, Time: entry.Time,
		})
	}
	return result, nil
}

func (s *Service) pruneForever(intake, _ context.Context) {
	interval := min(max(s.options.Retention/2, time.Second), pruneInterval)
	for s.engine.Runtime.Wait(intake, nil, interval); intake.Err() == nil; s.engine.Runtime.Wait(intake, nil, interval) {
		before := s.engine.Runtime.Now() - s.options.Retention.Milliseconds()
		s.warn(intake, "the event log could not be pruned", errors.Join(s.prune(intake, LogKind, before), s.prune(intake, MarkKind, before)))
		before = s.engine.Runtime.Now() - signals.GateRetention.Milliseconds()
		s.warn(intake, "the marks of signals' starts could not be pruned", s.prune(intake, signals.GateKind, before))
	}
}

func (s *Service) prune(ctx context.Context, kind state.EntryKind, before int64) error {
	for {
		count, err := s.engine.Store.PruneEntries(ctx, kind, before, string(model.EventHeld), pruneChunk)
		if err != nil || count < pruneChunk {
			return err
		}
		s.engine.Runtime.Wait(ctx, nil, prunePause)
	}
}

// warn reports background work that failed. The engine reports outages of the store.
func (s *Service) warn(ctx context.Context, what string, err error) {
	if err != nil && ctx.Err() == nil && !errors.Is(err, fault.ErrUnavailable) {
		s.engine.Logger.Warn(what, "error", err)
	}
}
