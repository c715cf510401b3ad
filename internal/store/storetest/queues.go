package storetest

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

func (contract) ClaimOrder(f *fixture) {
	at := func(priority int, since int64, limit state.Limit) state.Work {
		return state.Work{Queue: "q", Ready: true, Priority: priority, Since: since, Limit: limit}
	}
	none, roomy := state.Limit{}, state.Limit{Name: "a: b", Concurrent: 100}
	outcome := f.commit(store.Batch{
		Changes: []*state.Change{
			Start(2, at(0, 5, none), at(0, 5, roomy), at(9, 9, none), at(0, 1, roomy), state.Work{Queue: "q"}, state.Work{Due: 9}),
			Start(1, at(0, 5, none), Ready("other"), state.Work{Queue: "q", Claimed: true}),
		},
		Claims: []store.Claim{{Queue: "q", Count: 2}, {Queue: "empty", Count: 1}, {Queue: "q"}, {Queue: "q", Count: 9}, {Count: 1}},
	})
	same(f, "claims", mapped(outcome.Claims, func(c store.Claimed) []state.TaskAddress { return mapped(c.Tasks, (*state.Task).Address) }),
		[][]state.TaskAddress{{{Run: 2, N: 3}, {Run: 2, N: 4}}, nil, nil, {{Run: 1, N: 1}, {Run: 2, N: 1}, {Run: 2, N: 2}}, nil})
	same(f, "held back", outcome.Claims[3].Limited, false)
	same(f, "all queues", f.sizes(), map[string]store.QueueSize{"q": {Waiting: 1, Claimed: 6}, "other": {Waiting: 1}})
	same(f, "named queues", f.sizes("other", "empty"), map[string]store.QueueSize{"other": {Waiting: 1}})

	passingOver := func(changes ...*state.Change) []state.TaskAddress {
		for _, change := range changes {
			change.Tasks[0].Work.Fair = state.FairKey(change.Key)
		}
		claim := store.Claim{Queue: "q", Count: 9, Except: []state.FairKey{3, 4}}
		return mapped(f.commit(store.Batch{Changes: changes, Claims: []store.Claim{claim}}).Claims[0].Tasks, (*state.Task).Address)
	}
	same(f, "past new work", passingOver(Start(3, at(0, 1, none)), Start(5, at(0, 2, none))), []state.TaskAddress{{Run: 5, N: 1}})
	same(f, "past stored work", passingOver(Start(4, at(0, 1, roomy)), Start(6, at(0, 2, roomy))), []state.TaskAddress{{Run: 6, N: 1}})
	same(f, "what was passed over", len(f.claim("q", 9).Tasks), 2)
}

// Whether an attempt comes from the caller's memory, from the batch or from its row, a claim returns what is stored.
func (contract) ClaimOfKnown(f *fixture) {
	start := Start(1, Ready("q"), Ready("q"), Ready("q"))
	start.Tasks[0].After.CallbackAfter, start.Tasks[0].After.StartTime = 30, 5
	f.apply(start)
	known := map[int]*state.Task{1: f.task(1, 1), 2: f.task(1, 2)}
	outdating := edit(known[2], func(t *state.Task) { t.Input = payload(`{"item":"pen"}`) })
	outdating.Work = new(Ready("q"))
	f.apply(f.step(1, outdating))

	large := Schedule(start.After, 4, Ready("q"))
	large.After.Input.Blob = 1
	change := f.step(1, large)
	change.Blobs = []state.Blob{{ID: 1, Data: large.After.Input.Data}}
	outcome := f.commit(store.Batch{
		Changes: []*state.Change{change}, Claims: []store.Claim{{Queue: "q", WorkerID: "worker", Count: 9}},
		Known: func(address state.TaskAddress) *state.Task { return known[address.N] },
	})
	same(f, "the claimed records", outcome.Claims[0].Tasks, f.tasks(1, state.Select{Numbers: []int{1, 2, 3, 4}}))
	same(f, "the caller's record", known[1], start.Tasks[0].After)
}

