package httpapi

import (
	"context"

	"github.com/attacca-engine/attacca/model"
)

// fakeSignals notes its calls among the engine's.
type fakeSignals struct{ engine *fakeEngine }

func (f fakeSignals) Send(_ context.Context, signals []*model.Signal) (answers []model.SignalAnswer, err error) {
	for _, signal := range signals {
		answers, err = append(answers, model.SignalAnswer{Verdict: model.SignalAccepted, WorkflowID: signal.WorkflowID}), f.engine.note("Send", signal.WorkflowID)
	}
	return answers, err
}

func (f fakeSignals) Push(_ context.Context, workflowID string, payload model.Object) (string, error) {
	return "message id", f.engine.note("Push", workflowID, string(payload))
}
