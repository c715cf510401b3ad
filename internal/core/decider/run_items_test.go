package decider

import (
	"reflect"
	"strconv"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
)

func TestADecisionSeesItsOwnItemsOverTheStoredOnes(t *testing.T) {
	item := func(id, list string, order int64) state.RunItem {
		return state.RunItem{Kind: "k", ID: id, List: list, Order: order}
	}
	m := newMemory(t)
	for _, stored := range []state.RunItem{item("a", "x", 1), item("b", "x", 2), item("c", "x", 3), item("d", "y", 0)} {
		m.items[itemKey{stored.Kind, stored.ID}] = stored
	}
	d := New(&state.Run{}, m, Conditions{})
	d.items.drop("k", "a")
	d.items.put(item("b", "y", -1))
	d.items.put(item("e", "x", 0))
	d.items.put(item("e", "x", 9))
	for want, selection := range map[string]state.RunItemSelect{
		"c": {List: "x", Limit: 1}, "ce": {List: "x"}, "bd": {List: "y"}, "bcde": {}, "de": {AfterID: "c"}, "bc": {IDs: []string{"c", "a", "b", "b"}},
	} {
		got := ""
		selection.Kind = "k"
		for _, found := range d.items.find(selection) {
			got += found.ID
		}
		if got != want {
			t.Errorf("%+v gave %q, want %q", selection, got, want)
		}
	}
	d.tags.put(state.Tag{Name: "t", Text: "first"})
	d.tags.drop("t")
	if want := []state.TagWrite{{Tag: state.Tag{Name: "t"}, Delete: true}}; len(d.items.list) != 3 || !reflect.DeepEqual(d.tags.list, want) {
		t.Errorf("each item and tag should be written once: %+v %+v", d.items.list, d.tags.list)
	}
}

func TestWorkingThroughAListReadsEachItemOnlyAFewTimes(t *testing.T) {
	const length = 300
	m := newMemory(t)
	for i := range length {
		item := state.RunItem{Kind: "k", ID: strconv.Itoa(i), List: "x", Seq: int64(i + 1)}
		m.items[itemKey{item.Kind, item.ID}] = item
	}
	d, first := New(&state.Run{}, m, Conditions{}), state.RunItemSelect{Kind: "k", List: "x", Limit: 2}
	for i := range length {
		got := d.items.find(first)
		if len(got) != min(2, length-i) || got[0].ID != strconv.Itoa(i) {
			t.Fatalf("after %d items the line starts with %+v", i, got)
		}
		d.items.drop("k", got[0].ID)
	}
	if rest := d.items.find(first); len(rest) > 0 || m.read > 4*length {
		t.Errorf("%+v is left, and %d items were read", rest, m.read)
	}
}
