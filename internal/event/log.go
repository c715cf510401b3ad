package event

import (
	"context"

	"github.com/attacca-engine/attacca/internal/entries"
	"github.com/attacca-engine/attacca/internal/jsonv"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/internal/signals"
	"github.com/attacca-engine/attacca/internal/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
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
		if l.Erased {
			l.payload = []byte("null")
		} else if len(l.Masked) > 0 {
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
	entries.Pruner{Store: s.engine.Store, Clock: s.engine.Runtime, Logger: s.engine.Logger}.Run(intake,
		entries.Expiry{Kind: LogKind, Age: s.options.Retention, Spared: string(model.EventHeld)},
		entries.Expiry{Kind: MarkKind, Age: s.options.Retention, Spared: string(model.EventHeld)},
		entries.Expiry{Kind: signals.GateKind, Age: signals.GateRetention})
}
