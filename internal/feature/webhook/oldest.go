package webhook

import (
	"context"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature/event"
	"github.com/attacca-engine/attacca/internal/store"
)

// firstPage is how many index rows a search reads at first. Each further page is twice as long.
const firstPage = 16

// offer is a delivery that a wait may take.
type offer struct {
	decider.EndWebhookWait
	line *event.Line
}

// oldest returns the oldest delivery that a wait may take, or nil. The run's cursor spares it those that earlier tasks took.
func (s *Service) oldest(ctx context.Context, w *waitRow, arriving *event.Line) (*offer, error) {
	settled := s.host.Now() - settleMillis
	cursors, err := s.host.Store.Items(ctx, w.Task.Run, state.RunItemSelect{Kind: state.CursorItems, IDs: []string{w.Key}})
	if err != nil {
		return nil, err
	}
	cursor := w.From
	if len(cursors) > 0 {
		cursor = max(cursor, cursors[0].Order)
	}
	// What came while it waited is its to share, wherever other tasks have left the cursor.
	filter := store.EntryFilter{Labels: state.Labels{Subject: w.Key}, From: min(cursor, w.Since), Size: firstPage}
	for passed := false; ; filter.Size *= 2 {
		page, err := s.index.Find(ctx, filter)
		if err != nil || len(page.Hits) == 0 {
			return nil, err
		}
		taken, err := s.takenOf(ctx, w.Task.Run, page.Hits)
		if err != nil {
			return nil, err
		}
		for _, row := range page.Hits {
			if w.MayTake(w.Task.N, row.Received, taken[row.Line]) {
				found, err := s.offerOf(ctx, row, arriving)
				if next := min(row.Entry.Time, settled); found != nil && passed && next > cursor {
					found.Cursor = next
				}
				if found != nil || err != nil {
					return found, err
				}
			}
			passed, filter.From = true, row.Entry.Time
		}
		if len(page.Hits) < filter.Size {
			return nil, nil
		}
	}
}

func (s *Service) takenOf(ctx context.Context, run state.Key, rows []*indexRow) (map[string]*state.RunItem, error) {
	ids := slice.Map(rows, func(row *indexRow) string { return row.Line })
	items, err := s.host.Store.Items(ctx, run, state.RunItemSelect{Kind: state.TakenItems, IDs: ids})
	taken := make(map[string]*state.RunItem, len(items))
	for i := range items {
		taken[items[i].ID] = &items[i]
	}
	return taken, err
}

// offerOf returns nil for a delivery that is no longer in the log.
func (s *Service) offerOf(ctx context.Context, row *indexRow, arriving *event.Line) (*offer, error) {
	line, err := s.events.KeptLine(ctx, row.Line)
	if err == nil && line == nil && arriving != nil && arriving.ID() == row.Line {
		line = arriving
	}
	if line == nil {
		return nil, err
	}
	return &offer{decider.EndWebhookWait{DeliveryID: row.Line, Received: row.Received, Payload: payloadOf(line), Masked: line.Message().Masked}, line}, nil
}
