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
	for _, q := range c.queues {
		for _, l := range q.lanes {
			l.arrange()
		}
	}
	for i, claim := range c.batch.Claims {
		if claim.Drainable && c.drained[claim.WorkerID] {
			c.outcome.Claims[i].Drained = true
			continue
		}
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
	attempts := make(map[state.TaskAddress]*state.Task, len(picked))
	for _, h := range picked {
		if attempts[h.TaskAddress] = c.claimRow(h); attempts[h.TaskAddress] == nil {
			reads = append(reads, addressValues(h.TaskAddress))
		}
	}
	if err := c.writeNewWork(); err != nil {
		return err
	}
	for _, q := range c.queues {
		for _, l := range q.lanes {
			for _, k := range l.keys {
				if k.visited {
					c.settleTurn(k)
				}
			}
		}
	}
	c.send()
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
			attempts[t.Address()] = t
		}
	}
	for _, h := range picked {
		if t := attempts[h.TaskAddress]; t != nil {
			c.outcome.Claims[h.claim].Tasks = append(c.outcome.Claims[h.claim].Tasks, t)
		}
	}
	return nil
}

// claimRow adds the writes of one hand-out, and returns the attempt as they leave it unless that must be read.
func (c *claims) claimRow(h handout) (claimed *state.Task) {
	workerID, now := c.batch.Claims[h.claim].WorkerID, c.batch.Now
	if h.claimMillis != 0 && (h.due == 0 || now+h.claimMillis < h.due) {
		h.due = now + h.claimMillis
	}
	if known := c.known(h.readyRow); known != nil {
		claimed = asClaimed(*known, workerID, now)
	}
	if made := c.made.byAddress[h.TaskAddress]; made != nil && made.unwritten {
		work := *made.Work
		work.Claimed, work.Due = true, h.due
		made.After, made.Work = claimed, &work
		return claimed
	}
	c.writes.add(claimWork, int64(h.Run), int64(h.N), h.due)
	c.writes.add(claimTask, int64(h.Run), int64(h.N), []byte(workerID), now)
	return claimed
}

// known returns the attempt of a ready row if that is in memory. Each write of an attempt rewrites its row of work,
// whose lock the claim holds, so equal versions mean equal attempts.
func (c *claims) known(row readyRow) (t *state.Task) {
	if made := c.made.byAddress[row.TaskAddress]; made != nil {
		t = made.After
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
