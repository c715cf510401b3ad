package decider

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

const (
	// inlineSignalBytes is the largest signal that is kept in its item. A larger one is "#" and the number of a blob.
	inlineSignalBytes = 8 << 10
	// pullBytes is the size past which a pull takes no further signal, so that its output can always be stored.
	pullBytes = 16 << 20
)

// Deliver judges signals in order, and queues those that it accepts. No task sees one before all are judged.
type Deliver struct {
	Signals []*model.Signal
	// Skills holds the skill of each AddSkill among them, which is judged in its place and not queued.
	Skills map[*model.Signal]*Skill
	Sender string
	// Masked are the keys that the sender hides.
	Masked []string
	// UnlessPaused makes a paused run answer as an ended one.
	UnlessPaused bool

	Answers []model.SignalAnswer
	// LastID is the id of the last message queued, which is made up for a signal without one.
	LastID string
}

func (c *Deliver) apply(d *Decision) error {
	seen := d.seenAmong(c.Signals)
	receivedAt := time.UnixMilli(d.Now).UTC().Format("2006-01-02T15:04:05.000Z")
	c.Answers = make([]model.SignalAnswer, len(c.Signals))
	for i, signal := range c.Signals {
		answer := model.SignalAnswer{Verdict: model.SignalAccepted, WorkflowID: d.run.ID}
		switch {
		case seen[signal.ID]:
			answer.Verdict = model.SignalDuplicate
		case c.Skills[signal] != nil && !d.closed():
			add := &AddSkills{Skills: []*Skill{c.Skills[signal]}, Sender: state.Sender{Name: c.Sender}}
			if err := add.apply(d); err != nil {
				return &DirtyError{err}
			}
			answer.Skill = &add.Answers[0]
		case d.ended() || c.UnlessPaused && d.run.Status == model.WorkflowPaused:
			answer.Verdict, answer.Reason = model.SignalEnded, "the workflow is "+string(d.run.Status)
		case d.run.Inbox.Waiting >= d.Limits.Inbox:
			answer.Verdict, answer.Reason = model.SignalFull, fmt.Sprintf("%d signals already wait in the workflow, which is the limit (--max-inbox)", d.Limits.Inbox)
		default:
			d.maskArrived(signal.Payload, c.Masked)
			c.LastID = d.queue(signal, receivedAt)
		}
		if answer.Verdict == model.SignalAccepted && signal.ID != "" {
			seen[signal.ID], d.run.Inbox.Seen = true, true
			d.putItem(state.RunItem{Kind: state.SeenSignalItems, ID: signal.ID})
		}
		c.Answers[i] = answer
	}
	return nil
}

func (d *Decision) seenAmong(signals []*model.Signal) map[string]bool {
	var ids []string
	for _, signal := range signals {
		if signal.ID != "" && d.run.Inbox.Seen {
			ids = append(ids, signal.ID)
		}
	}
	seen := map[string]bool{}
	if ids != nil {
		for _, item := range d.Items(state.RunItemSelect{Kind: state.SeenSignalItems, IDs: ids}) {
			seen[item.ID] = true
		}
	}
	return seen
}

// queue returns the message's id.
func (d *Decision) queue(signal *model.Signal, receivedAt string) string {
	inbox := &d.run.Inbox
	inbox.Last++
	inbox.Waiting++
	if !inbox.Pulled {
		inbox.Offered = inbox.Last
	}
	id := signal.ID
	if id == "" {
		id = state.DerivedID(d.run.ID + ":signal:" + strconv.FormatInt(inbox.Last, 10))
	}
	message := jsonv.NewObject("id", id, "workflowId", d.run.ID)
	if signal.Name != "" {
		message.Set("name", signal.Name)
	}
	message.Set("payload", jsonv.NewDoc(signal.Payload))
	message.Set("receivedAt", receivedAt)
	const envelopeBytes = 192
	body := jsonv.Append(make([]byte, 0, envelopeBytes+len(signal.Payload)), message)
	d.arrivals = append(d.arrivals, state.RunItem{Kind: state.SignalItems, List: signal.Name, Seq: inbox.Last, Body: body})
	return id
}

// storeArrivals writes the signals that came during the decision and still wait at its end.
func (d *Decision) storeArrivals() {
	for _, signal := range d.arrivals {
		if signal.ID = sortable(signal.Seq); len(signal.Body) > inlineSignalBytes {
			signal.Body = strconv.AppendInt([]byte("#"), d.addBlob(signal.Body), 10)
		}
		d.putItem(signal)
	}
	d.arrivals = nil
}

func sortable(number int64) string { return fmt.Sprintf("%016x", number) }

// SignalBlob returns the blob that holds a waiting signal, or 0 if its item does.
func SignalBlob(signal state.RunItem) int64 {
	digits, isBlob := bytes.CutPrefix(signal.Body, []byte("#"))
	if !isBlob {
		return 0
	}
	return must(strconv.ParseInt(string(digits), 10, 64))
}

func (d *Decision) hasStoredSignals() bool { return d.run.Inbox.Waiting > len(d.arrivals) }

// consume takes up to limit of the oldest signals with a name, or with any if that is empty.
func (d *Decision) consume(name string, limit int) (taken []state.RunItem) {
	size := 0
	if d.hasStoredSignals() {
		for _, signal := range d.Items(state.RunItemSelect{Kind: state.SignalItems, List: name, Limit: limit}) {
			if size >= pullBytes {
				break
			}
			if blob := SignalBlob(signal); blob != 0 {
				signal.Body = d.blob(blob)
				d.dropBlob(blob)
			}
			d.dropItem(signal.Kind, signal.ID)
			taken, size = append(taken, signal), size+len(signal.Body)
		}
	}
	d.arrivals = slices.DeleteFunc(d.arrivals, func(signal state.RunItem) bool {
		if len(taken) == limit || size >= pullBytes || name != "" && signal.List != name {
			return false
		}
		taken, size = append(taken, signal), size+len(signal.Body)
		return true
	})
	d.run.Inbox.Waiting -= len(taken)
	return taken
}

// unoffered lists the waiting signals that the waiting pulls have yet to see, oldest first, as far as the number upTo.
func (d *Decision) unoffered() (signals []state.RunItem, upTo int64) {
	offered := d.run.Inbox.Offered
	if d.hasStoredSignals() && offered < d.before.Inbox.Last {
		signals = d.Items(state.RunItemSelect{Kind: state.SignalItems, AfterID: sortable(offered), Limit: d.chunk()})
		if d.steps += len(signals); len(signals) == d.chunk() {
			return signals, signals[len(signals)-1].Seq
		}
	}
	for _, signal := range d.arrivals {
		if signal.Seq > offered {
			signals = append(signals, signal)
		}
	}
	return signals, d.run.Inbox.Last
}
