package storetest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// Exercise makes an empty store run each statement of a step, for one row and for several, and leaves rows in every table.
func Exercise(t *testing.T, s store.Store) {
	f := &fixture{T: t, s: s, now: 1000, node: 1}
	f.ok(s.WriteDocuments(t.Context(), 1, []store.Document{{Kind: store.Secrets, Name: "a", Body: []byte{0, 1}}}, nil))
	f.exercise(1)
	f.exercise(2, 3)
	for _, id := range []string{"gone", "left"} {
		f.ok(s.WriteContent(t.Context(), id, strings.NewReader("\x00"+id)))
	}
	f.ok(must(s.OpenContent(t.Context(), "gone", 0))(f).Close())
	f.ok(s.DeleteContent(t.Context(), "gone"))
	f.apply(with(Start(10, Ready("left"), under(10, "left")), func(c *state.Change) {
		c.Slot, c.Sent = &state.Slot{Group: "left", Capacity: 1}, []state.Envelope{message(10, 1)}
		c.Items, c.Tags = []state.RunItemWrite{item("a", "x", 0, 0)}, []state.TagWrite{tag("labels.a", "b", 0)}
		c.Blobs, c.Logs = []state.Blob{{ID: 1, Data: document(1, Noise(1, 5000))}}, []state.Log{{Run: 10, TaskID: "left"}}
		c.Plans, c.Entries = []state.PlanSource{{Hash: "left", Source: []byte("{}"), Own: true}}, []state.EntryWrite{owned("left", "", 10)}
		c.Entries = append(c.Entries, state.EntryWrite{Entry: state.Entry{EntryRef: state.EntryRef{Kind: store.ContentEntry, ID: "left"}}})
	}))
}

func (f *fixture) exercise(keys ...state.Key) {
	each := func(alter func(*state.Change)) {
		f.Helper()
		f.apply(mapped(keys, func(key state.Key) *state.Change { return with(f.step(key), alter) })...)
	}
	limit := state.Limit{Name: "n", Concurrent: 9, PerWindow: 9, WindowMillis: 9}
	var rest store.Batch
	for _, key := range keys {
		name := fmt.Sprint(key)
		rest.Changes = append(rest.Changes, with(Start(key, Ready(name), limited(name, 1, limit)[0]), func(c *state.Change) {
			c.After.ID, c.After.IdempotencyKey, c.After.Due, c.Unique, c.Rearm, c.MetaRevision = name, name, 5, state.UniqueAmongOpen, true, 2
			c.Slot, c.Sent = &state.Slot{Group: "g", Capacity: 1, Mode: state.SlotQueue}, []state.Envelope{message(key, 1)}
			c.Blobs, c.Plans = []state.Blob{{ID: 1, Data: document(1, Noise(1, 100_000))}}, []state.PlanSource{{Hash: name}, {Hash: "own", Source: []byte("own"), Own: true}}
			c.Entries = []state.EntryWrite{{Entry: state.Entry{EntryRef: state.EntryRef{Kind: "test", ID: name}, Due: 5}}}
			for _, remains := range []string{"", "remains"} {
				ref := state.EntryRef{Kind: "test", ID: name + "owned" + remains}
				c.Entries = append(c.Entries, state.EntryWrite{Entry: state.Entry{EntryRef: ref}, Owners: []state.Key{key}, Remains: []byte(remains)})
			}
		}))
		rest.Changes = append(rest.Changes, keyed(key+5000, state.UniqueAmongAll))
		rest.Heartbeats, rest.Logs = append(rest.Heartbeats, state.TaskAddress{Run: key, N: 1}), append(rest.Logs, state.Log{Run: key, TaskID: name})
		rest.Polls, rest.Claims = append(rest.Polls, store.Poll{TaskType: name}), append(rest.Claims, store.Claim{Queue: name, Count: len(keys)})
	}
	f.commit(rest)
	f.claim("1", 9)
	f.apply(mapped(keys, func(key state.Key) *state.Change { return Start(key+6000, under(key, "keys"), under(key, "keys")) })...)
	f.claim("keys", len(keys))
	f.claim("keys", len(keys))
	due := must(f.s.PeekDeadlines(f.Context(), 1<<40, store.Deadline{}, 3))(f)
	must(f.s.TakeDeadlines(f.Context(), 1<<40, mapped(due, func(d store.Deadline) state.TaskAddress { return d.TaskAddress })))(f)
	f.takeDue(1<<40, len(keys))
	f.takeDue(1<<41, 8)
	must(0, f.s.HastenMessages(f.Context(), 1<<40))(f)
	f.apply(mapped(keys, func(key state.Key) *state.Change { return child(key+100, fmt.Sprint("c", key), message(key, 1).ID) })...)
	f.exerciseReads(keys[0])
	for _, alter := range []func(*state.Task){
		func(t *state.Task) { t.Seq++ }, func(t *state.Task) { t.Pending = true }, func(t *state.Task) { t.Ref = "other" },
	} {
		each(func(c *state.Change) { c.Tasks = []state.TaskWrite{edit(f.task(c.Key, 1), alter)} })
	}
	each(func(c *state.Change) { c.After.Version, c.DroppedBlobs = 2, []int64{1} })
	each(func(c *state.Change) {
		c.Items, c.Tags = []state.RunItemWrite{{Delete: true}}, []state.TagWrite{{Delete: true}}
	})
	each(func(c *state.Change) {
		c.After.Status, c.DropWork, c.FreeSlot, c.Tasks = model.WorkflowFailed, true, true, []state.TaskWrite{{Before: f.task(c.Key, 2)}}
	})
	must(f.s.LeaseRun(f.Context(), keys[0], f.node, f.now, f.now+1))(f)
	each(func(c *state.Change) { c.After, c.Erase = nil, true })
}

