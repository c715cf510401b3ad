package decider

import (
	"reflect"
	"strconv"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
)

func TestADecisionSeesItsOwnItemsOverTheStoredOnes(t *testing.T) {
	item := func(id, line string, order int64) state.RunItem {
		return state.RunItem{Kind: "k", ID: id, List: line, Order: order}
	}
	m := newMemory(t)
	for _, stored := range []state.RunItem{item("a", "x", 1), item("b", "x", 2), item("c", "x", 3), item("d", "y", 0)} {
		m.items[itemKey{stored.Kind, stored.ID}] = stored
	}
	d := New(&state.Run{}, m, Conditions{})
	d.dropItem("k", "a")
	d.putItem(item("b", "y", -1))
	d.putItem(item("e", "x", 0))
	d.putItem(item("e", "x", 9))
	for want, selection := range map[string]state.RunItemSelect{
		"c": {List: "x", Limit: 1}, "ce": {List: "x"}, "bd": {List: "y"}, "bcde": {}, "de": {AfterID: "c"}, "bc": {IDs: []string{"c", "a", "b", "b"}},
	} {
		got := ""
		selection.Kind = "k"
		for _, found := range d.Items(selection) {
			got += found.ID
		}
		if got != want {
			t.Errorf("%+v gave %q, want %q", selection, got, want)
		}
	}
	d.putTag(state.Tag{Name: "t", Text: "first"})
	d.dropTag("t")
	if want := []state.TagWrite{{Tag: state.Tag{Name: "t"}, Delete: true}}; len(d.change.Items) != 3 || !reflect.DeepEqual(d.change.Tags, want) {
		t.Errorf("each item and tag should be written once: %+v %+v", d.change.Items, d.change.Tags)
	}
}

func TestWorkingThroughALineReadsEachItemOnlyAFewTimes(t *testing.T) {
	const length = 300
	m := newMemory(t)
	for i := range length {
		item := state.RunItem{Kind: "k", ID: strconv.Itoa(i), List: "x", Seq: int64(i + 1)}
		m.items[itemKey{item.Kind, item.ID}] = item
	}
	d, first := New(&state.Run{}, m, Conditions{}), state.RunItemSelect{Kind: "k", List: "x", Limit: 2}
	for i := range length {
		got := d.Items(first)
		if len(got) != min(2, length-i) || got[0].ID != strconv.Itoa(i) {
			t.Fatalf("after %d items the line starts with %+v", i, got)
		}
		d.dropItem("k", got[0].ID)
	}
	if rest := d.Items(first); len(rest) > 0 || m.read > 4*length {
		t.Errorf("%+v is left, and %d items were read", rest, m.read)
	}
}
