package worker

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/model"
)

const (
	// maxHeartbeatInterval bounds how late a function with a long lease learns that its task was cancelled.
	maxHeartbeatInterval = 5 * time.Second
	// sendInterval is how often new checkpoints and lines of log are sent.
	sendInterval     = time.Second
	heartbeatTimeout = 10 * time.Second
)

// attempt is one claimed task.
type attempt struct {
	*session
	task    *claimedTask
	hasSlot atomic.Bool
	cancel  context.CancelCauseFunc
	revoked atomic.Bool
	log     taskLog

	// heartbeating keeps heartbeats in order, so that an older checkpoint never replaces a newer one.
	heartbeating sync.Mutex

	mu         sync.Mutex
	checkpoint model.Raw
	// saved counts the function's checkpoints, and stored is the last of them that the server has.
	saved, stored int
}

// run holds a slot until the function returns, and the lease until the server has the result.
func (a *attempt) run(do handler) {
	var ctx context.Context
	ctx, a.cancel = context.WithCancelCause(context.WithValue(inTrace(a.working, a.task), attemptKey{}, a))
	defer a.cancel(nil)
	stopLease := after(ctx, min(a.leaseInterval(), sendInterval), a.keepLease)
	stopLog := after(ctx, sendInterval, a.keepLog)

	var output model.Object
	err := errors.New("the function ended its goroutine")
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
			a.log.add(fmt.Sprintf("%v\n%s", err, debug.Stack()))
		}
		if !a.log.empty() {
			a.freeSlot() // rather than wait for the lines to be sent
		}
		stopLog()
		a.report(a.resultOf(output, err))
		a.freeSlot()
		stopLease()
	}()
	output, err = do(ctx, model.Object(a.task.InputData))
}

// after runs a task beside its caller from some time on, so that a short function pays for no goroutine. The task has the values of ctx.
// stop ends the task's context and waits for it.
func after(ctx context.Context, delay time.Duration, task func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Add(1)
	timer := time.AfterFunc(delay, func() {
		defer running.Done()
		task(ctx)
	})
	return func() {
		cancel()
		if !timer.Stop() {
			running.Wait()
		}
	}
}

func (a *attempt) freeSlot() {
	if a.hasSlot.Swap(false) {
		a.slots.free(1)
	}
}

func (a *attempt) resultOf(output model.Object, err error) model.TaskResult {
	_, isTerminal := errors.AsType[terminalError](err)
	switch {
	case err == nil:
		return model.TaskResult{Status: model.TaskCompleted, OutputData: output}
	case a.working.Err() != nil:
		return model.TaskResult{Status: model.TaskInProgress}
	case isTerminal:
		return model.TaskResult{Status: model.TaskFailedWithTerminalError, ReasonForIncompletion: fmt.Sprint(err)}
	}
	// Unlike a call of Error, Sprint survives a nil pointer in the interface.
	return model.TaskResult{Status: model.TaskFailed, ReasonForIncompletion: fmt.Sprint(err)}
}

// keepLog sends new lines while the function runs. Its return cuts no call short, since the line could then be sent twice.
func (a *attempt) keepLog(running context.Context) {
	ctx, cancel := backoff.WithGrace(inTrace(a.working, a.task), logShutdownTimeout)
	defer cancel()
	for more := running.Err() == nil; more; more = backoff.Sleep(running, sendInterval) {
		_ = a.log.send(ctx, a.client, a.task.TaskID) // what is not sent stays for the next time
	}
}

func (a *attempt) leaseInterval() time.Duration {
	if lease := a.task.ResponseTimeoutSeconds; lease > 0 {
		return min(maxHeartbeatInterval, time.Duration(min(lease, 3600))*time.Second/4)
	}
	return maxHeartbeatInterval
}

// keepLease begins one pause after the claim.
func (a *attempt) keepLease(ctx context.Context) {
	interval := a.leaseInterval()
	pause := min(interval, sendInterval)
	renewed := time.Now().Add(-pause)
	for more := true; more && !a.revoked.Load(); more = backoff.Sleep(ctx, pause) {
		if unsent, _ := a.unsent(); unsent == nil && time.Since(renewed) < interval {
			continue
		}
		began := time.Now()
		if err := a.heartbeat(ctx); err == nil {
			renewed = began
		} else if ctx.Err() == nil {
			a.logger().Warn("a heartbeat failed", "error", err)
		}
	}
}

func (a *attempt) unsent() (checkpoint model.Raw, number int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.saved == a.stored {
		return nil, a.saved
	}
	return a.checkpoint, a.saved
}

