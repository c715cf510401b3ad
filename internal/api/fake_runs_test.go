package api

import (
	"context"

	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

// fakeRuns serves batches and callbacks, and notes its calls among the engine's.
type fakeRuns struct{ engine *fakeEngine }

func (f fakeRuns) ForEach(_ context.Context, out view.Reply, id, ref string, statuses []model.TaskStatus, start, size int) error {
	return answer(out, model.Raw(encoded(&model.ForEachProgress{Total: 3})), f.engine.note("ForEach", id, ref, statuses, start, size))
}

func (f fakeRuns) SetConcurrency(_ context.Context, id, ref string, limit int) error {
	return f.engine.note("SetConcurrency", id, ref, limit)
}

func (f fakeRuns) Heartbeat(_ context.Context, taskID string, heartbeat *model.Heartbeat) (model.HeartbeatReply, error) {
	return model.HeartbeatReply{Continue: true, Status: model.TaskInProgress}, f.engine.note("Heartbeat", taskID, encoded(heartbeat))
}

func (f fakeRuns) Callbacks(_ context.Context, runID string) ([]model.CallbackDelivery, error) {
	return nil, f.engine.note("Callbacks", runID)
}

func (f fakeRuns) Resend(_ context.Context, runID, id string) error {
	return f.engine.note("Resend", runID, id)
}

func (fakeRuns) WebhookSecret(context.Context) (string, error) { return "whsec_a", nil }
