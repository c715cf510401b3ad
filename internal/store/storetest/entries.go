package storetest

import (
	"strings"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

func entry(id string, version, time int64, labels state.Labels) state.EntryWrite {
	return state.EntryWrite{Labels: labels, Entry: state.Entry{
		EntryRef: state.EntryRef{Kind: "test", ID: id}, Version: version, Time: time, Body: []byte(id + "\x00"),
	}}
}

func entries(writes ...state.EntryWrite) *state.Change {
	return &state.Change{Key: 1, Entries: writes}
}

func (f *fixture) entry(id string) *state.Entry {
	f.Helper()
	return must(f.s.Entry(f.Context(), state.EntryRef{Kind: "test", ID: id}))(f)
}

func (f *fixture) findEntries(filter store.EntryFilter) (ids string, total int) {
	f.Helper()
	filter.Kind, filter.Count = "test", true
	page := must(f.s.FindEntries(f.Context(), filter))(f)
	return strings.Join(mapped(page.Hits, func(e *state.Entry) string { return e.ID }), ""), page.Total
}

func (contract) AnEntryCommitsWithItsRunOrNotAtAll(f *fixture) {
	marked := func(key state.Key) *state.Change {
		return with(Start(key), func(c *state.Change) { c.Entries = []state.EntryWrite{entry("a", 0, 1, state.Labels{})} })
	}
	f.judge([]*state.Change{marked(1), marked(2)}, nil, store.ErrEntry)
	f.refuse(marked(2), store.ErrEntry)
	f.apply(Start(2))
	same(f, "the entry", *f.entry("a"), entry("a", 1, 1, state.Labels{}).Entry)
}

func (contract) AnEntryIsGuardedByItsVersion(f *fixture) {
	f.refuse(entries(entry("a", 1, 1, state.Labels{})), store.ErrEntry)
	f.apply(entries(entry("a", 0, 1, state.Labels{})))
	f.apply(entries(entry("a", 1, 2, state.Labels{})))
	gone := entry("a", 1, 0, state.Labels{})
	gone.Delete = true
	f.refuse(entries(gone), store.ErrEntry)
	gone.Version = 2
	f.apply(entries(gone))
	same(f, "the version of a deleted entry", f.entry("a").Version, 0)
}

func (contract) AGuardWritesNothingAndSeesAnEarlierWrite(f *fixture) {
	f.apply(entries(entry("a", 0, 5, state.Labels{})))
	guarded := func(key state.Key, version int64) *state.Change {
		guard := entry("a", version, 0, state.Labels{})
		guard.Guard = true
		return with(Start(key), func(c *state.Change) { c.Entries = []state.EntryWrite{guard, guard} })
	}
	f.judge([]*state.Change{guarded(11, 1), guarded(12, 1)}, nil, nil)
	f.refuse(guarded(13, 0), store.ErrEntry)
	same(f, "the entry", *f.entry("a"), entry("a", 1, 5, state.Labels{}).Entry)
	f.judge([]*state.Change{guarded(13, 1), entries(entry("a", 1, 6, state.Labels{})), guarded(14, 1)}, nil, nil, store.ErrEntry)
}

func (contract) EntriesAreFoundByLabelAndTime(f *fixture) {
	long := strings.Repeat("\x00é", 3000)
	f.apply(entries(entry("a", 0, 10, state.Labels{Topic: long, Status: "x"}), entry("b", 0, 30, state.Labels{Topic: long, Run: 7}),
		entry("c", 0, 20, state.Labels{Subject: "s", Source: "m", Status: "x"})))
	for want, filter := range map[string]store.EntryFilter{
		"acb": {Size: 9}, "bca": {Size: 9, NewestFirst: true}, "ab": {Size: 9, Labels: state.Labels{Topic: long}},
		"ac": {Size: 9, Labels: state.Labels{Status: "x"}}, "b": {Size: 9, Labels: state.Labels{Run: 7}},
		"c": {Size: 9, Labels: state.Labels{Subject: "s", Source: "m"}}, "cb": {Size: 9, From: 20, To: 30},
	} {
		got, total := f.findEntries(filter)
		same(f, "the entries", got, want)
		same(f, "the total", total, len(want))
	}
	got, total := f.findEntries(store.EntryFilter{Start: 1, Size: 1})
	same(f, "a page", []any{got, total}, []any{"c", 3})
}

func (contract) ADueEntryIsLeasedUntilItIsRewritten(f *fixture) {
	due := entry("a", 0, 1, state.Labels{})
	due.Due = 2000
	f.apply(entries(due))
	same(f, "the next due time", f.takeDue(1999, 9).Next, 2000)
	same(f, "due entries", f.takeDue(2000, 9).Entries, []state.EntryRef{due.EntryRef})
	same(f, "leased entries", f.takeDue(2001, 9).Entries, nil)
	same(f, "entries after the lease", f.takeDue(2000+store.LeaseMillis, 9).Entries, []state.EntryRef{due.EntryRef})
	f.apply(entries(entry("a", 1, 1, state.Labels{})))
	same(f, "entries after a rewrite", f.takeDue(1<<40, 9).Entries, nil)
}

func (contract) ABacklogOfEntriesHoldsUpNoOtherKind(f *fixture) {
	var backlog []state.EntryWrite
	for i, id := range "abcdefghijklmnopqrst" {
		backlog = append(backlog, entry(string(id), 0, 1, state.Labels{}))
		backlog[i].Due = int64(2000 + i)
	}
	backlog[17].Kind, backlog[19].Kind = "other", "other"
	f.apply(entries(backlog...))
	for _, want := range []string{"abcdefghr", "ijklmnop", "qs"} {
		var taken string
		for _, ref := range f.takeDue(2018, 8).Entries {
			taken += ref.ID
		}
		same(f, "due entries", taken, want)
	}
}

func (contract) PruningSparesNewDueAndKeptEntries(f *fixture) {
	due := entry("d", 0, 1, state.Labels{})
	due.Due = 5
	f.apply(entries(due, entry("a", 0, 2, state.Labels{}), entry("k", 0, 3, state.Labels{Status: "held"}), entry("n", 0, 10, state.Labels{})))
	count := must(f.s.PruneEntries(f.Context(), "test", 10, "held", 9))(f)
	left, _ := f.findEntries(store.EntryFilter{Size: 9})
	same(f, "pruned and left", []any{count, left}, []any{1, "dkn"})
}

func (contract) ARunsEarlierMessagesAreListed(f *fixture) {
	f.apply(&state.Change{Key: 1, Sent: []state.Envelope{message(1, 3), message(1, 1), message(1, 2), message(2, 1)}})
	same(f, "messages", must(f.s.Messages(f.Context(), 1, 3))(f), []state.Envelope{message(1, 1), message(1, 2)})
}
