package decider

import (
	"crypto/sha256"
	"encoding/hex"
	"reflect"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

const (
	// inlineBytes is the largest payload that is kept in its owner's row, and so rewritten with it.
	inlineBytes = 2048
	// continueMillis is when another node takes up a run's agenda, should this one die before it has.
	continueMillis = 5000
)

// Finish returns the Change. Its After is nil if nothing has changed.
func (d *Decision) Finish() (change *state.Change, err error) {
	err = guard(func() { change = d.buildChange() })
	return change, err
}

func (d *Decision) buildChange() *state.Change {
	change := &d.change
	change.Key, change.Before = d.run.Key, d.before
	d.inbox.storeArrivals()
	d.skills.finish()
	d.arrangeSlot()
	d.deadlines.arrangeOverdueRun()
	d.deadlines.arrange()
	if d.unchanged() {
		return change
	}
	d.run.Revision++
	d.run.Clock = d.Now
	if d.reportDue && d.run.ParentID != "" {
		d.reportToParent()
	}
	if change.Erase {
		return &state.Change{Key: change.Key, Before: d.before, Erase: true, Sent: change.Sent, FreeSlot: d.before.HasSlot}
	}
	for _, write := range d.attempts.writes {
		d.finishWrite(&write.TaskWrite)
	}
	d.run.Gapless = d.leavesNoGap()
	var stored [3]*state.Payload
	if d.before != nil {
		stored = d.before.Payloads()
	}
	d.payloads.arrangeBlobs(stored, d.run.Payloads())
	change.After, change.Items, change.Tags = new(d.run), d.items.list, d.tags.list
	return change
}

func (d *Decision) unchanged() bool {
	writes := len(d.attempts.writes) + len(d.items.list) + len(d.tags.list) + len(d.change.Sent)
	return writes == 0 && !d.reportDue && !d.change.Rearm && !d.change.Erase && d.before != nil && reflect.DeepEqual(d.before, &d.run)
}

func (d *Decision) finishWrite(write *state.TaskWrite) {
	d.deadlines.arrangeOverdueTask(write)
	var before, after [3]*state.Payload
	if write.Before != nil {
		before = write.Before.Payloads()
	}
	if t := write.After; t != nil {
		after = t.Payloads()
		t.Version++
		t.Masked = d.run.Masked
		write.Work = d.work(t)
		t.HasWork = write.Work != nil
	}
	if write.Before != nil || write.After != nil {
		d.payloads.arrangeBlobs(before, after)
		d.change.Tasks = append(d.change.Tasks, *write)
	}
}

// leavesNoGap reports whether every attempt number that was given out has its attempt once the Change is stored.
func (d *Decision) leavesNoGap() bool {
	attempts := 0
	if d.before != nil {
		if !d.before.Gapless {
			return false
		}
		attempts = d.before.LastTask
	}
	for _, write := range d.change.Tasks {
		if write.Before == nil {
			attempts++
		} else if write.After == nil {
			attempts--
		}
	}
	return attempts == d.run.LastTask
}

// arrangeSlot makes an open run hold a slot under its workflow's rate limit, and an ended one none.
func (d *Decision) arrangeSlot() {
	isNew := d.before == nil
	if !isNew && d.before.HasSlot && (d.ended() || d.run.Generation != d.before.Generation) {
		d.change.FreeSlot, d.run.HasSlot = true, false
	}
	limit := d.plan().Def.RateLimitConfig
	limited, over := limit != nil && limit.ConcurrentExecLimit > 0, !isNew && d.ended()
	if !limited || over || d.run.HasSlot {
		return
	}
	group := sha256.Sum256([]byte(d.run.Name + "\x00" + d.run.RateLimitKey))
	d.change.Slot = &state.Slot{Group: hex.EncodeToString(group[:16]), Capacity: limit.ConcurrentExecLimit, Mode: state.SlotRegardless}
	d.run.HasSlot = true
	if isNew {
		d.change.Slot.Mode = d.slotMode
		// A run that ends in its first step must still wait for a slot. Its next step gives that up.
		d.run.Draining = d.run.Draining || d.ended()
	}
}

// send puts a message in the outbox.
func (d *Decision) send(message *state.Message) {
	d.run.LastMessage++
	body := must(message.Encode())
	d.budget.bytes += len(body)
	d.change.Sent = append(d.change.Sent, state.Envelope{ID: state.MessageID{From: d.run.Key, Seq: d.run.LastMessage}, Body: body, Message: message})
}

// work returns what the queues and the timer must know of an attempt, or nil.
func (d *Decision) work(t *state.Task) *state.Work {
	if !t.Open() || t.Deferred || d.run.Over() || d.undoing.withholds(t) {
		return nil
	}
	node := d.node(t)
	due := d.deadlines.of(t, node)
	work := &state.Work{Due: earliest(due.poll, due.response, due.task, due.total, due.lease, t.Child.AskAt)}
	work.Fair = d.sharedKey(t)
	if t.Delayed {
		work.Due = earliest(work.Due, t.ReadyAt)
	}
	if !t.BetweenCalls() {
		work.Queue = queueOf(t, node)
	}
	if work.Queue == "" {
		if work.Due == 0 {
			return nil
		}
		return work
	}
	work.Claimed = t.Status == model.TaskInProgress
	work.Ready = !work.Claimed && !t.Delayed && !d.mocked(t, node)
	work.Priority, work.Since, work.Limit = t.Priority, dueSince(t), limitOf(t, node.Def)
	work.ClaimMillis = d.deadlines.claimMillis(t, node)
	return work
}

// sharedKey returns the key under which an attempt takes turns, or 0 if no other attempt can have that key.
func (d *Decision) sharedKey(t *state.Task) state.FairKey {
	// The loops around it are unsettled too.
	if d.run.Fair == 0 && d.run.Unsettled <= 1+len(t.Scope) && t.Undoes == 0 {
		return 0
	}
	return d.run.FairKey()
}

func limitOf(t *state.Task, def *model.TaskDef) state.Limit {
	limit := state.Limit{Concurrent: max(model.Value(def.ConcurrentExecLimit), 0)}
	if def.RateLimitPerFrequency > 0 && def.RateLimitFrequencyInSeconds > 0 {
		limit.PerWindow, limit.WindowMillis = def.RateLimitPerFrequency, millis(def.RateLimitFrequencyInSeconds)
	}
	if limit != (state.Limit{}) {
		limit.Name = t.DefName
	}
	return limit
}
