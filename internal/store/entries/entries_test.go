package entries

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
)

// stored returns a store with an entry for each time, whose id is its place in the list.
func stored(t *testing.T, times []int64, status func(i int) string) store.Store {
	memory, err := sqlite.OpenMemory(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = memory.Close() })
	writes := make([]state.EntryWrite, len(times))
	for i, at := range times {
		writes[i].EntryRef, writes[i].Time, writes[i].Labels.Status = state.EntryRef{Kind: "test", ID: fmt.Sprintf("%04d", i)}, at, status(i)
	}
	if err := store.DirectLedger(t.Context(), memory).Record(writes...); err != nil {
		t.Fatal(err)
	}
	return memory
}

func scanned(t *testing.T, from store.Entries, newestFirst bool) (ids []string) {
	err := Scan(t.Context(), from, store.EntryFilter{Kind: "test", NewestFirst: newestFirst}, func(entry *state.Entry) (bool, error) {
		ids = append(ids, entry.ID)
		return true, nil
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
	from := stored(t, times, func(int) string { return "" })
	for _, newestFirst := range []bool{false, true} {
		if got := scanned(t, from, newestFirst); !slices.Equal(got, want) {
			t.Errorf("newest first is %v: got %v", newestFirst, got)
		}
		slices.Reverse(want)
	}
}

// hastyClock passes each wait at once, and calls stop when it has reached until.
type hastyClock struct {
	now, until int64
	stop       func()
}

func (c *hastyClock) Now() int64 { return c.now }

func (c *hastyClock) Wait(_ context.Context, _ <-chan struct{}, timeout time.Duration) bool {
	if c.now += timeout.Milliseconds(); c.now >= c.until {
		c.stop()
	}
	return false
}

func TestOneRoundPrunesAllThatIsOldAndNotSpared(t *testing.T) {
	hour := time.Hour.Milliseconds()
	from := stored(t, append([]int64{1, hour}, slices.Repeat([]int64{1}, 2*pruneChunk+1)...), func(i int) string { return "status " + strconv.Itoa(i) })
	ctx, stop := context.WithCancel(t.Context())
	clock := &hastyClock{now: hour, until: hour + 2*maxInterval.Milliseconds(), stop: stop}
	Pruner{from, clock, slog.Default()}.Run(ctx, Expiry{Kind: "test", Age: time.Hour, Spared: "status 0"})
	if got := scanned(t, from, false); !slices.Equal(got, []string{"0000", "0001"}) {
		t.Errorf("%d entries are left: %.5q", len(got), got)
	}
}
