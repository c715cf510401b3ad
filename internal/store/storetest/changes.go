package storetest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
	"github.com/attacca-engine/attacca/model"
)

// vary changes each field of a struct in turn, so that a new field cannot be forgotten.
func vary(f *fixture, value any, skip string, changed func(field string)) {
	fields := reflect.ValueOf(value).Elem()
	for i := range fields.NumField() {
		name, field := fields.Type().Field(i).Name, fields.Field(i)
		if strings.Contains(" "+skip+" ", " "+name+" ") {
			continue
		}
		switch value := field.Addr().Interface().(type) {
		case *state.Payload:
			*value = payload(fmt.Sprintf(`{"%s":"é\u0000"}`, name))
		case *state.RunDetail:
			value.Reason, value.Domains = "nul \x00", map[string]string{"*": "blue"}
		case *state.TaskDetail:
			value.Reason, value.Scope = "nul \x00", state.Scope{{Loop: 1, Number: 2}}
		case *bool:
			*value = !*value
		default:
			switch {
			case field.CanInt():
				field.SetInt(field.Int() + 1<<40 + int64(i))
			case field.Kind() == reflect.String:
				field.SetString(name + " é")
			default:
				f.Fatalf("no way to vary %s", name)
			}
		}
		changed(name)
	}
}

func (contract) EveryFieldOfARunIsStored(f *fixture) {
	start := Start(1)
	f.apply(start)
	same(f, "the new run", f.run(1), start.After)
	next := *start.After
	vary(f, &next, "Key Revision", func(field string) {
		next.Revision++
		f.apply(&state.Change{Key: 1, Before: f.run(1), After: new(next)})
		same(f, field, f.run(1), &next)
	})
	f.notFound(f.s.Run(f.Context(), 2))
}

func (contract) EveryFieldOfARecordIsStored(f *fixture) {
	start := Start(1, Ready("q"))
	f.apply(start)
	same(f, "the new record", f.task(1, 1), start.Tasks[0].After)
	next := *start.Tasks[0].After
	vary(f, &next, "Run N Version", func(field string) {
		next.Version++
		f.apply(f.step(1, state.TaskWrite{Before: f.task(1, 1), After: new(next)}))
		same(f, field, f.task(1, 1), &next)
	})
	f.apply(f.step(1, state.TaskWrite{Before: f.task(1, 1)}))
	same(f, "records after deleting", f.tasks(1, state.Select{}), nil)
}

func (contract) Plans(f *fixture) {
	start := func(key state.Key) *state.Change {
		return with(Start(key), func(c *state.Change) { c.Plans = []state.PlanSource{{Hash: "h", Source: []byte("source")}} })
	}
	f.apply(start(1), start(2))
	f.apply(start(3))
	source := must(f.s.Plan(f.Context(), "h"))(f)
	same(f, "the plan", string(source), "source")
	f.notFound(f.s.Plan(f.Context(), "other"))
}

func (f *fixture) logs(taskID string) []state.Log {
	f.Helper()
	logs := must(f.s.Logs(f.Context(), taskID))(f)
	lines, bytes, err := f.s.LogSize(f.Context(), taskID)
	f.ok(err)
	same(f, "the size of the log", []int{lines, bytes}, []int{len(logs), len(strings.Join(mapped(logs, func(line state.Log) string { return line.Text }), ""))})
	return logs
}

func (contract) Logs(f *fixture) {
	line := func(text string, time int64) state.Log { return state.Log{Run: 1, TaskID: "a", Text: text, Time: time} }
	stray := state.Log{TaskID: noise(5000), Text: "", Time: 1}
	f.apply(with(Start(1), func(c *state.Change) { c.Logs = []state.Log{line("z", 5), line("y\x00\xff", 5)} }))
	f.commit(store.Batch{Logs: []state.Log{line("x", 5), line("first", 4), stray}})
	same(f, "the log", f.logs("a"), []state.Log{line("first", 4), line("z", 5), line("y\x00\xff", 5), line("x", 5)})
	f.apply(with(f.step(1), func(c *state.Change) { c.DropLogs = true }))
	same(f, "the dropped log", f.logs("a"), nil)
	same(f, "the log of no run", f.logs(stray.TaskID), nil)
}

