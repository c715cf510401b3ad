package entries

import (
	"fmt"
	"slices"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
)

// stored returns a store with an entry for each time, whose id is its place in the list.
func stored(t *testing.T, times []int64) store.Store {
	memory, err := sqlite.OpenMemory(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = memory.Close() })
	writes := make([]state.EntryWrite, len(times))
	for i, at := range times {
		writes[i].Body = []byte("{}")
		writes[i].EntryRef, writes[i].Time = state.EntryRef{Kind: "test", ID: fmt.Sprintf("%04d", i)}, at
	}
	if err := store.DirectEntryStore(t.Context(), memory).CommitEntries(writes...); err != nil {
		t.Fatal(err)
	}
	return memory
}

func scanned(t *testing.T, from store.Entries, newestFirst bool) (ids []string) {
	err := Table[counter]{Kind: "test", Store: from}.Scan(t.Context(), store.EntryFilter{NewestFirst: newestFirst}, func(row *counter) bool {
		ids = append(ids, row.Entry.ID)
		return true
	})
	if err != nil {
		t.Fatal(err)
	}
	return ids
}

func TestAScanMeetsEachEntryOnceThoughPagesShareATime(t *testing.T) {
	var times []int64
	var want []string
	for i := range 5 * scanPage {
		times, want = append(times, int64(1+i/(2*scanPage+10))), append(want, fmt.Sprintf("%04d", i))
	}
	from := stored(t, times)
	for _, newestFirst := range []bool{false, true} {
		if got := scanned(t, from, newestFirst); !slices.Equal(got, want) {
			t.Errorf("newest first is %v: got %v", newestFirst, got)
		}
		slices.Reverse(want)
	}
}
