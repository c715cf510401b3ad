package storetest

import (
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/internal/store"
)

func item(id, line string, order, seq int64) state.RunItemWrite {
	return state.RunItemWrite{RunItem: state.RunItem{Kind: "test", ID: id, List: line, Order: order, Seq: seq, Body: []byte(id + "\x00")}}
}

func tag(name, text string, number int64) state.TagWrite {
	return state.TagWrite{Tag: state.Tag{Name: name, Text: text, Number: number}}
}

func (f *fixture) items(key state.Key, selection state.RunItemSelect) string {
	f.Helper()
	selection.Kind = "test"
	items := must(f.s.Items(f.Context(), key, selection))(f)
	return strings.Join(mapped(items, func(item state.RunItem) string { return item.ID }), "")
}

func (f *fixture) tagged(text string) []state.Key {
	f.Helper()
	where := must(query.Parse(query.Workflows, text))(f)
	page := must(f.s.SearchRuns(f.Context(), store.Search[state.Run]{Where: where, Order: []query.Order{{Field: query.StartTime}}, Size: 9}))(f)
	return mapped(page.Hits, func(run *state.Run) state.Key { return run.Key })
}

func (contract) ItemsAreReadByIDByLineAndByKind(f *fixture) {
	items := func(writes ...state.RunItemWrite) func(*state.Change) {
		return func(c *state.Change) { c.Items = writes }
	}
	f.apply(with(Start(1), items(item("a", "x", 1, 1), item("b", "x", -1, 3), item("c", "x", -1, 2), item("d", "", 0, 0))),
		with(Start(2), items(item("e", "x", 0, 0))))
	for want, selection := range map[string]state.RunItemSelect{
		"abcd": {}, "bc": {AfterID: "a", Limit: 2}, "ba": {List: "x", AfterOrder: -1, AfterSeq: 2},
		"cba": {List: "x"}, "c": {List: "x", Limit: 1}, "ad": {IDs: []string{"d", "e", "a", "\x00"}}, "": {List: "\x00"},
	} {
		same(f, "the items", f.items(1, selection), want)
	}
	gone := item("c", "", 0, 0)
	gone.Delete = true
	f.apply(with(f.step(1), items(gone, item("d", "x", -2, 0))))
	got := must(f.s.Items(f.Context(), 1, state.RunItemSelect{Kind: "test", List: "x", Limit: 2}))(f)
	same(f, "the changed line", got, []state.RunItem{item("d", "x", -2, 0).RunItem, item("b", "x", -1, 3).RunItem})
	_, err := f.s.Commit(f.Context(), &store.Batch{Changes: []*state.Change{with(f.step(1), items(item("\x00", "", 0, 0)))}})
	f.fails(err, fault.ErrInvalid)
	f.apply(f.erasure(1))
	same(f, "the items after an erasure", []string{f.items(1, state.RunItemSelect{}), f.items(2, state.RunItemSelect{})}, []string{"", "e"})
}

func (contract) RunsAreFoundByTheirTags(f *fixture) {
	tags := func(writes ...state.TagWrite) func(*state.Change) { return func(c *state.Change) { c.Tags = writes } }
	f.apply(with(Start(1), tags(tag("labels.city", "北京", 0), tag("skills.risk-check", "PENDING", 2))),
		with(Start(2), tags(tag("labels.city", "Oslo", 0), tag("skills.risk-check", "FAILED", 10))), Start(3))
	for text, want := range map[string][]state.Key{
		`labels.city = "北京"`: {1}, `labels.city IN (Oslo, 北京)`: {1, 2}, `labels.city != Oslo`: {1, 3}, `labels.city IS NULL`: {3},
		`labels.city = "O*"`: {2}, `labels.city = "*"`: {1, 2, 3}, `labels.town = Oslo`: nil, `labels.city=Oslo OR skills.risk-check=PENDING`: {1, 2},
		`skills.risk-check.version > 2`: {2}, `skills.risk-check.version < 10`: {1, 3}, `skills.risk-check.version = 2 AND status = RUNNING`: {1},
	} {
		same(f, text, f.tagged(text), want)
	}
	gone := tag("labels.city", "", 0)
	gone.Delete = true
	f.apply(with(f.step(1), tags(gone, tag("skills.risk-check", "FAILED", 3))), f.erasure(2))
	f.apply(Start(2))
	same(f, "changed tags", f.tagged("labels.city IS NULL AND skills.risk-check = FAILED"), []state.Key{1})
	same(f, "erased tags", f.tagged("labels.city IS NOT NULL"), nil)
}
