package entries

import (
	"errors"
	"log/slog"
	"slices"
	"strconv"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

type counter struct {
	Row
	Count int `json:"count"`
}

func (c *counter) write() state.EntryWrite {
	write := state.EntryWrite{Entry: c.Entry}
	write.Body = Encode(c)
	return write
}

// tableOf returns a table whose rows have the bodies, oldest first, and are named "0", "1" and so on.
func tableOf(t *testing.T, bodies ...string) Table[counter] {
	ledger := store.DirectEntryStore(t.Context(), stored(t, []int64{1}))
	table := Table[counter]{Kind: "counter", Store: ledger, Commit: ledger.CommitEntries, Logger: slog.New(slog.DiscardHandler)}
	for i, body := range bodies {
		if err := table.Commit(state.EntryWrite{Entry: state.Entry{EntryRef: table.Ref(strconv.Itoa(i)), Time: int64(i + 1), Body: []byte(body)}}); err != nil {
			t.Fatal(err)
		}
	}
	return table
}

func TestAnEditThatLosesARaceBeginsAgain(t *testing.T) {
	table := tableOf(t)
	add := func(c *counter) error {
		c.Count++
		return table.Commit(c.write())
	}
	var seen []int
	err := table.Edit(t.Context(), table.Ref("new"), func(c *counter) error {
		if seen = append(seen, c.Count); !c.Stored() {
			if err := table.Edit(t.Context(), table.Ref("new"), add); err != nil {
				t.Error(err)
			}
		}
		return add(c)
	})
	if err != nil || !slices.Equal(seen, []int{0, 1}) {
		t.Fatalf("it saw %v, and ended with %v", seen, err)
	}
	if c, err := table.Load(t.Context(), table.Ref("new")); err != nil || string(c.Entry.Body) != `{"count":2}` {
		t.Errorf("it is stored as %+v, %v", c, err)
	}
}

func TestADamagedRowHoldsUpNoOther(t *testing.T) {
	table, ctx := tableOf(t, `{"cou`, `{"count":1}`), t.Context()
	if _, err := table.Load(ctx, table.Ref("0")); !errors.Is(err, fault.ErrConflict) {
		t.Errorf("loading it gives %v", err)
	}
	if page, err := table.Find(ctx, store.EntryFilter{Size: 9}); err != nil || len(page.Hits) != 1 || page.Hits[0].Count != 1 {
		t.Errorf("Find gives %+v, %v", page, err)
	}
	var counts []int
	err := table.Scan(ctx, store.EntryFilter{}, func(c *counter) bool {
		counts = append(counts, c.Count)
		return true
	})
	if err != nil || !slices.Equal(counts, []int{1}) {
		t.Errorf("Scan gives %v, %v", counts, err)
	}
	if oldest, err := table.Oldest(ctx, state.Labels{}); err != nil || oldest.Count != 1 {
		t.Errorf("Oldest gives %+v, %v", oldest, err)
	}
	if c, err := table.Load(ctx, table.Ref("0")); err != nil || c.Stored() {
		t.Errorf("after Oldest it is %+v, %v", c, err)
	}
}
