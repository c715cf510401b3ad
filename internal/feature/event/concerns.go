package event

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/model"
)

var failedLines = feature.Failures{
	Kind: LogKind, Status: string(model.EventFailed), Concern: model.ConcernHandlerFailed,
	Reason: func(entry *state.Entry) (string, error) { return readLine(entry).Outcome.Reason, nil },
}

// concerns lists the handlers with failures that no replay has mended.
func (s *Service) concerns(ctx context.Context, dismissed feature.Dismissals) ([]model.Concern, error) {
	handlers, err := s.host.Catalog.Handlers(ctx)
	if err != nil {
		return nil, err
	}
	after := map[string]int64{}
	for _, handler := range handlers.All {
		after[handler.Name] = dismissed[model.ConcernKey{Kind: failedLines.Concern, Name: handler.Name}]
	}
	return failedLines.Concerns(ctx, s.host.Store, after)
}
