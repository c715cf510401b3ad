package engine

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// Heartbeat renews a worker's lease, stores any checkpoint, and says whether to go on.
func (ts *Tasks) Heartbeat(ctx context.Context, taskID string, heartbeat *model.Heartbeat) (reply model.HeartbeatReply, err error) {
	address, err := store.AddressOf(ctx, ts.store, taskID)
	switch {
	case err != nil:
	case heartbeat.Checkpoint == nil:
		reply, err = ts.renewIfWanted(ctx, address, heartbeat.WorkerID)
	default:
		command := &decider.Checkpoint{N: address.N, Heartbeat: heartbeat}
		err = ts.mailboxes.submit(address.Run, &job{command: command, task: address.N, afresh: true})
		reply = command.Reply
	}
	if errors.Is(err, fault.ErrNotFound) {
		err = NoSuchTask(taskID)
	}
	return reply, err
}

// renewIfWanted renews a lease without a decision, so that it does not touch the run's row.
func (ts *Tasks) renewIfWanted(ctx context.Context, address state.TaskAddress, workerID string) (reply model.HeartbeatReply, err error) {
	run, err := ts.store.Run(ctx, address.Run)
	if err != nil {
		return reply, err
	}
	t, err := ts.runs.Task(ctx, address)
	if err != nil {
		return reply, err
	}
	if reply = decider.HeartbeatReply(t, run, workerID); reply.Continue {
		err = ts.RenewLeases([]state.TaskAddress{address})
	}
	return reply, err
}

func (ts *Tasks) extendLease(ctx context.Context, address state.TaskAddress, workerID string) error {
	t, err := ts.runs.Task(ctx, address)
	if err != nil || !t.Open() || decider.WasTakenFrom(t, workerID) {
		return err
	}
	return ts.RenewLeases([]state.TaskAddress{address})
}

// RenewLeases restarts the response timeouts of claimed tasks.
func (ts *Tasks) RenewLeases(tasks []state.TaskAddress) error {
	return ts.committer.commitWrite(&pendingWrite{heartbeats: tasks})
}
