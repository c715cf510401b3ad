package sqlstore

import (
	"cmp"

	"github.com/attacca-engine/attacca/internal/state"
	"github.com/attacca-engine/attacca/model"
)

const (
	holdWork  = `UPDATE work SET state = 2, due = $3 WHERE run = $1 AND n = $2`
	claimTask = `UPDATE tasks SET status = 'IN_PROGRESS', worker_id = $3, poll_count = poll_count + 1, version = version + 1,
		callback_after = 0, update_time = $4, start_time = CASE WHEN start_time = 0 THEN $4 ELSE start_time END
		WHERE run = $1 AND n = $2`
	selectTask = `SELECT ` + taskColumns + ` FROM tasks WHERE run = $1 AND n = $2`
)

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

func (c *claims) handOut() error {
	picked := c.pickAll()
	if len(picked) == 0 {
		return nil
	}
	var holds, updates, reads [][]any
	records, now := make(map[state.TaskAddress]*state.Task, len(picked)), c.batch.Now
	for _, h := range picked {
		if h.hold != 0 && (h.due == 0 || now+h.hold < h.due) {
			h.due = now + h.hold
		}
		address, workerID := addressValues(h.TaskAddress), c.batch.Claims[h.claim].WorkerID
		holds = append(holds, []any{address[0], address[1], h.due})
		updates = append(updates, []any{address[0], address[1], []byte(workerID), now})
		if known := c.known(h.readyRow); known != nil {
			records[h.TaskAddress] = asClaimed(*known, workerID, now)
		} else {
			reads = append(reads, address)
		}
	}
	for _, q := range c.queues {
		for _, l := range q.lanes {
			if c.taken[l] > 0 {
				c.recordHandouts(l.limit, c.taken[l])
			}
		}
	}
	c.Each(holdWork, nil, holds)
	c.Each(claimTask, nil, updates)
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

func (c *commit) noteReady(w state.TaskWrite) {
	if !w.Work.Ready || len(c.batch.Claims) == 0 {
		return
	}
	if c.readied == nil {
		c.readied = map[state.TaskAddress]*state.Task{}
	}
	c.readied[w.After.Address()] = w.After
}

// known returns the record of a ready row if that is in memory. Each write of a record rewrites its row of work,
// whose lock the claim holds, so equal versions mean equal records.
func (c *commit) known(row readyRow) *state.Task {
	t := c.readied[row.TaskAddress]
	if t == nil && c.batch.Known != nil {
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
