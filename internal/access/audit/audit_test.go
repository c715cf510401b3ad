package audit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/model"
)

func newLog(t *testing.T) Log {
	db, err := sqlite.OpenMemory(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return Log{Store: store.DirectEntryStore(t.Context(), db)}
}

func write(t *testing.T, log Log, lines ...*Line) {
	t.Helper()
	for _, line := range lines {
		if err := log.Write(line); err != nil {
			t.Fatal(err)
		}
	}
}

func find(t *testing.T, log Log, filter Filter) (total int64, found []model.AuditEntry) {
	t.Helper()
	filter.Size = cmp.Or(filter.Size, 10)
	page, err := log.Find(t.Context(), filter)
	if err != nil {
		t.Fatal(err)
	}
	found = make([]model.AuditEntry, len(page.Results))
	for i, raw := range page.Results {
		if err := wire.Decode(raw, &found[i]); err != nil {
			t.Fatal(err)
		}
	}
	return page.TotalHits, found
}

func TestTheOutcomeReplacesTheLineAndKeepsItsTime(t *testing.T) {
	log, line := newLog(t), &Line{AuditEntry: model.AuditEntry{Method: "PUT", Path: "/a"}}
	write(t, log, line)
	_, before := find(t, log, Filter{})
	line.Status = 200
	write(t, log, line)
	total, after := find(t, log, Filter{})
	if total != 1 || before[0].Status != 0 || after[0].Status != 200 || after[0].Time == 0 || after[0].Time != before[0].Time {
		t.Errorf("%+v became %+v", before, after)
	}
}

func TestFindSelectsAndPagesNewestFirst(t *testing.T) {
	log := newLog(t)
	lines := []*Line{
		{AuditEntry: model.AuditEntry{Path: "a", Key: "ann"}, WorkflowID: "w"},
		{AuditEntry: model.AuditEntry{Path: "b", Key: "bob"}, WorkflowID: "w"},
		{AuditEntry: model.AuditEntry{Path: "c", Key: "ann"}},
	}
	write(t, log, lines...)
	first, last := lines[0].Time, lines[2].Time
	for filter, want := range map[Filter]string{
		{}:                            "3 cba",
		{Key: "ann"}:                  "2 ca",
		{WorkflowID: "w"}:             "2 ba",
		{Key: "ann", WorkflowID: "w"}: "1 a",
		{Start: 1, Size: 1}:           "3 b",
		{From: first, To: last}:       "3 cba",
		{From: last + 1}:              "0 ",
		{To: first - 1}:               "0 ",
	} {
		total, found := find(t, log, filter)
		got := fmt.Sprint(total, " ")
		for _, line := range found {
			got += line.Path
		}
		if got != want {
			t.Errorf("%+v: got %q, want %q", filter, got, want)
		}
	}
}

func TestALongLineIsCutBetweenCharacters(t *testing.T) {
	log, long := newLog(t), "x"+strings.Repeat("é", maxTextBytes)
	write(t, log, &Line{AuditEntry: model.AuditEntry{Path: long, Names: slices.Repeat([]string{long}, maxNames+1)}})
	_, found := find(t, log, Filter{})
	if got := found[0]; got.Path != long[:maxTextBytes-1] || len(got.Names) != maxNames || got.Names[0] != long[:maxNameBytes-1] {
		t.Errorf("it kept a path of %d bytes, and %d names of %d", len(got.Path), len(got.Names), len(got.Names[0]))
	}
}

func TestAFailedWriteKeepsItsKindAndCanBeRepeated(t *testing.T) {
	log, line := newLog(t), new(Line)
	away := log
	away.Store.CommitEntries = func(...state.EntryWrite) error { return fault.Unavailable("away") }
	if err := away.Write(line); !errors.Is(err, fault.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
	write(t, log, line)
	if total, _ := find(t, log, Filter{}); total != 1 {
		t.Errorf("there are %d lines", total)
	}
}

func TestLinesAreKeptFor90DaysByDefault(t *testing.T) {
	for given, want := range map[time.Duration]time.Duration{0: 90 * 24 * time.Hour, time.Hour: time.Hour} {
		if got := Expiry(given); got.Age != want || got.Kind != kind {
			t.Errorf("for %v: %+v", given, got)
		}
	}
}
