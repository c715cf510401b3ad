package sqlstore

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// write names a statement. A batch runs its statements in this order, each for all its rows.
type write int

const (
	withdrawWork write = iota
	eraseTasks
	eraseBlobs
	eraseParts
	eraseTags
	dropLogs
	eraseRun
	endRunLease
	updateRunNotes
	updateRunProgress
	updateRun
	insertRun
	deleteWork
	putWork
	deleteTask
	updateTaskNotes
	updateTaskProgress
	updateTask
	insertTask
	touchTask
	claimWork
	claimTask
	deleteTurn
	insertTurn
	insertBlob
	deleteBlob
	usePart
	releasePart
	deleteUnusedPart
	deleteItem
	putItem
	deleteTag
	putTag
	insertPlan
	insertOwnPlan
	eraseItems
	eraseOwnPlans
	insertLog
	sendMessage
	consumeMessage
	reduceEntry
	discardEntry
	deleteIdleEntry
	deleteEntry
	disownEntry
	putEntry
	putOwner
	putPoll
	writeCount
)

const (
	noRunLease  = "turn_node = 0, turn_until = 0, "
	workColumns = "run, n, queue, state, lane, limit_name, priority, since, due, hold, version, fair"
)

var writeSQL = [writeCount]string{
	withdrawWork:      `DELETE FROM work WHERE run = $1`,
	eraseTasks:        `DELETE FROM tasks WHERE run = $1`,
	eraseBlobs:        `DELETE FROM blobs WHERE run = $1`,
	eraseParts:        `DELETE FROM parts WHERE run = $1`,
	eraseItems:        `DELETE FROM items WHERE run = $1`,
	eraseTags:         `DELETE FROM tags WHERE run = $1`,
	eraseOwnPlans:     `DELETE FROM own_plans WHERE run = $1`,
	dropLogs:          `DELETE FROM logs WHERE run = $1`,
	eraseRun:          `DELETE FROM runs WHERE key = $1`,
	endRunLease:       `UPDATE runs SET turn_node = 0, turn_until = 0 WHERE key = $1`,
	updateRunNotes:    `UPDATE runs SET ` + noRunLease + assignments(runNotes, 1) + ` WHERE key = $1`,
	updateRunProgress: `UPDATE runs SET ` + noRunLease + assignments(runProgress, 1) + ` WHERE key = $1`,
	updateRun:         `UPDATE runs SET ` + noRunLease + assignments(runColumns, 1) + ` WHERE key = $1`,
	insertRun:         insertInto("runs", runColumns),
	deleteWork:        `DELETE FROM work WHERE run = $1 AND n = $2`,
	putWork: insertInto("work", workColumns) + ` ON CONFLICT (run, n) DO UPDATE SET queue = excluded.queue,
		state = excluded.state, lane = excluded.lane, limit_name = excluded.limit_name, priority = excluded.priority,
		since = excluded.since, due = excluded.due, hold = excluded.hold, version = excluded.version, fair = excluded.fair, attempts = 0`,
	deleteTask:         `DELETE FROM tasks WHERE run = $1 AND n = $2`,
	updateTaskNotes:    `UPDATE tasks SET ` + assignments(taskNotes, 2) + ` WHERE run = $1 AND n = $2`,
	updateTaskProgress: `UPDATE tasks SET ` + assignments(taskProgress, 2) + ` WHERE run = $1 AND n = $2`,
	updateTask:         `UPDATE tasks SET ` + assignments(taskColumns, 2) + ` WHERE run = $1 AND n = $2`,
	insertTask:         insertInto("tasks", taskColumns),
	touchTask:          `UPDATE tasks SET update_time = $3 WHERE run = $1 AND n = $2 AND length(ending) = 0`,
	claimWork:          `UPDATE work SET state = 2, due = $3 WHERE run = $1 AND n = $2`,
	claimTask: `UPDATE tasks SET status = 'IN_PROGRESS', worker_id = $3, poll_count = poll_count + 1, version = version + 1,
		callback_after = 0, update_time = $4, start_time = CASE WHEN start_time = 0 THEN $4 ELSE start_time END
		WHERE run = $1 AND n = $2`,
	deleteTurn:       `DELETE FROM turns WHERE fair = $1 AND queue = $2 AND node = $3 AND seq = $4`,
	insertTurn:       insertInto("turns", turnColumns),
	insertBlob:       insertInto("blobs", blobColumns),
	deleteBlob:       `DELETE FROM blobs WHERE run = $1 AND id = $2`,
	usePart:          insertInto("parts", partColumns) + ` ON CONFLICT (run, hash) DO UPDATE SET uses = parts.uses + excluded.uses`,
	releasePart:      `UPDATE parts SET uses = uses - $3 WHERE run = $1 AND hash = $2`,
	deleteUnusedPart: `DELETE FROM parts WHERE run = $1 AND hash = $2 AND uses = 0`,
	deleteItem:       `DELETE FROM items WHERE run = $1 AND kind = $2 AND id = $3`,
	putItem: insertInto("items", itemColumns) + ` ON CONFLICT (run, kind, id) DO UPDATE SET line = excluded.line,
		position = excluded.position, seq = excluded.seq, body = excluded.body`,
	deleteTag:       `DELETE FROM tags WHERE run = $1 AND name = $2`,
	putTag:          insertInto("tags", tagColumns) + ` ON CONFLICT (run, name) DO UPDATE SET value = excluded.value, number = excluded.number`,
	insertPlan:      insertInto("plans", "hash, source, shared") + ` ON CONFLICT (hash) DO UPDATE SET shared = 1 WHERE plans.shared = 0`,
	insertOwnPlan:   insertInto("own_plans", ownPlanColumns) + ` ON CONFLICT DO NOTHING`,
	insertLog:       insertInto("logs", "run, task_id, at, line"),
	sendMessage:     insertInto("outbox", "sender, seq, body, due") + ` ON CONFLICT DO NOTHING`,
	consumeMessage:  `DELETE FROM outbox WHERE sender = $1 AND seq = $2`,
	deleteEntry:     `DELETE FROM entries WHERE id = $1 AND kind = $2`,
	reduceEntry:     `UPDATE entries SET body = $3 WHERE id = $1 AND kind = $2`,
	discardEntry:    `UPDATE entries SET body = $3, due = $4, subject = '' WHERE id = $1 AND kind = $2`,
	deleteIdleEntry: `DELETE FROM entries WHERE id = $1 AND kind = $2 AND due + 0 = 0`,
	disownEntry:     `DELETE FROM entry_owners WHERE id = $1 AND kind = $2`,
	putOwner:        insertInto("entry_owners", ownerColumns) + ` ON CONFLICT (id, kind, run) DO UPDATE SET remains = excluded.remains`,
	putEntry: insertInto("entries", entryColumns) + ` ON CONFLICT (id, kind) DO UPDATE SET version = excluded.version,
		at = excluded.at, due = excluded.due, attempts = 0, body = excluded.body, run = excluded.run, topic = excluded.topic,
		subject = excluded.subject, source = excluded.source, status = excluded.status`,
	putPoll: insertInto("polls", "task_type, domain, worker_id, at") + ` ON CONFLICT (task_type, domain)
		DO UPDATE SET worker_id = excluded.worker_id, at = excluded.at WHERE excluded.at >= polls.at`,
}

