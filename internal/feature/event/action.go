package event

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// act carries out one action and stores its row. It fails only if trying again may help.
func (s *Service) act(ctx context.Context, row logRow, action *model.EventAction, m *message) error {
	row.Action = action.Action
	err := s.log.maskStart(ctx, &row, action)
	if err != nil {
		return err
	}
	err = s.attempt(state.EventHandler.Into(m.Trace.Into(ctx)), row, action, m)
	if fault.IsRefusal(err) {
		return s.log.save(row, failed(err))
	}
	return entries.IgnoreRace(err)
}

func (s *Service) attempt(ctx context.Context, row logRow, action *model.EventAction, m *message) error {
	if m.Depth > MaxDepth {
		return fault.Invalid("the chain of events has passed the depth limit of %d: handlers may be starting each other in a cycle", MaxDepth)
	}
	if m.builtin != nil {
		return m.builtin(ctx, row, m)
	}
	action, err := m.expand(action)
	if err != nil {
		return err
	}
	task, target := action.Task(), action.Target()
	switch {
	case !action.StartAgent.Empty():
		return s.startAgent(ctx, row, action.StartAgent, m)
	case action.StartWorkflow != nil:
		return s.start(ctx, row, action.StartWorkflow, m)
	case action.Action == "":
		return fault.Invalid("the action has no type: set its member \"action\"")
	case target == nil:
		return fault.Invalid("the action has no details: put them in its member %q", action.Action)
	case action.Signal != nil:
		return s.signal(ctx, row, action.Signal, m)
	case action.AddSkill != nil:
		return s.signal(ctx, row, &model.Signal{RunTarget: *target, Name: model.SignalAddSkill, Payload: action.AddSkill.Skill}, m)
	case task != nil && task.TaskID != "":
		return s.applyToTask(ctx, row, action, m)
	case task != nil && task.TaskRefName == "":
		return fault.Invalid("the action has no target: its taskId and taskRefName are empty for this message")
	case target.WorkflowID != "":
		return s.apply(ctx, row, runOrTask{runID: target.WorkflowID}, action, m)
	case target.CorrelationID != "":
		return s.applyByKey(ctx, row, action, m)
	}
	return fault.Invalid("the action has no target: its workflowId and its business key are empty for this message")
}

func (s *Service) start(ctx context.Context, row logRow, request *model.StartWorkflowRequest, m *message) (err error) {
	if request.Input, err = m.stamped(jsonv.NewObject(), request.Input); err != nil {
		return err
	}
	return s.startLogged(ctx, row, request, m)
}

// startLogged commits a start together with a row, or else neither.
func (s *Service) startLogged(ctx context.Context, row logRow, request *model.StartWorkflowRequest, m *message) error {
	id, created, err := s.host.StartWithEntries(ctx, request, m.origin(), func(id string) []state.EntryWrite {
		return s.log.writes(row, outcome{Status: model.EventCompleted, RunID: id})
	})
	if err != nil || created {
		return err
	}
	return s.log.save(row, outcome{Status: model.EventCompleted, RunID: id, Reason: "the idempotency key belongs to this run, so none was started"})
}

// runOrTask is a run, or else a task.
type runOrTask struct {
	runID string
	task  state.TaskAddress
}

func (s *Service) applyToTask(ctx context.Context, row logRow, action *model.EventAction, m *message) error {
	id := action.Task().TaskID
	address, err := store.AddressOf(ctx, s.host.Store, id)
	if err == nil {
		err = s.apply(ctx, row, runOrTask{task: address}, action, m)
	}
	if errors.Is(err, fault.ErrNotFound) {
		return fault.NotFound("no such task: %.100s", id)
	}
	return err
}

// apply commits an expanded action's effect on one run together with a row, or else neither.
func (s *Service) apply(ctx context.Context, row logRow, at runOrTask, action *model.EventAction, m *message) error {
	done := outcome{Status: model.EventCompleted, RunID: at.runID}
	marks := func() []state.EntryWrite { return s.log.writes(row, done) }
	switch {
	case action.Terminate != nil:
		return s.host.ApplyWithEntries(ctx, at.runID, 0, decider.Terminate{Reason: action.Terminate.TerminationReason}, marks)
	case action.Cancel != nil:
		grace := cmp.Or(action.Cancel.GraceSeconds, new(int64(model.DefaultGraceSeconds)))
		return s.host.ApplyWithEntries(ctx, at.runID, 0, decider.Cancel{Reason: action.Cancel.Reason, GraceSeconds: *grace}, marks)
	case action.UpdateVariables != nil:
		command := &decider.SetVariables{Variables: action.UpdateVariables.Variables, Append: action.UpdateVariables.AppendArray, Masked: m.Masked}
		return s.host.ApplyWithEntries(ctx, at.runID, 0, command, marks)
	}
	command, err := completion(at, action, m)
	if err != nil {
		return err
	}
	return s.complete(ctx, row, at, command)
}

// complete commits a task's result, or its holding, together with a row.
func (s *Service) complete(ctx context.Context, row logRow, at runOrTask, command *decider.Complete) error {
	command.Token = fmt.Sprintf("%s %s %x", row.ref.Kind, row.ref.ID, s.host.Uint64())
	return s.host.ApplyWithEntries(ctx, at.runID, at.task.Run, command, func() []state.EntryWrite {
		if command.TaskID == "" {
			return s.log.writes(row, outcome{Status: model.EventHeld, RunID: at.runID, Token: command.Token})
		}
		return s.log.writes(row, outcome{Status: model.EventCompleted, RunID: at.runID, TaskID: command.TaskID})
	})
}

func completion(at runOrTask, action *model.EventAction, m *message) (command *decider.Complete, err error) {
	task := action.Task()
	command = &decider.Complete{N: at.task.N, Name: task.TaskRefName, Status: model.TaskCompleted, Masked: m.Masked}
	if action.Action == model.ActionFailTask {
		command.Status, command.Reason = model.TaskFailed, task.ReasonForIncompletion
	}
	command.Output, err = m.stamped(jsonv.NewObject(
		"workflowId", jsonv.OrNull(cmp.Or(at.runID, task.WorkflowID)), "taskId", jsonv.OrNull(task.TaskID), "taskRefName", jsonv.OrNull(task.TaskRefName),
		"reasonForIncompletion", jsonv.OrNull(task.ReasonForIncompletion),
	), task.Output)
	return command, err
}
