package event

import (
	"context"
	"errors"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// endHold logs what became of a result that came before its task. Its token names the entry that was committed when the run took it.
func (l *eventLog) endHold(ctx context.Context, early *state.EarlyOutcome) error {
	kind, rest, _ := strings.Cut(early.Token, " ")
	id, _, _ := strings.Cut(rest, " ")
	row, err := l.rows.Load(ctx, state.EntryRef{Kind: state.EntryKind(kind), ID: id})
	if err != nil {
		return err
	}
	if row.Outcome.Token == early.Token {
		final := outcome{Status: model.EventCompleted, RunID: early.RunID, TaskID: early.TaskID, Reason: early.Reason}
		if early.TaskID == "" {
			final.Status = model.EventFailed
		}
		if err = l.host.CommitEntries(l.writes(*row, final)...); errors.Is(err, store.ErrEntry) {
			return l.endHold(ctx, early)
		}
	}
	if err != nil || row.Of == "" {
		return err
	}
	if row, err = l.rows.Load(ctx, state.EntryRef{Kind: state.EventLog, ID: row.Of}); err != nil {
		return err
	}
	return l.resumIfReleased(ctx, *row)
}
