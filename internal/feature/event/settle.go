package event

import (
	"context"
	"errors"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

func (s *Service) read(ctx context.Context, ref state.EntryRef) (line, error) {
	entry, err := s.host.Store.Entry(ctx, ref)
	if err != nil {
		return line{}, err
	}
	return readLine(entry), nil
}

// settle logs what became of a held result. Its token names the entry that was committed when the run took it.
func (s *Service) settle(ctx context.Context, settlement *state.EarlyOutcome) error {
	kind, rest, _ := strings.Cut(settlement.Token, " ")
	id, _, _ := strings.Cut(rest, " ")
	l, err := s.read(ctx, state.EntryRef{Kind: state.EntryKind(kind), ID: id})
	if err != nil {
		return err
	}
	if l.Outcome.Token == settlement.Token {
		settled := outcome{Status: model.EventCompleted, RunID: settlement.RunID, TaskID: settlement.TaskID, Reason: settlement.Reason}
		if settlement.TaskID == "" {
			settled.Status = model.EventFailed
		}
		if err = s.host.CommitEntries(s.writes(l, settled)...); errors.Is(err, store.ErrEntry) {
			return s.settle(ctx, settlement)
		}
	}
	if err != nil || l.Of == "" {
		return err
	}
	if l, err = s.read(ctx, state.EntryRef{Kind: LogKind, ID: l.Of}); err != nil {
		return err
	}
	return s.review(ctx, l)
}
