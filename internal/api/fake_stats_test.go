package api

import (
	"context"
	"net/http"

	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/model"
)

type fakeStats struct{ *fakeEngine }

func (f fakeStats) Stats(_ context.Context, query service.StatsQuery) (*model.Stats, error) {
	return &model.Stats{Points: []model.StatsPoint{{Time: 1}}}, f.note("Stats", encoded(query))
}

func fakeMetrics(w http.ResponseWriter, _ *http.Request) {
	w.Header()["Content-Type"], w.Header()["Content-Length"] = textType, []string{"4"}
	_, _ = w.Write([]byte("up 1"))
}
