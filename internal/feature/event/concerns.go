package event

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

var failedLines = entries.Failures{
	Kind: LogKind, Status: string(model.EventFailed), Concern: model.ConcernHandlerFailed,
	Reason: func(entry *state.Entry) (string, error) {
		l, err := readLine(entry)
		return l.Outcome.Reason, err
	},
}

// Concerns is a service.ConcernSource: the handlers with failures that no replay has mended.
func (s *Service) Concerns(ctx context.Context, dismissed service.Dismissals) ([]model.Concern, error) {
	handlers, err := s.engine.Catalog.Handlers(ctx)
	if err != nil {
		return nil, err
	}
	after := map[string]int64{}
	for _, handler := range handlers.All {
		after[handler.Name] = dismissed[model.ConcernKey{Kind: failedLines.Concern, Name: handler.Name}]
	}
	return failedLines.Concerns(ctx, s.engine.Store, after)
}
