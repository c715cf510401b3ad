package event

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store"
)

const erasedReason = "The payload was removed with its run"

// owners lists the runs whose data a row holds: the one that sent its message, and those that the message reached.
func (l *eventLog) owners(row logRow) (keys []state.Key) {
	if row.From != 0 {
		keys = append(keys, row.From)
	}
	if id := row.Outcome.TaskID; id != "" {
		if task, err := store.AddressOf(context.Background(), l.host.Store, id); err == nil {
			return append(keys, task.Run)
		}
	}
	for _, id := range append(slices.Clip(row.Outcome.Runs), row.Outcome.RunID) {
		if key, spelled := state.KeyIn(id); spelled {
			keys = append(keys, key)
		} else if id != "" {
			// A run that is not found owns nothing, and in an outage the row is not written either.
			if key, err := l.host.Store.Alias(context.Background(), id); err == nil {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// erased returns what is left of a row once an owner is removed: enough to keep its message from taking effect again.
func (row logRow) erased() logRow {
	row.payload, row.Masked, row.From, row.Erased, row.Outcome.Reason = nil, nil, 0, true, erasedReason
	return row
}

// findSender recognises by its id a message that has come back through a broker: a task's, or a notice about a run.
func (s *Service) findSender(ctx context.Context, event *state.Event) (err error) {
	id, rest, _ := strings.Cut(event.ID, ":")
	var run *state.Run
	switch task, spelled := state.AddressIn(id); {
	case event.From != 0:
	case spelled:
		run, err = s.host.Store.Run(ctx, task.Run)
	case isBrokers(event.Name) && strings.HasPrefix(cmp.Or(rest, id), feature.NoticePrefix):
		if about, _ := jsonv.AsString(findMember(jsonv.NewDoc(event.Payload), "workflowId")); about != "" {
			run, err = s.host.Header(ctx, about)
		}
	}
	if run != nil && err == nil {
		event.From = run.Key
	}
	// A run that is unknown here may be another cluster's.
	if errors.Is(err, fault.ErrNotFound) {
		return nil
	}
	return err
}
