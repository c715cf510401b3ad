package sim

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature/event"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

const onceEach = "an event's action takes effect once"

// sentEvents is what was published, and what came of it.
type sentEvents struct {
	// sent holds the runs' events by id, and asked each run's questions in order, by the id of their task.
	sent  map[string]*state.Event
	asked map[state.Key][]string
	// told is true for each message that the API acknowledged.
	told    map[string]bool
	effects map[effect]bool
}

// effect is a run that a message started, or a status that it gave to a task of one run.
type effect struct {
	messageID string
	run       state.Key
	status    model.TaskStatus
}

func newSentEvents() sentEvents {
	return sentEvents{sent: map[string]*state.Event{}, asked: map[state.Key][]string{}, told: map[string]bool{}, effects: map[effect]bool{}}
}

func textIn(data []byte, key string) string {
	return jsonv.Text(jsonv.NewDoc(data), key)
}

func numberIn(data []byte, key string) int {
	member, _ := jsonv.Member(jsonv.NewDoc(data), key)
	number, _ := jsonv.AsInt(member)
	return int(number)
}

func textsIn(data []byte, key string) (texts []string) {
	member, _ := jsonv.Member(jsonv.NewDoc(data), key)
	items, _ := jsonv.AsList(member)
	for _, item := range items {
		text, _ := jsonv.AsString(item)
		texts = append(texts, text)
	}
	return texts
}

// sendsNewEvents holds that no two events share an id, since the second would be taken for a repeat.
func sendsNewEvents(w *world, _ *run, change *state.Change) error {
	for _, envelope := range change.Sent {
		message, err := envelope.Open()
		if err != nil {
			return err
		}
		if sent := message.Event; sent != nil {
			if w.sentEvents.sent[sent.ID] != nil {
				return fmt.Errorf("the event %s was published a second time", sent.ID)
			}
			w.sentEvents.sent[sent.ID] = sent
			w.sentEvents.asked[change.Key] = append(w.sentEvents.asked[change.Key], textIn(sent.Payload, "id"))
		}
	}
	return nil
}

// actsOnce holds that a message starts one run, and ends one task of a run for each action.
func actsOnce(w *world, r *run, change *state.Change) error {
	const stamp = "conductor.event.messageId"
	var effects []effect
	if r == nil && change.After.Origin.Event != "" {
		effects = append(effects, effect{messageID: textIn(change.After.Input.Data, stamp)})
	}
	for _, write := range change.Tasks {
		t := write.After
		if t == nil || t.Open() || write.Before != nil && !write.Before.Open() || t.Type != model.TypeWait && t.Type != model.TypeEvent {
			continue
		}
		if id := textIn(t.Output.Data, stamp); id != "" && t.Status != model.TaskCanceled {
			status := model.TaskFailed
			if t.Status == model.TaskCompleted {
				status = t.Status
			}
			effects = append(effects, effect{id, t.Run, status})
		}
	}
	for _, e := range effects {
		if w.sentEvents.effects[e] {
			return fmt.Errorf("the message %s took effect a second time", e.messageID)
		}
		w.sentEvents.effects[e] = true
	}
	return nil
}

// notesInOrder checks the lists to which handlers append: nothing is there twice, and a run's own events keep their order.
func notesInOrder(w *world, r *run) error {
	variables, rest := r.data(r.Variables), w.sentEvents.asked[r.Key]
	for _, id := range textsIn(variables, "asked") {
		at := slices.Index(rest, id)
		if at < 0 {
			return fmt.Errorf("it asked %v, and handlers noted %s", w.sentEvents.asked[r.Key], variables)
		}
		rest = rest[at+1:]
	}
	if told := textsIn(variables, "told"); len(slices.Compact(slices.Sorted(slices.Values(told)))) != len(told) {
		return fmt.Errorf("it was told %v", told)
	}
	if len(r.EarlyResults) > 0 {
		w.tally["early result"]++
	}
	return nil
}

// eventsWereHandled holds that at rest every message is in the log, which is HELD just where a run holds a result.
func eventsWereHandled(w *world, atRest bool) error {
	if !atRest {
		return nil
	}
	for _, id := range slices.Sorted(maps.Keys(w.sentEvents.told)) {
		if count := w.countEntries(state.EventLog, state.Labels{Source: id}); w.sentEvents.told[id] && count != 2 {
			return fmt.Errorf("%s has %d entries in the log, for two actions", id, count)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(w.sentEvents.sent)) {
		sent := w.sentEvents.sent[id]
		handled := slices.ContainsFunc(w.library.workflows, func(s *workflow) bool { return sent.Name == "conductor:"+s.name+":ask" })
		wanted := handled && numberIn(sent.Payload, "level") < answeredLevels
		refused := w.quota != (state.Quota{}) && w.countEntries(state.EventLog, state.Labels{Source: id, Status: string(model.EventFailed)}) > 0
		if started := w.sentEvents.effects[effect{messageID: id}]; started != wanted && (started || !refused) {
			return fmt.Errorf("the event %s, %s, started a run: %t", id, sent.Payload, started)
		}
		if w.countEntries(state.EventLog, state.Labels{Source: id}) == 0 {
			return fmt.Errorf("the event %s is not in the log", id)
		}
	}
	return w.earlyResultsMatchLog()
}

func (w *world) earlyResultsMatchLog() error {
	const status = string(model.EventHeld)
	early := 0
	for _, r := range w.oracle.runs {
		if r.erased {
			continue
		}
		early += len(r.EarlyResults)
		if len(r.EarlyResults) > 0 && (r.Status == model.WorkflowCompleted || r.Status == model.WorkflowTerminated) {
			return fmt.Errorf("%s is closed, and still holds a result", r.label)
		}
	}
	marks := w.countEntries(event.MarkKind, state.Labels{Status: status})
	byKey := w.countEntries(state.EventLog, state.Labels{Status: status, Topic: outsideEvent})
	if logged := w.countEntries(state.EventLog, state.Labels{Status: status}) - byKey + marks; logged != early || byKey > marks || byKey == 0 && marks > 0 {
		return fmt.Errorf("runs hold %d results; the log has %d, of which %d are marks for %d entries", early, logged, marks, byKey)
	}
	return nil
}

func (w *world) countEntries(kind state.EntryKind, labels state.Labels) int {
	return len(must(w.store.FindEntries(context.Background(), store.EntryFilter{Kind: kind, Labels: labels, Size: math.MaxInt32})).Hits)
}