func (contract) Pause(f *fixture) {
	paused := state.EntryWrite{Entry: state.Entry{EntryRef: state.PauseOf("ship"), Body: []byte("ship")}, Labels: state.Labels{Status: state.Paused}}
	resumed := state.EntryWrite{Entry: state.Entry{EntryRef: paused.EntryRef, Version: 1}}
	limited := state.Work{Queue: "ship", Ready: true, Limit: state.Limit{Name: "ship", Concurrent: 9}}
	claims := []store.Claim{{Queue: "ship", TaskType: "ship", Count: 9}, {Queue: "eu:ship", TaskType: "ship", Count: 9}, {Queue: "pack", TaskType: "pack", Count: 1}}
	claimAfter := func(changes ...*state.Change) [][]any {
		return mapped(f.commit(store.Batch{Changes: changes, Claims: claims}).Claims, func(c store.Claimed) []any { return []any{len(c.Tasks), c.Limited} })
	}
	f.apply(Start(2, Ready("ship"), limited, Ready("eu:ship"), Ready("pack"), Ready("pack")))
	same(f, "claims while paused", claimAfter(entries(paused)), [][]any{{0, true}, {0, true}, {1, false}})
	same(f, "claims once resumed", claimAfter(entries(resumed)), [][]any{{2, false}, {1, false}, {1, false}})
}

func (contract) ClaimEffects(f *fixture) {
	start := Start(1, Ready("q"))
	start.Tasks[0].After.CallbackAfter = 30
	f.apply(start)
	want := *start.Tasks[0].After
	want.Status, want.WorkerID, want.PollCount, want.Version = model.TaskInProgress, "worker", 1, 2
	want.CallbackAfter, want.StartTime, want.UpdateTime = 0, 1000, 1000
	same(f, "the claimed record", f.claim("q", 5).Tasks, []*state.Task{&want})
	same(f, "the stored record", f.task(1, 1), &want)
	same(f, "the run", f.run(1), start.After)
	same(f, "a second claim", f.claim("q", 5).Tasks, nil)

	again := edit(&want, func(t *state.Task) { t.Status = model.TaskScheduled })
	again.Work = new(Ready("q"))
	f.apply(f.step(1, again))
	f.now = 2000
	want.PollCount, want.Version, want.UpdateTime = 2, 4, 2000
	same(f, "the record claimed again", f.claim("q", 5).Tasks, []*state.Task{&want})
	f.apply(f.step(1, End(&want, model.TaskCompleted)))
	same(f, "queues", len(f.sizes()), 0)
}

func limited(queue string, count int, limit state.Limit) []state.Work {
	return slices.Repeat([]state.Work{{Queue: queue, Ready: true, Limit: limit}}, count)
}

func (f *fixture) expectClaim(queue string, count int, want []int, limited bool, retryAt int64) {
	f.Helper()
	claimed := f.claim(queue, count)
	same(f, "claimed, limited, retry at", []any{numbers(claimed.Tasks), claimed.Limited, claimed.RetryAt}, []any{want, limited, retryAt})
}

func (contract) ConcurrentLimit(f *fixture) {
	two, three := state.Limit{Name: "n", Concurrent: 2}, state.Limit{Name: "n", Concurrent: 3}
	f.apply(Start(1, slices.Concat(limited("a", 3, two), limited("b", 2, two), limited("c", 2, three), limited("a", 1, state.Limit{}))...))
	outcome := f.commit(store.Batch{Claims: []store.Claim{{Queue: "a", Count: 1}, {Queue: "b", Count: 5}}})
	same(f, "claims", mapped(outcome.Claims, func(c store.Claimed) []int { return numbers(c.Tasks) }), [][]int{{1}, {4}})
	same(f, "held back", outcome.Claims[1].Limited, true)
	f.expectClaim("a", 5, []int{8}, true, 0)
	f.expectClaim("c", 5, []int{6}, true, 0)

	outcome = f.commit(store.Batch{
		Changes: []*state.Change{f.step(1, End(f.task(1, 1), model.TaskCompleted), End(f.task(1, 6), model.TaskCanceled))},
		Claims:  []store.Claim{{Queue: "b", Count: 5}},
	})
	same(f, "claimed once places were freed", numbers(outcome.Claims[0].Tasks), []int{5})
	same(f, "held back", outcome.Claims[0].Limited, false)
	f.apply(with(f.step(1), func(c *state.Change) { c.DropWork = true }), Start(2, limited("a", 2, two)...))
	f.expectClaim("a", 5, []int{1, 2}, false, 0)
}

