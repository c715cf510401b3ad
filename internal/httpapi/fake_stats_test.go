package httpapi

import (
	"context"

	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/model"
)

type fakeStats struct{ *fakeEngine }

func (f fakeStats) Stats(_ context.Context, query service.StatsQuery) (*model.Stats, error) {
	return &model.Stats{Points: []model.StatsPoint{{Time: 1}}}, f.note("Stats", encoded(query))
}
