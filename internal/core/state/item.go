package state

import (
	"cmp"
	"slices"
)

// ItemKind is a family of items. Its values are stored.
type ItemKind string

// Item is a small row that belongs to a run: a waiting message, a skill, the mark of an id that was seen.
// The run's revision guards it, and it is erased with the run.
// ID and Line must be UTF-8 without a NUL, of at most 1,200 bytes; EntryID makes such a name of any text.
type Item struct {
	Kind ItemKind
	ID   string
	// Line, unless empty, is a queue in which the item stands by Order, then Seq.
	Line       string
	Order, Seq int64
	Body       []byte
}

// ItemWrite stores or deletes an item.
type ItemWrite struct {
	Item
	Delete bool
}

// ItemSelect picks items of one run and kind: by IDs, or else one Line in its order, or else all.
// Without a Line they come by ID.
type ItemSelect struct {
	Kind ItemKind
	IDs  []string
	Line string
	// AfterID pages through a whole kind.
	AfterID string
	// AfterOrder and AfterSeq page through a Line, unless AfterSeq is 0.
	AfterOrder, AfterSeq int64
	// Limit is 0 for all.
	Limit int
}

// Matches reports whether item is one of those selected, whatever the Limit.
func (s *ItemSelect) Matches(item *Item) bool {
	switch {
	case item.Kind != s.Kind:
		return false
	case s.IDs != nil:
		return slices.Contains(s.IDs, item.ID)
	case s.Line != "":
		return item.Line == s.Line && (s.AfterSeq == 0 || cmp.Or(cmp.Compare(item.Order, s.AfterOrder), cmp.Compare(item.Seq, s.AfterSeq)) > 0)
	}
	return item.ID > s.AfterID
}

// Arrange sorts matching items in place and cuts them to the Limit.
func (s *ItemSelect) Arrange(items []Item) []Item {
	slices.SortFunc(items, func(a, b Item) int {
		if s.IDs != nil || s.Line == "" {
			return cmp.Compare(a.ID, b.ID)
		}
		return cmp.Or(cmp.Compare(a.Order, b.Order), cmp.Compare(a.Seq, b.Seq), cmp.Compare(a.ID, b.ID))
	})
	if s.Limit > 0 && len(items) > s.Limit {
		return items[:s.Limit]
	}
	return items
}
