package api

import (
	"context"

	"github.com/attacca-engine/attacca/model"
)

type fakeAlerts struct{ *fakeEngine }

func (f fakeAlerts) SaveRule(_ context.Context, rule *model.AlertRule) error {
	return f.note("SaveRule", encoded(rule))
}

func (f fakeAlerts) Rule(_ context.Context, name string) (*model.AlertRule, error) {
	return &model.AlertRule{Name: name}, f.note("Rule", name)
}

func (f fakeAlerts) Rules(context.Context) ([]*model.AlertRule, error) { return nil, f.note("Rules") }

func (f fakeAlerts) DeleteRule(_ context.Context, name string) error {
	return f.note("DeleteRule", name)
}

func (f fakeAlerts) Alerts(_ context.Context, rule string, start, size int) (*model.SearchResult[model.AlertDelivery], error) {
	return new(model.SearchResult[model.AlertDelivery]), f.note("Alerts", rule, start, size)
}

type fakeExplainer struct{ *fakeEngine }

func (f fakeExplainer) Explain(_ context.Context, id string) ([]model.Explanation, error) {
	return []model.Explanation{{WorkflowID: id, Cause: model.CausePaused}}, f.note("Explain", id)
}
