package api

import (
	"context"

	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

type fakeOutlines struct{ engine *fakeEngine }

func (f fakeOutlines) Outline(_ context.Context, id string) (*model.Outline, error) {
	return &model.Outline{WorkflowID: id}, f.engine.note("Outline", id)
}

func (f fakeOutlines) Attempts(_ context.Context, id string, w view.AttemptFilter) ([]model.Attempt, error) {
	return nil, f.engine.note("Attempts", id, w.Ref, w.Fork, w.Passes[0], w.Passes[1], w.Failed, w.After, w.Size)
}
