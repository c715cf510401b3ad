package api

import (
	"context"

	"github.com/attacca-engine/attacca/model"
)

// fakeSignals notes its calls among the engine's.
type fakeSignals struct{ engine *fakeEngine }

func (f fakeSignals) Send(_ context.Context, signals []*model.Signal, _ string) (answers []model.SignalAnswer, err error) {
	for _, signal := range signals {
		answers, err = append(answers, model.SignalAnswer{Verdict: model.SignalAccepted, WorkflowID: signal.WorkflowID}), f.engine.note("Send", signal.WorkflowID)
	}
	return answers, err
}

func (f fakeSignals) Push(_ context.Context, workflowID string, payload model.Object) (string, error) {
	return "message id", f.engine.note("Push", workflowID, string(payload))
}

type fakeRollouts struct{ engine *fakeEngine }

func (f fakeRollouts) Create(_ context.Context, request *model.RolloutRequest) (*model.Rollout, error) {
	return &model.Rollout{RolloutRequest: *request, State: model.RolloutRunning}, f.engine.note("CreateRollout", request.Name)
}

func (f fakeRollouts) Get(_ context.Context, name string) (*model.Rollout, error) {
	return &model.Rollout{Counts: map[model.SkillVerdict]int{model.SkillAdded: 2}}, f.engine.note("GetRollout", name)
}

func (f fakeRollouts) List(context.Context) ([]*model.Rollout, error) {
	return nil, f.engine.note("ListRollouts")
}

func (f fakeRollouts) Raise(_ context.Context, name string, percent int) error {
	return f.engine.note("RaiseRollout", name, percent)
}

func (f fakeRollouts) Pause(_ context.Context, name string) error {
	return f.engine.note("PauseRollout", name)
}

func (f fakeRollouts) Resume(_ context.Context, name string) error {
	return f.engine.note("ResumeRollout", name)
}

func (f fakeRollouts) Delete(_ context.Context, name string) error {
	return f.engine.note("DeleteRollout", name)
}

func (f fakeRollouts) Review(_ context.Context, request *model.RolloutRequest) (model.Review, error) {
	return model.Review{}, f.engine.note("ReviewRollout", request.Name)
}

func (f fakeRollouts) Apply(_ context.Context, name string) (*model.Rollout, error) {
	return &model.Rollout{}, f.engine.note("ApplyRollout", name)
}
