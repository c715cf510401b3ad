package engine

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// Tasks takes what workers say of their tasks: results, heartbeats and logs.
type Tasks struct {
	*node
	runs      *Runs
	queues    *queue.Queues
	mailboxes *mailboxes
	committer *committer
	hooks     *Hooks
}

// CheckResult refuses a result that no worker may report.
func CheckResult(result *model.TaskResult) error {
	if !result.Status.Reportable() {
		return fault.Invalid("status: %q is not one of IN_PROGRESS, COMPLETED, FAILED, FAILED_WITH_TERMINAL_ERROR and CANCELED", result.Status)
	}
	if err := validate.PayloadPath("externalOutputPayloadStoragePath", result.ExternalOutputPayloadStoragePath).Err(); err != nil {
		return err
	}
	return validate.Storable("the worker id", result.WorkerID)
}

// Update applies a result, or extends a lease.
func (ts *Tasks) Update(ctx context.Context, result *model.TaskResult) error {
	_, err := ts.update(ctx, result)
	return err
}

// UpdateAndPoll is Update and then, if the task has ended, a poll for one more of its kind.
func (ts *Tasks) UpdateAndPoll(ctx context.Context, result *model.TaskResult) (*queue.Delivery, error) {
	update, err := ts.update(ctx, result)
	if err != nil {
		return nil, err
	}
	if update.Ended {
		// The result is stored, so a failure to find more work must not read as the update's.
		if delivery, err := ts.queues.Poll(ctx, queue.Poll{TaskTypes: []string{update.Type}, Domain: update.Domain, WorkerID: result.WorkerID, Count: 1}); err == nil {
			return delivery, nil
		}
	}
	return &queue.Delivery{}, nil
}

func (ts *Tasks) update(ctx context.Context, result *model.TaskResult) (*decider.Update, error) {
	if strings.TrimSpace(result.TaskID) == "" || strings.TrimSpace(result.WorkflowInstanceID) == "" {
		return nil, fault.Invalid("a task's result needs its taskId and its workflowInstanceId")
	}
	address, err := store.AddressOf(ctx, ts.store, result.TaskID)
	if err != nil {
		return nil, err
	}
	update := &decider.Update{N: address.N, Result: result, RunID: result.WorkflowInstanceID}
	if result.ExtendLease {
		return update, ts.extendLease(ctx, address, result.WorkerID)
	}
	if err := CheckResult(result); err != nil {
		return nil, err
	}
	command := ts.mailboxes.as(ctx, update)
	err = ts.mailboxes.submit(address.Run, &job{command: command, task: address.N})
	if errors.Is(err, decider.ErrOtherRun) {
		// The task's id is what counts, as long as the workflow that is named exists.
		if _, err := ts.runs.Header(ctx, result.WorkflowInstanceID); err != nil {
			return nil, err
		}
		update.RunID = ""
		err = ts.mailboxes.submit(address.Run, &job{command: command, task: address.N})
	}
	switch {
	case errors.Is(err, fault.ErrNotFound):
		err = NoSuchTask(result.TaskID)
	case err != nil:
	case update.ShutOut && result.IfOpen:
		err = fault.Conflict("the result was not applied: task %s was released from the worker %s", result.TaskID, result.WorkerID)
	default:
		ts.announce(update.Receipt)
	}
	return update, err
}

func (ts *Tasks) announce(receipt decider.Receipt) {
	if receipt.Claimed == nil {
		return
	}
	for _, hook := range ts.hooks.Reported {
		hook(receipt.Worker, receipt.Claimed)
	}
}

// UpdateByRef merges output into the run's first open attempt with that ref, and returns its id, or "" if there is none.
func (ts *Tasks) UpdateByRef(ctx context.Context, id, ref string, status model.TaskStatus, workerID string, output model.Object) (string, error) {
	update := &decider.UpdateByRef{Ref: ref, Result: &model.TaskResult{Status: status, WorkerID: workerID, OutputData: output}}
	if err := CheckResult(update.Result); err != nil {
		return "", err
	}
	if err := ts.mailboxes.command(ctx, id, update); err != nil {
		return "", err
	}
	ts.announce(update.Receipt)
	return update.TaskID, nil
}