func insertInto(table, columns string) string {
	return fmt.Sprintf("INSERT INTO %s (%s) VALUES (%s)", table, columns, Placeholders(strings.Count(columns, ",")+1))
}

// assignments sets each column after the key's to the parameter of its position.
func assignments(columns string, keyColumns int) string {
	list := strings.Split(columns, ", ")
	for i, column := range list {
		list[i] = fmt.Sprintf("%s = $%d", column, i+1)
	}
	return strings.Join(list[keyColumns:], ", ")
}

// writes gathers the rows of each statement.
type writes [writeCount][][]any

func (w *writes) add(statement write, values ...any) { w[statement] = append(w[statement], values) }

func (w *writes) send(session Session) {
	// Other nodes write these rows without the lock of any one run, so all go through them in the same order.
	slices.SortFunc(w[insertPlan], func(a, b []any) int { return cmp.Compare(a[0].(string), b[0].(string)) })
	w[insertPlan] = slices.CompactFunc(w[insertPlan], func(a, b []any) bool { return a[0] == b[0] })
	byNumbers(w[consumeMessage])
	for statement, rows := range w {
		session.Each(writeSQL[statement], nil, rows)
	}
	*w = writes{}
}

func (c *commit) addChange(change *state.Change) error {
	w, key := &c.writes, int64(change.Key)
	for _, sent := range change.Sent {
		c.addMessage(sent)
	}
	for _, id := range change.Consumed {
		w.add(consumeMessage, messageValues(id)...)
	}
	switch {
	case change.Erase:
		for _, statement := range []write{withdrawWork, eraseTasks, eraseBlobs, eraseParts, eraseTags, dropLogs, eraseRun} {
			w.add(statement, key)
		}
		return nil
	case change.After == nil:
		if c.found.runs[change.Key].leaseNode == c.batch.Node {
			w.add(endRunLease, key)
		}
		return nil
	}
	if err := c.addRun(change); err != nil {
		return err
	}
	for _, write := range change.Tasks {
		if c.claims.offer(change, write) {
			continue
		}
		if err := c.addTask(change, write); err != nil {
			return err
		}
	}
	c.addBlobs(change)
	c.addItemsAndTags(change)
	for _, plan := range change.Plans {
		if plan.Own {
			w.add(insertOwnPlan, key, plan.Hash, notNull(plan.Source))
		} else {
			w.add(insertPlan, plan.Hash, notNull(plan.Source), int64(1))
		}
	}
	if change.DropLogs {
		w.add(dropLogs, key)
	}
	c.addLogs(change.Logs)
	return nil
}