// heartbeat renews the lease and stores a new checkpoint. It cancels the function if the task is no longer this worker's.
func (a *attempt) heartbeat(ctx context.Context) error {
	a.heartbeating.Lock()
	defer a.heartbeating.Unlock()
	ctx, cancel := context.WithTimeout(ctx, heartbeatTimeout)
	defer cancel()
	checkpoint, number := a.unsent()
	reply, err := a.sendHeartbeat(ctx, checkpoint)
	if checkpoint != nil && isRefusal(err) { // it would be refused each time, and cost the lease
		a.logger().Warn("a checkpoint was refused, and is dropped", "error", err)
		reply, err = a.sendHeartbeat(ctx, nil)
	}
	if err != nil && !isGone(err) {
		return err
	}
	if !reply.Continue {
		a.revoked.Store(true)
		a.cancel(ErrRevoked)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.stored = number
	return nil
}

// sendHeartbeat shares only a plain renewal. An exchange may outlast its callers, so an old checkpoint in one could replace a newer.
func (a *attempt) sendHeartbeat(ctx context.Context, checkpoint model.Raw) (model.HeartbeatReply, error) {
	if checkpoint == nil {
		if receipt, err := a.renewals.Do(ctx, model.TaskHeartbeat{TaskID: a.task.TaskID}, reportBytes); err == nil && receipt.Error == nil {
			return model.HeartbeatReply{Continue: receipt.Continue, Status: receipt.Status}, nil
		}
	}
	return a.client.Heartbeat(ctx, a.task.TaskID, model.Heartbeat{WorkerID: a.options.ID, Checkpoint: checkpoint})
}

// report sends what is left of the log and the checkpoint, and then the result, for as long as that takes.
func (a *attempt) report(result model.TaskResult) {
	result.TaskID, result.WorkflowInstanceID, result.WorkerID = a.task.TaskID, a.task.WorkflowInstanceID, a.options.ID
	unsent, _ := a.unsent()
	needsCheckpoint := unsent != nil && result.Status != model.TaskCompleted
	if result.Status.Terminal() && a.log.empty() && !needsCheckpoint && !a.revoked.Load() {
		if a.share(result) {
			return
		}
	}
	a.freeSlot()
	a.reportAlone(result, needsCheckpoint)
}

func (a *attempt) reportAlone(result model.TaskResult, needsCheckpoint bool) {
	ctx, cancel := backoff.WithGrace(a.working, shutdownTimeout)
	defer cancel()
	logging, stopLogging := backoff.WithGrace(a.working, logShutdownTimeout)
	defer stopLogging()
	if err := a.retry(logging, "send a task's log", func() error { return a.log.send(logging, a.client, a.task.TaskID) }); err != nil {
		a.logger().Warn("could not send a task's log", "error", err)
	}
	if needsCheckpoint && !a.revoked.Load() {
		if err := a.retry(ctx, "store a checkpoint", func() error { return a.heartbeat(ctx) }); err != nil {
			a.logger().Warn("could not store a checkpoint", "error", err)
		}
	}
	if a.revoked.Load() {
		a.reportLate(ctx, result)
		return
	}
	update := func() error { return a.client.Update(ctx, result) }
	var err error
	if result.Status == model.TaskInProgress {
		err = update() // a repeat could take the task from its next worker, and the lease will return it anyway
	} else if err = a.retry(ctx, "report a result", update); isRefusal(err) {
		result.Status, result.OutputData = model.TaskFailedWithTerminalError, nil
		result.ReasonForIncompletion = "the result was refused: " + err.Error()
		err = a.retry(ctx, "report a result", update)
	}
	if err != nil {
		a.logger().Error("could not report on a task, which is offered again when its lease ends", "error", err)
	}
}

// reportLate sends the output of a task that was cancelled, which its undoing may need.
// It asks first and tries once, since the output must not complete a task that has been started over.
func (a *attempt) reportLate(ctx context.Context, result model.TaskResult) {
	if result.Status != model.TaskCompleted {
		return
	}
	reply, err := a.client.Heartbeat(ctx, a.task.TaskID, model.Heartbeat{WorkerID: a.options.ID})
	if err == nil && reply.Status == model.TaskCanceled {
		err = a.client.Update(ctx, result)
	}
	if err != nil && !isGone(err) {
		a.logger().Warn("could not report a cancelled task's output", "error", err)
	}
}

// isRefusal reports whether the server would refuse the same content again.
func isRefusal(err error) bool {
	return errors.Is(err, client.ErrTooLarge) || errors.Is(err, client.ErrInvalid) || errors.Is(err, client.ErrForbidden)
}

// isGone reports whether the server itself knows no such task. A proxy that has lost its route says 404 too.
func isGone(err error) bool {
	refused, ok := errors.AsType[*client.Error](err)
	return ok && !refused.Foreign && errors.Is(err, client.ErrNotFound)
}
