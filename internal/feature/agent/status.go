package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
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
	open, err := s.openWithin(ctx, run.Key)
	t := slice.Find(open, waits)
	if t == nil {
		return status, err
	}
	status.IsWaiting = true
	return status, s.host.Read(ctx, t.Run, func(source graph.Source) { status.PendingTool = pendingToolOf(source, t) })
}

func asksPerson(t *state.Task) bool {
	return t.Type == model.TypeHuman && t.Status == model.TaskInProgress
}

func waits(t *state.Task) bool { return asksPerson(t) || t.Type == model.TypePull }

// openWithin returns the open attempts of a run and its sub-workflows, oldest first. So a question that
// opens later never gets the answer to one that a client has seen.
func (s *Service) openWithin(ctx context.Context, key state.Key) ([]*state.Task, error) {
	own, err := s.host.Store.Tasks(ctx, key, state.Select{Open: true})
	open := slices.Clone(own)
	for _, t := range own {
		if t.Child.Key == 0 {
			continue
		}
		below, err := s.openWithin(ctx, t.Child.Key)
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return nil, err
		}
		open = append(open, below...)
	}
	slices.SortStableFunc(open, func(a, b *state.Task) int { return cmp.Compare(a.ScheduledTime, b.ScheduledTime) })
	return open, err
}

func pendingToolOf(source graph.Source, t *state.Task) *model.PendingTool {
	input := jsonv.NewDoc(shown(source, t.Input, t.Masked))
	pending := &model.PendingTool{TaskRefName: t.Name(), TaskID: t.ID(), Title: jsonv.Text(input, kind.Title)}
	if form := kind.FormIn(input); form != nil {
		pending.ResponseSchema = jsonv.Encode(form)
	}
	if content := jsonv.Get(input, "content"); !jsonv.IsNull(content) {
		pending.Content = jsonv.Encode(content)
	}
	calls, _ := jsonv.AsList(jsonv.Get(input, "toolCalls"))
	for _, call := range calls {
		pending.ToolCalls = append(pending.ToolCalls, toolCallIn(call))
	}
	return pending
}

func toolCallIn(call any) model.AgentToolCall {
	args, _ := jsonv.AsObject(jsonv.Get(call, "args"))
	return model.AgentToolCall{Name: jsonv.Text(call, "name"), Args: jsonv.Encode(args.Clone())}
}
