package event

import (
	"context"
	"fmt"
	"io"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/conceal"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

// Filter selects rows of the event log. Every field that is set must match.
type Filter struct {
	Event, Handler, MessageID string
	Status                    model.EventStatus
}

func entriesOf(filter Filter) store.EntryFilter {
	return store.EntryFilter{
		Kind: state.EventLog, Labels: state.Labels{Topic: filter.Event, Subject: filter.Handler, Source: filter.MessageID, Status: string(filter.Status)},
	}
}

// Log writes a page of the event log, newest first. It holds one large payload at a time.
func (s *Service) Log(ctx context.Context, out view.Reply, filter Filter, start, size int) error {
	wanted := entriesOf(filter)
	wanted.NewestFirst, wanted.Start, wanted.Size, wanted.Count, wanted.Head = true, start, size, true, entries.HeadBytes
	release, err := out.ReserveRows(size * entries.HeadBytes / 2)
	if err != nil {
		return err
	}
	defer release()
	page, err := s.host.Store.FindEntries(ctx, wanted)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, `{"totalHits":%d,"results":[`, page.Total)
	list := &view.List{Reply: out}
	for i := 0; i < len(page.Hits) && err == nil; i++ {
		err = s.log.addRow(ctx, list, page.Hits[i])
	}
	if err == nil {
		_, err = io.WriteString(out, "]}")
	}
	return err
}

func (l *eventLog) addRow(ctx context.Context, list *view.List, found *state.Entry) error {
	if len(found.Body) == entries.HeadBytes {
		// How large it is, only reading it tells.
		release, err := list.ReservePayload(int(l.host.Limits.Body))
		if err != nil {
			return err
		}
		defer release()
	}
	entry, err := entries.Whole(ctx, l.host.Store, found)
	if entry == nil {
		return err
	}
	var row logRow
	row.DecodeEntry(entry)
	if row.Masked, err = l.maskedIn(ctx, row); err != nil {
		return err
	}
	reason := row.shownReason(row.Masked)
	if row.Erased || !state.Readable(row.payload) {
		row.payload = []byte("null")
	} else if list.HidesCredentials() {
		row.payload = conceal.Within(row.payload)
	}
	return list.Add(entries.Encode(model.EventLogEntry{
		MessageID: row.MessageID, Event: row.Event, Handler: row.Handler, Action: row.Action, Status: row.Outcome.Status,
		Payload: maskPayload(row.payload, row.Masked), Output: row.Outcome.output(), Reason: reason, Time: entry.Time,
	}))
}