func (f *fixture) exerciseReads(key state.Key) {
	for _, selection := range []state.Select{
		{Numbers: []int{1, 2}}, {After: 1, Limit: 1}, {Open: true}, {Pending: true, Open: true},
		{Refs: []string{"a"}, Open: true}, {Open: true, Types: []string{"a", "b"}}, {Refs: []string{"a", "b"}, InPass: true},
	} {
		f.tasks(key, selection)
		selection.Newest = true
		f.tasks(key, selection)
	}
	for _, selection := range []state.RunItemSelect{{}, {List: "x"}, {List: "x", AfterSeq: 1}, {IDs: []string{"a"}}, {IDs: []string{"a", "b"}}} {
		f.items(key, selection)
	}
	f.logs("a")
	_, _, err := f.s.Snapshot(f.Context(), key, store.WholeRun)
	f.ok(err)
	must(f.s.Blob(f.Context(), key, 1))(f)
	must(f.s.ListRuns(f.Context(), store.RunFilter{Name: "order", IdempotencyKey: "key", Limit: 1}))(f)
	must(f.s.ListRuns(f.Context(), store.RunFilter{Name: "order", CorrelationID: "key", TopLevel: true, Before: 9, Limit: 1}))(f)
	for _, hash := range []string{fmt.Sprint(key), "own"} {
		must(f.s.Plan(f.Context(), hash))(f)
	}
}

// IndexFor names the secondary index that must serve a statement of Exercise, or returns "" if a primary key does.
func IndexFor(sql string) string {
	_, condition, _ := strings.Cut(sql, "WHERE ")
	for _, pair := range [][2]string{
		{"hash <> ''", "own_plans_by_hash"}, {"line = ", "items_by_line"}, {"ref = ", "tasks_by_ref"}, {"owed = 1", "tasks_owed"}, {"ending = ''", "tasks_open"},
		{"at >= 0", "turns_in_order"}, {"state = 1", "work_ready"}, {"state = 2", "work_held"}, {"due > 0", "_due"}, {"place_group = ", "places_by_group"},
		{"aliased = 1", "runs_by_alias"}, {"idempotency_key = ", "runs_by_idempotency"}, {"correlation_id = ", "runs_by_correlation"}, {"task_id = ", "logs_by_task"},
	} {
		if strings.Contains(condition, pair[0]) {
			return pair[1]
		}
	}
	if strings.Contains(sql, "entry_owners WHERE run") {
		return "entry_owners_by_run"
	}
	if strings.HasPrefix(sql, "DELETE FROM logs") {
		return "logs_by_run"
	}
	return ""
}

// MaySort reports whether a statement asks for an order that its index lacks: that of one ref's attempts across passes,
// or of the runs with one key.
func MaySort(sql string) bool {
	return strings.Contains(sql, "ORDER BY r.key + 0") || strings.Contains(sql, "ref = ") && !strings.Contains(sql, "pass = ") && !strings.Contains(sql, "pass DESC")
}
