package sim

import (
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

const inOrderOnce = "a signal is consumed once, in order"

// sentSignals is the signals that were sent, and where they are.
type sentSignals struct {
	// names holds each signal's name by its id.
	names   map[string]string
	inboxes map[state.Key]*inbox
}

type inbox struct {
	// seen is true for the ids that were stored, and answered for those that a sender heard to be ACCEPTED.
	seen, answered map[string]bool
	// queue is the ids that wait, in the order of acceptance, and stored their items.
	queue  []string
	stored []state.RunItem
}

func newSentSignals() sentSignals {
	return sentSignals{names: map[string]string{}, inboxes: map[state.Key]*inbox{}}
}

func (p sentSignals) inbox(key state.Key) *inbox {
	if p.inboxes[key] == nil {
		p.inboxes[key] = &inbox{seen: map[string]bool{}, answered: map[string]bool{}}
	}
	return p.inboxes[key]
}

func (in *inbox) blobs() (ids []int64) {
	for _, item := range in.stored {
		if id := decider.SignalBlob(item); id != 0 {
			ids = append(ids, id)
		}
	}
	return ids
}

func (w *world) checkAnswer(signal *model.Signal, answer model.SignalAnswer) {
	w.tally["signal "+string(answer.Verdict)]++
	if answer.Verdict != model.SignalAccepted && answer.Verdict != model.SignalDuplicate {
		return
	}
	r := w.oracle.byID[answer.WorkflowID]
	if r != nil && (r.erased || r.Removal != state.Present) { // perhaps in the very step that took the signal
		return
	}
	if r == nil || !w.sentSignals.inbox(r.Key).seen[signal.ID] {
		w.fail(acknowledged, "%s was %s, but never stored", signal.ID, answer.Verdict)
		return
	}
	if in := w.sentSignals.inbox(r.Key); answer.Verdict == model.SignalAccepted {
		if in.answered[signal.ID] {
			w.fail(inOrderOnce, "%s accepted %s twice", r.label, signal.ID)
		}
		in.answered[signal.ID] = true
	}
}

// consumesInOrder follows the inbox: what leaves it is the oldest of its name, and shows in one pull's output.
func consumesInOrder(w *world, r *run, change *state.Change) error {
	if change.Erase {
		return nil
	}
	in := w.sentSignals.inbox(change.Key)
	// A step may take a signal and remove its run, whose rows then stay until they are erased.
	if err := in.enter(change); err != nil || change.After.Removal != state.Present {
		return err
	}
	waits, skipped := map[string]bool{}, map[string]bool{}
	for _, item := range in.stored {
		body := dataIn(r, change, state.Payload{Data: item.Body, Blob: decider.SignalBlob(item)})
		waits[textIn(body, "id")] = true
	}
	var gone, left []string
	for _, id := range in.queue {
		if name := w.sentSignals.names[id]; waits[id] {
			left, skipped[name] = append(left, id), true
		} else if skipped[name] {
			return fmt.Errorf("%s overtook an older signal of %v", id, in.queue)
		} else {
			gone = append(gone, id)
		}
	}
	if len(left) != len(in.stored) || len(left) != change.After.Inbox.Waiting {
		return fmt.Errorf("%v should wait, but %d are stored and the header says %+v", left, len(in.stored), change.After.Inbox)
	}
	in.queue = left
	return w.pullsShow(gone, r, change)
}

func (in *inbox) enter(change *state.Change) error {
	for _, write := range change.Items {
		switch {
		case write.Kind == state.SeenSignalItems && in.seen[write.ID]:
			return fmt.Errorf("%s was stored a second time", write.ID)
		case write.Kind == state.SeenSignalItems:
			in.seen[write.ID], in.queue = true, append(in.queue, write.ID)
		case write.Kind != state.SignalItems:
		case write.Delete:
			in.stored = slices.DeleteFunc(in.stored, func(item state.RunItem) bool { return item.ID == write.ID })
		default:
			in.stored = append(in.stored, write.RunItem)
		}
	}
	if change.Purge {
		in.stored = nil
	}
	return nil
}

// dataIn reads a payload whose blob may come with a Change.
func dataIn(r *run, change *state.Change, payload state.Payload) []byte {
	if at := slices.IndexFunc(change.Blobs, func(blob state.Blob) bool { return blob.ID == payload.Blob }); at >= 0 {
		return change.Blobs[at].Data
	}
	return r.data(payload)
}

// pullsShow holds that the pulls which end in a Change output just the signals that are gone.
func (w *world) pullsShow(gone []string, r *run, change *state.Change) error {
	// A pull leaves no trace if the same step prunes, deletes or resets it.
	traceless := r != nil && r.Generation != change.After.Generation
	for _, write := range change.Tasks {
		t := write.After
		traceless = traceless || t == nil || t.Loop.Dropped > 0
		if t == nil || t.Type != model.TypePull || t.Open() || write.Before != nil && !write.Before.Open() || t.Output.Empty() {
			continue
		}
		name, last := textIn(dataIn(r, change, t.Input), "name"), 0
		for _, message := range decode(model.Raw(dataIn(r, change, t.Output)), new(model.PulledMessages)).Messages {
			at := slices.Index(gone, message.ID)
			if at < last || name != "" && name != w.sentSignals.names[message.ID] {
				return fmt.Errorf("%s took %s, which is not next among %v", describeTask(t), message.ID, gone)
			}
			gone, last = slices.Delete(gone, at, at+1), at
			w.tally["consumed signal"]++
		}
	}
	if len(gone) > 0 && !traceless {
		return fmt.Errorf("%v are lost", gone)
	}
	return nil
}

// pullsAreServed holds that no pull goes on waiting for a signal that is there.
func pullsAreServed(w *world, r *run) error {
	if r.Status != model.WorkflowRunning || r.HasPending {
		return nil
	}
	for _, t := range r.tasks {
		if t.Type != model.TypePull || t.Status != model.TaskInProgress {
			continue
		}
		for _, id := range w.sentSignals.inbox(r.Key).queue {
			if name := textIn(r.data(t.Input), "name"); name == "" || name == w.sentSignals.names[id] {
				return fmt.Errorf("%s waits, though %s is there", describeTask(t), id)
			}
		}
	}
	return nil
}

// startsOnce holds that a signal starts no run beside an open one, unless that was reopened meanwhile.
func startsOnce(w *world, r *run, change *state.Change) error {
	started := change.After
	if r != nil || started.CorrelationID != startKey(started.Name) {
		return nil
	}
	w.tally["run started by a signal"]++
	for _, other := range w.oracle.runs {
		if other.open() && other.Generation == 0 && other.Name == started.Name && other.CorrelationID == started.CorrelationID {
			return fmt.Errorf("a signal started a second run beside %s", other.label)
		}
	}
	return nil
}