func (contract) RateLimit(f *fixture) {
	f.apply(Start(1, limited("q", 7, state.Limit{Name: "n", PerWindow: 3, WindowMillis: 100})...))
	f.expectClaim("q", 1, []int{1}, false, 0)
	f.expectClaim("q", 1, []int{2}, false, 0)
	f.apply(f.step(1, End(f.task(1, 1), model.TaskCompleted)))
	f.now = 1050
	f.expectClaim("q", 9, []int{3}, true, 1100)
	for now, want := range map[int64]store.LimitUse{1099: {Claimed: 2, HandedOut: 3, OldestHandout: 1000}, 1150: {Claimed: 2}} {
		same(f, "the limit's use", must(f.s.LimitUse(f.Context(), state.Limit{Name: "n", Concurrent: 9, PerWindow: 3, WindowMillis: 100}, now))(f), want)
	}
	f.now = 1099
	f.expectClaim("q", 9, nil, true, 1100)
	f.now = 1100
	f.expectClaim("q", 9, []int{4, 5}, true, 1150)
	f.now = 5000
	f.expectClaim("q", 9, []int{6, 7}, false, 0)
}

func (contract) Deadlines(f *fixture) {
	rearm := func(due int64) func(*state.Change) { return func(c *state.Change) { c.Rearm, c.After.Due = true, due } }
	hold := func(due int64) state.Work { return state.Work{Queue: "q", Ready: true, Due: due, ClaimMillis: 500} }
	f.apply(with(Start(1, hold(0), hold(1200), hold(9000), state.Work{Due: 1300}, Ready("q")), rearm(1400)))
	f.claim("q", 9)
	at := func(time int64, ns ...int) []store.Deadline {
		return mapped(ns, func(n int) store.Deadline {
			return store.Deadline{TaskAddress: state.TaskAddress{Run: 1, N: n}, Time: time, Key: 1}
		})
	}
	same(f, "too early", *f.takeDue(1199, 9), store.Due{Next: 1200})
	same(f, "a page", *f.takeDue(1500, 2), store.Due{Deadlines: append(at(1200, 2), at(1300, 4)...), Next: 1400})
	same(f, "the rest", *f.takeDue(1500, 9), store.Due{Deadlines: append(at(1400, 0), at(1500, 1, 3)...), Next: 1500 + store.Backoff(1)})

	f.apply(with(f.step(1, End(f.task(1, 1), model.TaskTimedOut)), rearm(0)))
	same(f, "after the lease", f.takeDue(1500+store.Backoff(1), 9).Deadlines, at(1500+store.Backoff(1), 2, 3, 4))
	f.apply(with(f.step(1, Schedule(f.run(1), 6, state.Work{Due: 60})), func(c *state.Change) { c.DropWork = true; rearm(70)(c) }))
	same(f, "after withdrawing", f.takeDue(1<<40, 9).Deadlines, append(at(60, 6), at(70, 0)...))
}

func (contract) DeadlinesInAnyOrder(f *fixture) {
	f.apply(Start(1, state.Work{Due: 1200, Fair: 7}, state.Work{Due: 1100, Fair: 7}, state.Work{Due: 1200}, state.Work{Due: 1600}))
	at := func(n int, time int64, key state.FairKey) store.Deadline {
		return store.Deadline{TaskAddress: state.TaskAddress{Run: 1, N: n}, Time: time, Key: key}
	}
	peek := func(after store.Deadline) []store.Deadline {
		return must(f.s.PeekDeadlines(f.Context(), 1500, after, 2))(f)
	}
	same(f, "the first page", peek(store.Deadline{}), []store.Deadline{at(2, 1100, 7), at(1, 1200, 7)})
	same(f, "the next", peek(at(1, 1200, 7)), []store.Deadline{at(3, 1200, 1)})

	wanted := []state.TaskAddress{{Run: 1, N: 3}, {Run: 1, N: 4}, {Run: 1, N: 9}}
	same(f, "what is due of some", must(f.s.TakeDeadlines(f.Context(), 1500, wanted))(f), []store.Deadline{at(3, 1200, 1)})
	same(f, "while it is leased", must(f.s.TakeDeadlines(f.Context(), 1500, wanted))(f), nil)
	same(f, "the others", f.takeDue(1500, 9).Deadlines, []store.Deadline{at(2, 1100, 7), at(1, 1200, 7)})
}

