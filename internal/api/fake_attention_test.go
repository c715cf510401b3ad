package api

import (
	"context"

	"github.com/attacca-engine/attacca/model"
)

type fakeAttention struct{ engine *fakeEngine }

func (f fakeAttention) List(context.Context) (*model.Attention, error) {
	return &model.Attention{Time: 7}, f.engine.note("Attention")
}

func (f fakeAttention) Dismiss(_ context.Context, dismissal model.Dismissal) error {
	return f.engine.note("Dismiss", dismissal.Kind, dismissal.Name, dismissal.Through)
}