func (c *commit) addRun(change *state.Change) error {
	upTo := runTier(change.Before, change.After)
	values, err := runValues(change.Key, change.After, upTo)
	if change.Before == nil {
		c.writes.add(insertRun, values...)
	} else {
		c.writes.add(updateRunNotes+write(upTo), values...)
	}
	if change.DropWork && change.Before != nil {
		c.writes.add(withdrawWork, int64(change.Key))
	}
	switch {
	case change.Rearm && change.After.Due != 0:
		c.addWork(change.Key, 0, 0, &state.Work{Due: change.After.Due, Fair: change.After.Fair})
	case change.Rearm && change.Before != nil && !change.DropWork:
		c.writes.add(deleteWork, int64(change.Key), int64(0))
	}
	return err
}

func (c *commit) addTask(change *state.Change, w state.TaskWrite) error {
	before, after, key := w.Before, w.After, change.Key
	if after != nil && w.Work != nil {
		c.addWork(key, after.N, after.Version, w.Work)
	} else if before != nil && before.HasWork && !change.DropWork {
		c.writes.add(deleteWork, int64(key), int64(before.N))
	}
	if after == nil {
		if before != nil {
			c.writes.add(deleteTask, int64(key), int64(before.N))
		}
		return nil
	}
	upTo, statement, updateTime := taskTier(before, after), insertTask, after.UpdateTime
	if before != nil {
		statement = updateTaskNotes + write(upTo)
		if updateTime == before.UpdateTime {
			// A write that leaves the time alone must not undo a heartbeat that came since it read the attempt.
			updateTime = c.found.tasks[state.TaskAddress{Run: key, N: before.N}].updateTime
		}
	}
	values, err := taskValues(key, after, updateTime, upTo)
	c.writes.add(statement, values...)
	return err
}

// The values of work.state.
const (
	idleWork int64 = iota
	readyWork
	claimedWork
)

func phaseOf(work *state.Work) int64 {
	switch {
	case work.Claimed:
		return claimedWork
	case work.Ready && work.Queue != "":
		return readyWork
	}
	return idleWork
}

func (c *commit) addWork(key state.Key, n int, version int64, work *state.Work) {
	id, phase := keyOf(work), phaseOf(work)
	c.writes.add(putWork, int64(key), int64(n), id.queue, phase, id.lane, work.Limit.Name,
		id.priority, work.Since, work.Due, work.ClaimMillis, version, int64(id.fair))
	if phase == readyWork && id.fair != 0 {
		c.needTurn(id, key)
	}
}

func (c *commit) addMessage(message state.Envelope) {
	c.writes.add(sendMessage, int64(message.ID.From), message.ID.Seq, notNull(message.Body), c.batch.Now+store.LeaseMillis)
}

func (c *commit) addHeartbeats() {
	for _, heartbeat := range c.batch.Heartbeats {
		c.writes.add(touchTask, int64(heartbeat.Run), int64(heartbeat.N), c.batch.Now)
	}
}

func (c *commit) addLogs(logs []state.Log) {
	for _, log := range logs {
		c.writes.add(insertLog, int64(log.Run), handle(log.TaskID), log.Time, []byte(log.Text))
	}
}

// addPolls keeps the last poll of each type and domain. One that cannot be stored names no queue, and is passed over.
func (c *commit) addPolls() {
	polls := slices.Clone(c.batch.Polls)
	slices.Reverse(polls)
	slices.SortStableFunc(polls, func(a, b store.Poll) int {
		return cmp.Or(cmp.Compare(a.TaskType, b.TaskType), cmp.Compare(a.Domain, b.Domain), cmp.Compare(b.Time, a.Time))
	})
	polls = slices.CompactFunc(polls, func(a, b store.Poll) bool { return a.TaskType == b.TaskType && a.Domain == b.Domain })
	for _, poll := range polls {
		if indexable(poll.TaskType) && indexable(poll.Domain) {
			c.writes.add(putPoll, poll.TaskType, poll.Domain, []byte(poll.WorkerID), poll.Time)
		}
	}
}
