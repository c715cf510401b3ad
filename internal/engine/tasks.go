package engine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/model"
)

func noSuchTask(id string) error { return fault.NotFound("no such task: %.100s", id) }

func checkResult(result *model.TaskResult) error {
	if !result.Status.Reportable() {
		return fault.Invalid("status: %q is not one of IN_PROGRESS, COMPLETED, FAILED, FAILED_WITH_TERMINAL_ERROR and CANCELED", result.Status)
	}
	if err := validate.PayloadPath("externalOutputPayloadStoragePath", result.ExternalOutputPayloadStoragePath).Err(); err != nil {
		return err
	}
	return checkNames("the worker id", result.WorkerID)
}

// Update implements service.Tasks.
func (e *Engine) Update(ctx context.Context, result *model.TaskResult) error {
	_, err := e.update(ctx, result)
	return err
}

// UpdateAndPoll implements service.Tasks.
func (e *Engine) UpdateAndPoll(ctx context.Context, result *model.TaskResult) (*service.Delivery, error) {
	update, err := e.update(ctx, result)
	if err != nil {
		return nil, err
	}
	if update.Ended {
		// The result is stored, so a failure to find more work must not read as the update's.
		if delivery, err := e.Poll(ctx, service.Poll{TaskType: update.Type, Domain: update.Domain, WorkerID: result.WorkerID, Count: 1}); err == nil {
			return delivery, nil
		}
	}
	return &service.Delivery{}, nil
}

func (e *Engine) update(ctx context.Context, result *model.TaskResult) (*decider.Update, error) {
	if strings.TrimSpace(result.TaskID) == "" || strings.TrimSpace(result.WorkflowInstanceID) == "" {
		return nil, fault.Invalid("a task's result needs its taskId and its workflowInstanceId")
	}
	address, ok := state.AddressIn(result.TaskID)
	if !ok {
		return nil, noSuchTask(result.TaskID)
	}
	update := &decider.Update{N: address.N, Result: result, RunID: result.WorkflowInstanceID}
	if result.ExtendLease {
		return update, e.extendLease(ctx, address)
	}
	if err := checkResult(result); err != nil {
		return nil, err
	}
	err := e.submit(address.Run, &job{command: update, record: address.N})
	if errors.Is(err, decider.ErrOtherRun) {
		// The task's id is what counts, as long as the workflow that is named exists.
		if _, err := e.header(ctx, result.WorkflowInstanceID); err != nil {
			return nil, err
		}
		update.RunID = ""
		err = e.submit(address.Run, &job{command: update, record: address.N})
	}
	if errors.Is(err, fault.ErrNotFound) {
		err = noSuchTask(result.TaskID)
	}
	return update, err
}

func (e *Engine) extendLease(ctx context.Context, address state.TaskAddress) error {
	t, err := e.record(ctx, address)
	if err != nil || !t.Open() {
		return err
	}
	return e.note(&pendingNote{beats: []state.TaskAddress{address}})
}

func (e *Engine) record(ctx context.Context, address state.TaskAddress) (*state.Task, error) {
	tasks, err := e.Store.Tasks(ctx, address.Run, state.Select{Numbers: []int{address.N}})
	if err != nil {
		return nil, err
	}
	if len(tasks) == 0 {
		return nil, noSuchTask(address.ID())
	}
	return tasks[0], nil
}

// TaskType returns the type of a task, without reading its run.
func (e *Engine) TaskType(ctx context.Context, taskID string) (string, error) {
	address, ok := state.AddressIn(taskID)
	if !ok {
		return "", noSuchTask(taskID)
	}
	t, err := e.record(ctx, address)
	if err != nil {
		return "", err
	}
	return t.Type, nil
}

// UpdateByRef implements service.Tasks.
func (e *Engine) UpdateByRef(ctx context.Context, id, ref string, status model.TaskStatus, workerID string, output model.Object) (string, error) {
	update := &decider.UpdateByRef{Ref: ref, Result: &model.TaskResult{Status: status, WorkerID: workerID, OutputData: output}}
	if err := checkResult(update.Result); err != nil {
		return "", err
	}
	if err := e.command(ctx, id, update); err != nil {
		return "", err
	}
	return update.TaskID, nil
}

// Signal implements service.Tasks.
func (e *Engine) Signal(ctx context.Context, id string, status model.TaskStatus, output model.Object) (bool, error) {
	result := &model.TaskResult{Status: status, OutputData: output}
	if err := checkResult(result); err != nil {
		return false, err
	}
	key, err := e.keyOf(ctx, id)
	if err != nil {
		return false, err
	}
	return e.signal(ctx, key, id, result)
}

func (e *Engine) signal(ctx context.Context, key state.Key, id string, result *model.TaskResult) (bool, error) {
	command := &decider.Signal{Result: result}
	if err := e.submitAs(key, &job{command: command, id: id}); err != nil || command.Found {
		return err == nil, err
	}
	for _, child := range command.Children {
		if ctx.Err() != nil {
			return false, ctx.Err()
		}
		if found, err := e.signal(ctx, child, "", result); found || err != nil && !errors.Is(err, fault.ErrNotFound) {
			return found, err
		}
	}
	return false, nil
}

// Log implements service.Tasks.
func (e *Engine) Log(_ context.Context, taskID, text string) error {
	if err := checkNames("the task id", taskID); err != nil {
		return err
	}
	line := state.Log{TaskID: taskID, Text: text, Time: e.now()}
	if address, ok := state.AddressIn(taskID); ok {
		line.Run = address.Run
	}
	return e.note(&pendingNote{logs: []state.Log{line}})
}

// Logs implements service.Tasks.
func (e *Engine) Logs(ctx context.Context, out service.Reply, taskID string) (found bool, err error) {
	const lineBytes = 128
	count, bytes, err := e.Store.LogSize(ctx, taskID)
	if err != nil || count == 0 {
		return false, err
	}
	release, err := out.HoldRecords(count*lineBytes + bytes)
	if err != nil {
		return false, err
	}
	defer release()
	lines, err := e.Store.Logs(ctx, taskID)
	if err == nil {
		_, err = io.WriteString(out, "[")
	}
	list := &service.List{Reply: out}
	for i := 0; i < len(lines) && err == nil; i++ {
		line, flaw := wire.Encode(model.TaskExecLog{Log: lines[i].Text, TaskID: taskID, CreatedTime: lines[i].Time})
		err = cmp.Or(flaw, list.Add(line))
	}
	if err == nil {
		_, err = io.WriteString(out, "]")
	}
	return true, err
}