func (contract) DrainsAndHoldings(f *fixture) {
	f.apply(Start(1, Ready("q"), Ready("q"), Ready("q"), Ready(kind.OwnQueue+"HTTP")))
	drain := state.EntryWrite{Entry: state.Entry{EntryRef: state.DrainOf("old"), Time: 1, Body: []byte("old")}, Labels: state.Labels{Status: state.Paused}}
	f.apply(&state.Change{Key: 2, Entries: []state.EntryWrite{drain}})
	outcome := must(f.s.Commit(f.Context(), &store.Batch{Now: f.now, Node: 1, Claims: []store.Claim{
		{Queue: "q", WorkerID: "old", Count: 9, Drainable: true},
		{Queue: "q", WorkerID: "new", Count: 2, Drainable: true},
		{Queue: kind.OwnQueue + "HTTP", WorkerID: "old", Count: 1},
	}}))(f)
	got := mapped(outcome.Claims, func(c store.Claimed) [2]any { return [2]any{len(c.Tasks), c.Drained} })
	same(f, "tasks and drains", got, [][2]any{{0, true}, {2, false}, {1, false}})
	held := mapped(outcome.Claims[1].Tasks, func(t *state.Task) store.Holding {
		return store.Holding{TaskAddress: t.Address(), WorkerID: "new", TaskType: t.Type, UpdateTime: f.now}
	})
	same(f, "what workers hold", must(f.s.Holdings(f.Context()))(f), held)
}

func (contract) Parking(f *fixture) {
	parked := func(limit int) []store.Parked { return must(f.s.Parked(f.Context(), limit))(f) }
	now := f.now + store.LeaseMillis
	f.apply(with(Start(1, state.Work{Due: now}), func(c *state.Change) { c.Sent = []state.Envelope{message(1, 1)} }))
	for attempt := 1; attempt <= store.ParkedAfter; attempt++ {
		same(f, "parked early", parked(9), nil)
		due := f.takeDue(now, 9)
		now += store.Backoff(attempt)
		same(f, "taken and next", []any{len(due.Deadlines), len(due.Messages), due.Next}, []any{1, 1, now})
	}
	both := []store.Parked{
		{Deadline: &state.TaskAddress{Run: 1, N: 1}, Attempts: store.ParkedAfter, Due: now},
		{Message: &state.MessageID{From: 1, Seq: 1}, Attempts: store.ParkedAfter, Due: now},
	}
	same(f, "parked", parked(9), both)
	same(f, "a page", parked(1), both[:1])
	replaced := edit(f.task(1, 1), func(*state.Task) {})
	replaced.Work = &state.Work{Due: now}
	f.apply(f.step(1, replaced))
	same(f, "parked once the work is replaced", parked(9), both[1:])
}

func (f *fixture) polls(taskType string) []store.Poll {
	f.Helper()
	return must(f.s.Polls(f.Context(), taskType))(f)
}

func (contract) Polls(f *fixture) {
	poll := func(taskType, domain string, time int64) store.Poll {
		return store.Poll{TaskType: taskType, Domain: domain, WorkerID: string(rune('a' + time)), Time: time}
	}
	f.commit(store.Batch{Polls: []store.Poll{poll("a", "x", 1), poll("a", "", 2), poll("a", "", 5), poll("Z", "", 1)}})
	f.commit(store.Batch{Polls: []store.Poll{poll("a", "x", 3), poll("a", "", 4)}})
	want := []store.Poll{poll("Z", "", 1), poll("a", "", 5), poll("a", "x", 3)}
	same(f, "all polls", f.polls(""), want)
	same(f, "one type's polls", f.polls("a"), want[1:])
}