// Signal updates the first open WAIT of the run or else of its running descendants, and reports whether there was one.
func (ts *Tasks) Signal(ctx context.Context, id string, status model.TaskStatus, output model.Object) (bool, error) {
	result := &model.TaskResult{Status: status, OutputData: output}
	if err := CheckResult(result); err != nil {
		return false, err
	}
	key, err := ts.runs.KeyOf(ctx, id)
	if err != nil {
		return false, err
	}
	return ts.signal(ctx, key, id, result)
}

func (ts *Tasks) signal(ctx context.Context, key state.Key, id string, result *model.TaskResult) (bool, error) {
	command := &decider.Signal{Result: result}
	if err := ts.mailboxes.submitAndCascade(key, &job{command: command, id: id}); err != nil || command.Found {
		return err == nil, err
	}
	for _, child := range command.Children {
		if ctx.Err() != nil {
			return false, ctx.Err()
		}
		if found, err := ts.signal(ctx, child, "", result); found || err != nil && !errors.Is(err, fault.ErrNotFound) {
			return found, err
		}
	}
	return false, nil
}

// Log adds a line to a task's log.
func (ts *Tasks) Log(ctx context.Context, taskID, text string) error {
	if err := validate.Storable("the task id", taskID); err != nil {
		return err
	}
	address, err := store.AddressOf(ctx, ts.store, taskID)
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return err
	}
	line := state.Log{Run: address.Run, TaskID: taskID, Text: text, Time: ts.now()}
	return ts.committer.commitWrite(&pendingWrite{logs: []state.Log{line}})
}

// RefuseResult fails a claimed attempt, because its worker's result is past a limit.
func (ts *Tasks) RefuseResult(ctx context.Context, taskID, workerID, reason string) error {
	address, err := store.AddressOf(ctx, ts.store, taskID)
	if err != nil {
		return err
	}
	return ts.mailboxes.submit(address.Run, &job{command: &decider.RefuseResult{N: address.N, Reason: reason, WorkerID: workerID}, task: address.N, afresh: true})
}

// RefuseResultByRef is RefuseResult for a task that is named by its run and ref.
func (ts *Tasks) RefuseResultByRef(ctx context.Context, id, ref, workerID, reason string) error {
	key, err := ts.runs.KeyOf(ctx, id)
	if err != nil {
		return err
	}
	return ts.mailboxes.submitAndCascade(key, &job{command: &decider.RefuseResult{Ref: ref, Reason: reason, WorkerID: workerID}, id: id, afresh: true})
}

// Report applies the outcome of an outgoing call. It waits out an outage, since the request has been made.
func (ts *Tasks) Report(t *state.Task, called *decider.Called) error {
	for {
		err := ts.mailboxes.submit(t.Run, &job{command: called, internal: true, task: t.N})
		if errors.Is(err, fault.ErrNotFound) {
			return nil
		}
		if !errors.Is(err, fault.ErrUnavailable) || ts.life.Err() != nil {
			return err
		}
		ts.runtime.Wait(ts.life, nil, 250*time.Millisecond)
	}
}

// Intend stores what an outgoing call is about to do. It does not wait out an outage, since the call may hold locks.
func (ts *Tasks) Intend(intend *decider.Intend) error {
	return ts.mailboxes.submit(intend.Claim.Run, &job{command: intend, internal: true, task: intend.Claim.N, afresh: true})
}

// Mock gives an attempt of a run under test its result.
func (ts *Tasks) Mock(t *state.Task, mock model.TaskMock) error {
	return ts.mailboxes.submitAndCascade(t.Run, &job{command: decider.Mock{N: t.N, Mock: mock}, task: t.N})
}
