package state

import (
	"cmp"
	"slices"
)

// RunItemKind is a family of items. Its values are stored.
type RunItemKind string

// RunItem is a small row that belongs to a run: a waiting message, a skill, the mark of an id that was seen.
// The run's revision guards it, and it is erased with the run.
// ID and List must be UTF-8 without a NUL, of at most 1,200 bytes; EntryID makes such a name of any text.
type RunItem struct {
	Kind RunItemKind
	ID   string
	// List, unless empty, names a list in which the item is sorted by Order, then Seq.
	List       string
	Order, Seq int64
	Body       []byte
}

// RunItemWrite stores or deletes an item.
type RunItemWrite struct {
	RunItem
	Delete bool
}

// RunItemSelect picks items of one run and kind: by IDs, or else one List in its order, or else all.
// Without a List they come by ID.
type RunItemSelect struct {
	Kind RunItemKind
	IDs  []string
	List string
	// AfterID pages through a whole kind.
	AfterID string
	// AfterOrder and AfterSeq page through a List, unless AfterSeq is 0.
	AfterOrder, AfterSeq int64
	// Limit is 0 for all.
	Limit int
}

// Matches reports whether item is one of those selected, whatever the Limit.
func (s *RunItemSelect) Matches(item *RunItem) bool {
	switch {
	case item.Kind != s.Kind:
		return false
	case s.IDs != nil:
		return slices.Contains(s.IDs, item.ID)
	case s.List != "":
		return item.List == s.List && (s.AfterSeq == 0 || cmp.Or(cmp.Compare(item.Order, s.AfterOrder), cmp.Compare(item.Seq, s.AfterSeq)) > 0)
	}
	return item.ID > s.AfterID
}

// Arrange sorts matching items in place and cuts them to the Limit.
func (s *RunItemSelect) Arrange(items []RunItem) []RunItem {
	slices.SortFunc(items, func(a, b RunItem) int {
		if s.IDs != nil || s.List == "" {
			return cmp.Compare(a.ID, b.ID)
		}
		return cmp.Or(cmp.Compare(a.Order, b.Order), cmp.Compare(a.Seq, b.Seq), cmp.Compare(a.ID, b.ID))
	})
	if s.Limit > 0 && len(items) > s.Limit {
		return items[:s.Limit]
	}
	return items
}

// AssignmentItems hold the values of variables that no attempt accounts for. The Body is a list of a name and a value,
// Seq numbers the assignment, and Order and List are the loop whose deleted pass made it, or 0 for one from outside.
const AssignmentItems RunItemKind = "assignment"
