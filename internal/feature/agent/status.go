package agent

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// Status says how a run stands.
func (s *Service) Status(ctx context.Context, id string) (*model.AgentStatus, error) {
	run, err := s.host.Header(ctx, id)
	if err != nil {
		return nil, err
	}
	return s.statusOf(ctx, run)
}

func (s *Service) statusOf(ctx context.Context, run *state.Run) (*model.AgentStatus, error) {
	status := &model.AgentStatus{
		ExecutionID: run.ID, AgentName: run.Name, Status: run.Status, IsComplete: run.Status.Terminal(), IsRunning: run.Status == model.WorkflowRunning,
		ReasonForIncompletion: run.Reason, StartTime: run.StartTime, EndTime: run.EndTime,
	}
	if status.IsComplete {
		return status, s.host.Read(ctx, run.Key, func(source graph.Source) { status.Output = shown(source, run.Output, run.Masked) })
	}
	t, err := s.firstOpen(ctx, run.Key, func(t *state.Task) bool { return asksPerson(t) || t.Type == model.TypePull })
	if t == nil {
		return status, err
	}
	status.IsWaiting = true
	return status, s.host.Read(ctx, t.Run, func(source graph.Source) { status.PendingTool = pendingToolOf(source, t) })
}

func asksPerson(t *state.Task) bool {
	return t.Type == model.TypeHuman && t.Status == model.TaskInProgress
}

// firstOpen searches a run's open attempts in order, and those of each sub-workflow in its place. It returns nil if none matches.
func (s *Service) firstOpen(ctx context.Context, key state.Key, matches func(*state.Task) bool) (*state.Task, error) {
	open, err := s.host.Store.Tasks(ctx, key, state.Select{Open: true})
	for _, t := range open {
		if matches(t) {
			return t, nil
		}
		if t.Child.Key == 0 {
			continue
		}
		if found, err := s.firstOpen(ctx, t.Child.Key, matches); found != nil || err != nil && !errors.Is(err, fault.ErrNotFound) {
			return found, err
		}
	}
	return nil, err
}

func pendingToolOf(source graph.Source, t *state.Task) *model.PendingTool {
	input := jsonv.NewDoc(shown(source, t.Input, t.Masked))
	pending := &model.PendingTool{TaskRefName: t.Name(), TaskID: t.ID(), Title: jsonv.Text(input, kind.Title)}
	if form := kind.FormIn(input); form != nil {
		pending.ResponseSchema = jsonv.Encode(form)
	}
	if content := member(input, "content"); !jsonv.IsNull(content) {
		pending.Content = jsonv.Encode(content)
	}
	calls, _ := jsonv.AsList(member(input, "toolCalls"))
	for _, call := range calls {
		pending.ToolCalls = append(pending.ToolCalls, toolCallIn(call))
	}
	return pending
}

func toolCallIn(call any) model.AgentToolCall {
	args, _ := jsonv.AsObject(member(call, "args"))
	return model.AgentToolCall{Name: jsonv.Text(call, "name"), Args: jsonv.Encode(args.Clone())}
}
