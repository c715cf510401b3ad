package engine

import (
	"bytes"
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/model"
)

var _ service.Batches = (*Engine)(nil)

// ForEach implements service.Batches.
func (e *Engine) ForEach(ctx context.Context, out service.Reply, id, ref string, statuses []model.TaskStatus, start, size int) error {
	return e.send(ctx, out, func(s *stream) error {
		run := graph.Must(e.header(ctx, id))
		source := &storedRun{e, ctx, run.Key}
		each, writer := graph.Must(decider.FindForEach(source, ref)), s.writer(run.Key, source, run)
		blobBytes := 0
		if size > 0 && run.LastBlob > 0 {
			blobBytes = windowBytes
		}
		defer s.holdRecords(each.Each.Running()+each.Each.Failed, blobBytes)()
		progress := writer.Progress(each, statuses, start, size)
		batches := progress.Batches
		progress.Batches = nil
		counts, _ := jsonv.AsObject(jsonv.Raw(graph.Must(wire.Encode(progress))))
		counts.Delete("batches")
		rendered := append(bytes.TrimSuffix(jsonv.Encode(counts), []byte("}")), `,"batches":[`...)
		for i, batch := range batches {
			if i > 0 {
				rendered = append(rendered, ',')
			}
			rendered = s.Spill(writer.Batch(rendered, each, batch))
		}
		return s.flush(append(rendered, "]}"...))
	})
}

// SetConcurrency implements service.Batches.
func (e *Engine) SetConcurrency(ctx context.Context, id, ref string, limit int) error {
	return e.command(ctx, id, decider.SetConcurrency{Name: ref, Limit: limit})
}

// Heartbeat implements service.Batches.
func (e *Engine) Heartbeat(ctx context.Context, taskID string, heartbeat *model.Heartbeat) (reply model.HeartbeatReply, err error) {
	address, ok := state.AddressIn(taskID)
	switch {
	case !ok:
		err = fault.ErrNotFound
	case heartbeat.Checkpoint == nil:
		reply, err = e.beat(ctx, address, heartbeat.WorkerID)
	default:
		command := &decider.Checkpoint{N: address.N, Heartbeat: heartbeat}
		err = e.submit(address.Run, &job{command: command, record: address.N, afresh: true})
		reply = command.Reply
	}
	if errors.Is(err, fault.ErrNotFound) {
		err = noSuchTask(taskID)
	}
	return reply, err
}

// beat renews a lease without a decision, so that it does not touch the run's row.
func (e *Engine) beat(ctx context.Context, address state.TaskAddress, workerID string) (reply model.HeartbeatReply, err error) {
	run, err := e.Store.Run(ctx, address.Run)
	if err != nil {
		return reply, err
	}
	t, err := e.record(ctx, address)
	if err != nil {
		return reply, err
	}
	if reply = decider.HeartbeatReply(t, run.Status, workerID); reply.Continue {
		err = e.note(&pendingNote{beats: []state.TaskAddress{address}})
	}
	return reply, err
}
