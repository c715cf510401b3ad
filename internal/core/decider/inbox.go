package decider

import (
	"bytes"
	"cmp"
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

// inbox keeps a run's signals until a pull task takes them.
type inbox struct {
	d *Decision
	// arrivals are the signals that this decision has queued and no task has consumed, in order.
	arrivals []state.RunItem
	// taken are the arrivals that have been consumed since the last savepoint.
	taken []state.RunItem
}

// Deliver answers signals in order, and queues those that it accepts. No task sees one before all are answered.
type Deliver struct {
	Signals []*model.Signal
	// Skills holds the skill of each AddSkill among them, which is added to the run and not queued.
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
	seen := d.inbox.seenAmong(c.Signals)
	receivedAt := time.UnixMilli(d.Now).UTC().Format("2006-01-02T15:04:05.000Z")
	c.Answers = make([]model.SignalAnswer, len(c.Signals))
	for i, signal := range c.Signals {
		answer := model.SignalAnswer{Verdict: model.SignalAccepted, WorkflowID: d.run.ID}
		switch {
		case seen[signal.ID]:
			answer.Verdict = model.SignalDuplicate
		case c.Skills[signal] != nil && d.undoing.Active():
			answer.Verdict, answer.Reason = model.SignalEnded, "the workflow is being undone"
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
			c.LastID = d.inbox.queue(signal, receivedAt)
		}
		if answer.Verdict == model.SignalAccepted && signal.ID != "" {
			seen[signal.ID], d.run.Inbox.Seen = true, true
			d.items.put(state.RunItem{Kind: state.SeenSignalItems, ID: signal.ID})
		}
		c.Answers[i] = answer
	}
	return nil
}

func (in *inbox) seenAmong(signals []*model.Signal) map[string]bool {
	var ids []string
	for _, signal := range signals {
		if signal.ID != "" && in.d.run.Inbox.Seen {
			ids = append(ids, signal.ID)
		}
	}
	seen := map[string]bool{}
	if ids != nil {
		for _, item := range in.d.items.find(state.RunItemSelect{Kind: state.SeenSignalItems, IDs: ids}) {
			seen[item.ID] = true
		}
	}
	return seen
}

// queue returns the message's id.
func (in *inbox) queue(signal *model.Signal, receivedAt string) string {
	inbox := &in.d.run.Inbox
	inbox.Last++
	inbox.Waiting++
	if !inbox.Pulled {
		inbox.Offered = inbox.Last
	}
	id := signal.ID
	if id == "" {
		id = state.DerivedID(in.d.run.ID + ":signal:" + strconv.FormatInt(inbox.Last, 10))
	}
	message := jsonv.NewObject("id", id, "workflowId", in.d.run.ID)
	if signal.Name != "" {
		message.Set("name", signal.Name)
	}
	message.Set("payload", jsonv.NewDoc(signal.Payload))
	message.Set("receivedAt", receivedAt)
	const envelopeBytes = 192
	body := jsonv.Append(make([]byte, 0, envelopeBytes+len(signal.Payload)), message)
	in.arrivals = append(in.arrivals, state.RunItem{Kind: state.SignalItems, List: signal.Name, Seq: inbox.Last, Body: body})
	return id
}

// storeArrivals writes the signals that came during the decision and still wait at its end.
func (in *inbox) storeArrivals() {
	for _, signal := range in.arrivals {
		signal.ID = sortable(signal.Seq)
		if len(signal.Body) > inlineSignalBytes {
			signal.Body = strconv.AppendInt([]byte("#"), in.d.payloads.addBlob(signal.Body), 10)
		}
		in.d.items.put(signal)
	}
	in.arrivals = nil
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

func (in *inbox) hasStored() bool { return in.d.run.Inbox.Waiting > len(in.arrivals) }

// consume takes up to limit of the oldest signals with a name, or with any if that is empty.
func (in *inbox) consume(name string, limit int) (taken []state.RunItem) {
	size := 0
	if in.hasStored() {
		for _, signal := range in.d.items.find(state.RunItemSelect{Kind: state.SignalItems, List: name, Limit: limit}) {
			if size >= pullBytes {
				break
			}
			if blob := SignalBlob(signal); blob != 0 {
				signal.Body = in.d.payloads.blob(blob)
				in.d.payloads.dropBlob(blob)
			}
			in.d.items.drop(signal.Kind, signal.ID)
			taken, size = append(taken, signal), size+len(signal.Body)
		}
	}
	in.arrivals = slices.DeleteFunc(in.arrivals, func(signal state.RunItem) bool {
		if len(taken) == limit || size >= pullBytes || name != "" && signal.List != name {
			return false
		}
		taken, size = append(taken, signal), size+len(signal.Body)
		in.taken = append(in.taken, signal)
		return true
	})
	in.d.run.Inbox.Waiting -= len(taken)
	return taken
}

// putBack undoes the consuming of arrivals since the last savepoint.
func (in *inbox) putBack() {
	in.arrivals = append(in.arrivals, in.taken...)
	slices.SortFunc(in.arrivals, func(a, b state.RunItem) int { return cmp.Compare(a.Seq, b.Seq) })
}

// unoffered lists the waiting signals that the waiting pulls have yet to see, oldest first, as far as the number upTo.
func (in *inbox) unoffered() (signals []state.RunItem, upTo int64) {
	offered := in.d.run.Inbox.Offered
	if in.hasStored() && offered < in.d.before.Inbox.Last {
		signals = in.d.items.find(state.RunItemSelect{Kind: state.SignalItems, AfterID: sortable(offered), Limit: in.d.budget.chunk()})
		in.d.budget.steps += len(signals)
		if len(signals) == in.d.budget.chunk() {
			return signals, signals[len(signals)-1].Seq
		}
	}
	for _, signal := range in.arrivals {
		if signal.Seq > offered {
			signals = append(signals, signal)
		}
	}
	return signals, in.d.run.Inbox.Last
}