func (contract) Erase(f *fixture) {
	start := func(key state.Key) *state.Change {
		return with(Start(key, Ready("q")), func(c *state.Change) {
			c.After.ID, c.After.Due, c.Rearm = fmt.Sprint("alias", key), 5, true
			c.Blobs, c.Logs = []state.Blob{{ID: 1, Data: []byte("{}")}}, []state.Log{{Run: key, TaskID: c.After.ID}}
		})
	}
	f.apply(with(start(1), func(c *state.Change) { c.Sent = []state.Envelope{message(1, 1)} }), start(2))
	f.apply(&state.Change{Key: 1, Before: f.run(1), Erase: true, Sent: []state.Envelope{message(1, 2)}})

	f.notFound(f.s.Run(f.Context(), 1))
	f.notFound(f.s.Alias(f.Context(), "alias1"))
	f.notFound(f.s.Blob(f.Context(), 1, 1))
	same(f, "records", [2]int{len(f.tasks(1, state.Select{})), len(f.tasks(2, state.Select{}))}, [2]int{0, 1})
	same(f, "logs", [2]int{len(f.logs("alias1")), len(f.logs("alias2"))}, [2]int{0, 1})
	same(f, "queues", f.sizes(), map[string]store.QueueSize{"q": {Waiting: 1}})
	due := f.takeDue(1<<40, 10)
	same(f, "deadlines", mapped(due.Deadlines, func(d store.Deadline) state.TaskAddress { return d.TaskAddress }), []state.TaskAddress{{Run: 2}})
	same(f, "messages", due.Messages, []state.Envelope{message(1, 1), message(1, 2)})
}

func (contract) FailedBatchStoresNothing(f *fixture) {
	f.apply(Start(1, Ready("q")))
	repeated := f.step(1, Schedule(f.run(1), 1, Ready("q")))
	_, err := f.s.Commit(f.Context(), &store.Batch{Now: 1, Node: 1, Changes: []*state.Change{Start(2), repeated}})
	if err == nil || errors.Is(err, fault.ErrUnavailable) {
		f.Fatalf("a repeated record number gave %v, want a plain error", err)
	}
	same(f, "the revision", f.run(1).Revision, 1)
	f.apply(Start(2))
}

// noise is text that does not compress.
func noise(size int) string {
	random, text := rand.New(rand.NewPCG(1, 2)), make([]byte, size)
	for i := range text {
		text[i] = 'A' + byte(random.IntN(58))
	}
	return string(text)
}

func (contract) AwkwardText(f *fixture) {
	long, name := noise(20000), noise(sqlstore.MaxNameBytes)
	work := state.Work{Queue: name, Ready: true, Limit: state.Limit{Name: name, Concurrent: 1, PerWindow: 1, WindowMillis: 1}}
	f.apply(with(Start(1, work), func(c *state.Change) {
		c.After.Name, c.After.CorrelationID, c.After.IdempotencyKey, c.Unique = name, long, long, state.UniqueAmongAll
		c.Tasks[0].After.Ref, c.Tasks[0].After.Type = name, name
		c.Slot = &state.Slot{Group: long + "\x00", Capacity: 1}
	}))
	same(f, "runs by long ids", f.list(store.RunFilter{Name: name, CorrelationID: long, IdempotencyKey: long}), []state.Key{1})
	same(f, "runs by a longer id", f.list(store.RunFilter{Name: name, CorrelationID: long + "x"}), nil)

	for _, bad := range []string{"a\x00b", "\xff", name + "x"} {
		change := with(Start(2), func(c *state.Change) { c.After.Name = bad })
		_, err := f.s.Commit(f.Context(), &store.Batch{Now: 1, Node: 1, Changes: []*state.Change{change}})
		f.fails(err, fault.ErrInvalid)
		f.fails(f.s.WriteDocuments(f.Context(), 1, []store.Document{{Kind: store.TaskDefs, Name: bad}}, nil), fault.ErrInvalid)

		outcome := f.commit(store.Batch{
			Polls: []store.Poll{{TaskType: bad}}, Logs: []state.Log{{TaskID: bad + "\x00"}}, Claims: []store.Claim{{Queue: bad, Count: 1}},
		})
		same(f, "claimed", outcome.Claims[0].Tasks, nil)
		same(f, "by ref", f.tasks(1, state.Select{Refs: []string{bad}}), nil)
		same(f, "by pass", f.tasks(1, state.Select{Pass: bad, InPass: true}), nil)
		same(f, "by status", f.tasks(1, state.Select{Statuses: []model.TaskStatus{model.TaskStatus(bad)}}), nil)
		same(f, "logs", f.logs(bad), nil)
		same(f, "queues", len(f.sizes(bad)), 0)
		same(f, "runs", f.list(store.RunFilter{Name: bad}), nil)
		same(f, "polls", f.polls(bad), nil)
		same(f, "documents", f.documents(store.TaskDefs, bad), nil)
		f.notFound(f.s.Alias(f.Context(), bad))
		f.notFound(f.s.Plan(f.Context(), bad))
	}
	outcome := f.commit(store.Batch{Claims: []store.Claim{{Queue: name, WorkerID: "a\x00\xff", Count: 1}}})
	same(f, "the worker", outcome.Claims[0].Tasks[0].WorkerID, "a\x00\xff")
}
