package decider

import (
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// maxCheckpointBytes keeps an attempt small, since its checkpoint is read and written with it.
const maxCheckpointBytes = 256 << 10

// HeartbeatReply says whether a worker still holds an attempt of a run.
func HeartbeatReply(t *state.Task, run *state.Run, workerID string) model.HeartbeatReply {
	if t.Open() && run.Over() {
		return model.HeartbeatReply{Status: model.TaskCanceled}
	}
	return model.HeartbeatReply{Status: t.Status, Continue: t.Status == model.TaskInProgress && t.WorkerID == workerID}
}

// Checkpoint is a heartbeat that stores a worker's progress. The World must read the attempt afresh.
type Checkpoint struct {
	N         int
	Heartbeat *model.Heartbeat

	Reply model.HeartbeatReply
}

func (c *Checkpoint) apply(d *Decision) error {
	if size := len(c.Heartbeat.Checkpoint); size > maxCheckpointBytes {
		return fault.New(fault.ErrTooLarge, "the checkpoint holds %d bytes, and the limit is %d", size, maxCheckpointBytes)
	}
	t := d.attempts.find(c.N)
	if t == nil {
		return fault.NotFound("no such task")
	}
	if c.Reply = HeartbeatReply(t, &d.run, c.Heartbeat.WorkerID); c.Reply.Continue {
		t = d.attempts.edit(t)
		t.Checkpoint, t.UpdateTime = c.Heartbeat.Checkpoint, d.Now
	}
	return nil
}
