package decider

import (
	"crypto/sha256"
	"encoding/hex"
	"reflect"

	"github.com/attacca-engine/attacca/internal/core/state"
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
	d.storeArrivals()
	d.finishSkills()
	d.arrangePlace()
	d.arrangeOverdueRun()
	d.arrangeDeadline()
	unchanged := d.before != nil && len(d.writes) == 0 && len(change.Sent)+len(change.Items)+len(change.Tags) == 0 && !d.owesReport && !change.Rearm &&
		!change.Erase && reflect.DeepEqual(d.before, &d.run)
	if unchanged {
		return change
	}
	d.run.Revision++
	d.run.Clock = d.Now
	if d.owesReport && d.run.ParentID != "" {
		d.send(&state.Message{Report: d.report(d.run.ParentTask)})
	}
	if change.Erase {
		return &state.Change{Key: change.Key, Before: d.before, Erase: true, Sent: change.Sent, FreeSlot: d.before.HasSlot}
	}
	for _, write := range d.writes {
		d.finishWrite(write)
	}
	d.run.Gapless = d.leavesNoGap()
	var stored [3]*state.Payload
	if d.before != nil {
		stored = d.before.Payloads()
	}
	d.arrangeBlobs(stored, d.run.Payloads())
	after := d.run
	change.After = &after
	return change
}

func (d *Decision) finishWrite(write *state.TaskWrite) {
	d.arrangeOverdueTask(write)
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
		d.arrangeBlobs(before, after)
		d.change.Tasks = append(d.change.Tasks, *write)
	}
}

// leavesNoGap reports whether every record number that was given out has its record once the Change is stored.
func (d *Decision) leavesNoGap() bool {
	records := 0
	if d.before != nil {
		if !d.before.Gapless {
			return false
		}
		records = d.before.LastTask
	}
	for _, write := range d.change.Tasks {
		if write.Before == nil {
			records++
		} else if write.After == nil {
			records--
		}
	}
	return records == d.run.LastTask
}

// arrangeBlobs moves new large payloads out of their row, and drops the blobs that they replace.
func (d *Decision) arrangeBlobs(before, after [3]*state.Payload) {
	for i, payload := range after {
		if payload != nil && d.pieced[payload.Blob].Pieces != nil {
			d.change.Blobs = append(d.change.Blobs, d.pieced[payload.Blob])
		}
		if payload != nil && payload.Blob == 0 && len(payload.Data) > inlineBytes {
			d.run.LastBlob++
			payload.Blob = d.run.LastBlob
			d.change.Blobs = append(d.change.Blobs, state.Blob{ID: payload.Blob, Data: payload.Data})
		}
		if old := before[i]; old != nil && old.Blob != 0 && (payload == nil || payload.Blob != old.Blob) {
			d.change.DroppedBlobs = append(d.change.DroppedBlobs, old.Blob)
		}
	}
}

// arrangePlace makes an open run hold a place under its workflow's rate limit, and an ended one none.
func (d *Decision) arrangePlace() {
	isNew := d.before == nil
	if !isNew && d.before.HasSlot && (d.ended() || d.run.Generation != d.before.Generation) {
		d.change.FreeSlot, d.run.HasSlot = true, false
	}
	limit := d.plan().Def.RateLimitConfig
	if d.run.HasSlot || limit == nil || limit.ConcurrentExecLimit < 1 || !isNew && d.ended() {
		return
	}
	group := sha256.Sum256([]byte(d.run.Name + "\x00" + d.run.RateLimitKey))
	d.change.Slot = &state.Slot{Group: hex.EncodeToString(group[:16]), Capacity: limit.ConcurrentExecLimit, Mode: state.SlotRegardless}
	d.run.HasSlot = true
	if isNew {
		d.change.Slot.Mode = d.placeMode
		// A run that ends in its first step must still wait for a place. Its next step gives that up.
		d.run.Draining = d.run.Draining || d.ended()
	}
}

// arrangeDeadline sets the run's own deadline: its timeout, or the safety net under an agenda.
func (d *Decision) arrangeDeadline() {
	due := d.workflowDeadline()
	if d.run.Busy() {
		due = earliest(due, d.Now+continueMillis)
	}
	stored := d.run.Due
	if d.change.DropWork {
		stored = 0
	}
	d.change.Rearm = d.change.Rearm || due != stored
	d.run.Due = due
}

// send puts a message in the outbox.
func (d *Decision) send(message *state.Message) {
	d.run.LastMessage++
	body := must(message.Encode())
	d.bytes += len(body)
	d.change.Sent = append(d.change.Sent, state.Envelope{ID: state.MessageID{From: d.run.Key, Seq: d.run.LastMessage}, Body: body})
}
