package sqlstore

import (
	"cmp"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

const selectTask = `SELECT ` + taskColumns + ` FROM tasks WHERE run = $1 AND n = $2`

// handout is a ready row that one of the batch's claims has picked.
type handout struct {
	readyRow
	claim int
}

func (c *claims) pickAll() (picked []handout) {
	for i, claim := range c.batch.Claims {
		if c.paused[claim.TaskType] {
			c.outcome.Claims[i].Limited = true
			continue
		}
		q := c.byName[claim.Queue]
		for count := 0; q != nil && count < claim.Count; count++ {
			row, ok := c.pick(q, &c.outcome.Claims[i])
			if !ok {
				break
			}
			picked = append(picked, handout{row, i})
		}
	}
	return picked
}

// handOut picks for each claim, and sends all the writes that are left.
func (c *claims) handOut() error {
	picked := c.pickAll()
	var reads [][]any
	records := make(map[state.TaskAddress]*state.Task, len(picked))
	for _, h := range picked {
		if records[h.TaskAddress] = c.hold(h); records[h.TaskAddress] == nil {
			reads = append(reads, addressValues(h.TaskAddress))
		}
	}
	if err := c.writeFresh(); err != nil {
		return err
	}
	c.writes.send(c)
	for _, q := range c.queues {
		for _, l := range q.lanes {
			if c.taken[l] > 0 {
				c.recordHandouts(l.limit, c.taken[l])
			}
		}
	}
	if reads != nil {
		var read []*state.Task
		c.Each(selectTask, scanTasks(&read), reads)
		// The outcome must be whole before COMMIT is sent, whose reply may be lost.
		if err := c.Flush(); err != nil {
			return err
		}
		for _, t := range read {
			records[t.Address()] = t
		}
	}
	for _, h := range picked {
		if t := records[h.TaskAddress]; t != nil {
			c.outcome.Claims[h.claim].Tasks = append(c.outcome.Claims[h.claim].Tasks, t)
		}
	}
	return nil
}

// hold adds the writes of one hand-out, and returns the record as they leave it unless that must be read.
func (c *claims) hold(h handout) (claimed *state.Task) {
	workerID, now := c.batch.Claims[h.claim].WorkerID, c.batch.Now
	if h.hold != 0 && (h.due == 0 || now+h.hold < h.due) {
		h.due = now + h.hold
	}
	if known := c.known(h.readyRow); known != nil {
		claimed = asClaimed(*known, workerID, now)
	}
	if fresh := c.fresh.byAddress[h.TaskAddress]; fresh != nil && fresh.unwritten {
		work := *fresh.Work
		work.Claimed, work.Due = true, h.due
		fresh.After, fresh.Work = claimed, &work
		return claimed
	}
	c.writes.add(holdWork, int64(h.Run), int64(h.N), h.due)
	c.writes.add(claimTask, int64(h.Run), int64(h.N), []byte(workerID), now)
	return claimed
}

// known returns the record of a ready row if that is in memory. Each write of a record rewrites its row of work,
// whose lock the claim holds, so equal versions mean equal records.
func (c *claims) known(row readyRow) (t *state.Task) {
	if fresh := c.fresh.byAddress[row.TaskAddress]; fresh != nil {
		t = fresh.After
	} else if c.batch.Known != nil {
		t = c.batch.Known(row.TaskAddress)
	}
	if t == nil || t.Version != row.version {
		return nil
	}
	return t
}

// asClaimed returns what a read would after claimTask.
func asClaimed(t state.Task, workerID string, now int64) *state.Task {
	t.Status, t.WorkerID, t.CallbackAfter = model.TaskInProgress, workerID, 0
	t.PollCount, t.Version = t.PollCount+1, t.Version+1
	t.UpdateTime, t.StartTime = now, cmp.Or(t.StartTime, now)
	state.Unload(t.Payloads())
	return &t
}
