package storetest

import (
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

func (contract) StaleRun(f *fixture) {
	f.apply(Start(1))
	old := f.run(1)
	f.apply(Step(old))
	stale := with(Step(old, Schedule(old, 1, Ready("q"))), func(c *state.Change) {
		c.Sent, c.Logs = []state.Envelope{message(1, 1)}, []state.Log{{Run: 1, TaskID: "a"}}
	})
	f.judge([]*state.Change{stale, Start(2), Step(Start(3).After)}, store.ErrStale, nil, store.ErrStale)
	same(f, "records", f.tasks(1, state.Select{}), nil)
	same(f, "logs", f.logs("a"), nil)
	same(f, "due", *f.takeDue(1<<40, 10), store.Due{})

	f.refuse(Start(1), store.ErrStale)
	f.refuse(&state.Change{Key: 1, Before: old}, store.ErrStale)
	f.refuse(&state.Change{Key: 1, Before: old, Erase: true}, store.ErrStale)
	f.apply(&state.Change{Key: 1, Before: f.run(1)})
	same(f, "the revision after a check", f.run(1).Revision, 2)
}

func (contract) Joined(f *fixture) {
	child := func(key state.Key) *state.Change { return with(Start(key), func(c *state.Change) { c.Joined = true }) }
	f.apply(Start(1), Start(9))
	old := f.run(1)
	f.judge([]*state.Change{Step(old), child(2), child(9), Start(3)}, store.ErrStale, store.ErrStale, store.ErrStale, nil)
	f.apply(Step(old), child(2))
	f.judge([]*state.Change{Step(old), child(4), Start(5), child(6)}, store.ErrStale, store.ErrStale, nil, nil)
	f.apply(Start(4))
	same(f, "the parent's revision", f.run(1).Revision, 2)
}

func (contract) StaleRecord(f *fixture) {
	f.apply(Start(1, Ready("q")))
	old := f.task(1, 1)
	f.claim("q", 1)
	f.refuse(f.step(1, End(old, model.TaskTimedOut)), store.ErrStale)
	last := f.task(1, 1)
	f.apply(f.step(1, state.TaskWrite{Before: last}))
	f.refuse(f.step(1, End(last, model.TaskCompleted)), store.ErrStale)
	same(f, "the deleted record's work", len(f.sizes()), 0)
}

func (contract) Beats(f *fixture) {
	f.apply(Start(1, Ready("q"), Ready("q")))
	held := f.claim("q", 2).Tasks
	f.now = 2000
	f.commit(store.Batch{
		Changes:    []*state.Change{f.step(1, End(held[1], model.TaskCompleted))},
		Heartbeats: []state.TaskAddress{{Run: 1, N: 1}, {Run: 1, N: 1}, {Run: 1, N: 2}, {Run: 9, N: 1}},
	})
	beaten := *held[0]
	beaten.UpdateTime = 2000
	same(f, "the open record", f.task(1, 1), &beaten)
	same(f, "the ended record's time", f.task(1, 2).UpdateTime, 1000)

	timeout := End(held[0], model.TaskTimedOut)
	timeout.GuardHeartbeat = true
	f.refuse(f.step(1, timeout), store.ErrStale)
	f.apply(f.step(1, edit(held[0], func(t *state.Task) { t.Pending = true })))
	same(f, "the time after a write that left it alone", f.task(1, 1).UpdateTime, 2000)
	timeout = End(f.task(1, 1), model.TaskTimedOut)
	timeout.GuardHeartbeat = true
	f.apply(f.step(1, timeout))
}

func child(key state.Key, id string, consumed ...state.MessageID) *state.Change {
	return with(Start(key), func(c *state.Change) { c.After.ID, c.Consumed = id, consumed })
}

func (contract) Aliases(f *fixture) {
	f.judge([]*state.Change{child(1, "a"), child(2, "a"), child(3, "b")}, nil, store.ErrStale, nil)
	f.refuse(child(4, "a"), store.ErrStale)
	f.apply(with(f.step(3), func(c *state.Change) { c.After.Removal = state.Deleted }))
	same(f, "a deleted run's key", must(f.s.Alias(f.Context(), "b"))(f), 3)
	f.notFound(f.s.Alias(f.Context(), "c"))
	ids := map[state.Key]string{}
	for _, header := range must(f.s.Headers(f.Context(), []state.Key{3, 2, 1}))(f) {
		ids[header.Key] = header.ID
	}
	same(f, "the headers that exist", ids, map[state.Key]string{1: "a", 3: "b"})
	f.apply(f.erasure(1), child(5, "a"))
}

func (contract) Messages(f *fixture) {
	sent := []state.Envelope{message(1, 1), message(1, 2), message(1, 3), message(1, 4)}
	f.apply(with(Start(1), func(c *state.Change) { c.Sent = sent }))
	f.judge([]*state.Change{child(2, "a", sent[0].ID), child(3, "b", sent[0].ID)}, nil, store.ErrGone)
	f.refuse(child(4, "c", sent[0].ID, sent[1].ID), store.ErrGone)
	f.apply(
		&state.Change{Key: 2, Before: f.run(2), Consumed: []state.MessageID{sent[0].ID, sent[2].ID}},
		&state.Change{Key: 9, Consumed: []state.MessageID{sent[3].ID}},
	)
	lease := f.now + store.LeaseMillis
	same(f, "before the lease ends", *f.takeDue(lease-1, 10), store.Due{Next: lease})
	same(f, "when it ends", *f.takeDue(lease, 10), store.Due{Messages: sent[1:2], Next: lease + store.Backoff(1)})
}

func (contract) StaleMetadata(f *fixture) {
	at := func(key state.Key, revision int64) *state.Change {
		return with(Start(key), func(c *state.Change) { c.MetaRevision = revision })
	}
	f.apply(at(1, 1))
	f.ok(f.s.WriteDocuments(f.Context(), 1, []store.Document{{Kind: store.TaskDefs, Name: "a"}}, nil))
	f.judge([]*state.Change{at(1, 1), at(2, 1), at(3, 2), at(4, 0)}, store.ErrStale, store.ErrStaleMetadata, nil, nil)
}

func keyed(key state.Key, unique state.Uniqueness) *state.Change {
	return with(Start(key), func(c *state.Change) { c.After.IdempotencyKey, c.Unique = "key", unique })
}

func (contract) IdempotencyKeys(f *fixture) {
	taken := func(key state.Key) error { return &store.TakenError{Holder: key} }
	set := func(key state.Key, status model.WorkflowStatus, removal state.Removal) *state.Change {
		return with(f.step(key), func(c *state.Change) { c.After.Status, c.After.Removal = status, removal })
	}
	all, open := state.UniqueAmongAll, state.UniqueAmongOpen
	otherName := with(keyed(3, all), func(c *state.Change) { c.After.Name = "other" })
	f.judge([]*state.Change{keyed(1, all), keyed(2, all), otherName, keyed(4, state.NotUnique)}, nil, taken(1), nil, nil)
	f.refuse(keyed(1, all), store.ErrStale)
	f.judge([]*state.Change{keyed(5, open), set(4, model.WorkflowFailed, state.Present), keyed(6, open), keyed(7, all)},
		taken(4), nil, taken(1), taken(4))
	f.judge([]*state.Change{set(1, model.WorkflowCompleted, state.Present), keyed(8, open), keyed(9, open)}, nil, nil, taken(8))
	f.judge([]*state.Change{set(8, model.WorkflowFailed, state.Archived), set(4, model.WorkflowPaused, state.Present), keyed(9, open)},
		nil, nil, taken(4))
	f.apply(set(4, model.WorkflowFailed, state.Deleted), f.erasure(1), keyed(9, all))
}

func placed(key state.Key, capacity int, mode state.SlotMode) *state.Change {
	return with(Start(key), func(c *state.Change) { c.Slot = &state.Slot{Group: "g", Capacity: capacity, Mode: mode} })
}

func (contract) Places(f *fixture) {
	free := func(key state.Key) *state.Change {
		return with(f.step(key), func(c *state.Change) { c.FreeSlot = true })
	}
	admitted := func(outcome *store.Outcome, keys ...state.Key) {
		f.Helper()
		same(f, "admissions", outcome.Admissions, mapped(keys, state.AdmitMessage))
	}
	refuse, queue := state.SlotOrRefuse, state.SlotQueue
	admitted(f.judge([]*state.Change{
		placed(1, 2, refuse), placed(2, 2, queue), placed(3, 2, refuse), placed(6, 2, queue), placed(5, 2, queue), placed(7, 2, queue),
	}, nil, nil, store.ErrFull, nil, nil, nil), 2)
	f.notFound(f.s.Run(f.Context(), 3))
	f.refuse(placed(3, 100, refuse), store.ErrFull)
	f.apply(with(placed(3, 1, refuse), func(c *state.Change) { c.Slot.Group = "other" }))
	f.refuse(with(free(3), func(c *state.Change) { c.Slot = &state.Slot{Group: "g", Capacity: 2} }), store.ErrFull)
	f.refuse(with(placed(4, 1, refuse), func(c *state.Change) { c.Slot.Group = "other" }), store.ErrFull)

	admitted(f.apply(placed(4, 2, state.SlotRegardless), free(1)))
	admitted(f.apply(free(6)))
	admitted(f.apply(free(2)), 5)
	admitted(f.apply(f.erasure(4)), 7)
	f.apply(with(free(5), func(c *state.Change) { c.Slot = &state.Slot{Group: "g", Capacity: 2} }))
	f.judge([]*state.Change{placed(8, 2, refuse), free(7), placed(9, 2, refuse)}, store.ErrFull, nil, nil)
	same(f, "stored admissions", f.takeDue(1<<40, 10).Messages, mapped([]state.Key{2, 5, 7}, state.AdmitMessage))
}

func (contract) Turns(f *fixture) {
	take := func(key state.Key, node, until int64, want bool) {
		f.Helper()
		same(f, "the turn", must(f.s.LeaseRun(f.Context(), key, node, f.now, until))(f), want)
	}
	f.apply(Start(1))
	take(9, 2, 2000, false)
	take(1, 2, 1500, true)
	take(1, 2, 2000, true)
	take(1, 1, 2000, false)
	same(f, "the revision", f.run(1).Revision, 1)
	f.refuse(f.step(1), store.ErrStale)

	f.node = 2
	f.apply(f.step(1))
	take(1, 1, 2000, true)
	f.node = 1
	f.apply(&state.Change{Key: 1, Before: f.run(1)})
	take(1, 2, 2000, true)
	f.now = 2000
	f.apply(f.step(1))
}
