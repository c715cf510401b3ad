package decider

import (
	"maps"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
)

type itemKey struct {
	kind state.RunItemKind
	id   string
}

// runItems lays a decision's writes over the run's stored items.
type runItems struct {
	d *Decision
	writeSet[itemKey, state.RunItemWrite]
	// ahead has been read from the store, less what the decision has written.
	ahead map[itemRange]itemsAhead
}

// find reads the run's items as the decision has left them.
func (r *runItems) find(s state.RunItemSelect) []state.RunItem {
	var found []state.RunItem
	stored := s
	if s.IDs != nil {
		stored.IDs, stored.Limit = nil, 0
		seen := map[string]bool{}
		for _, id := range s.IDs {
			at, own := r.at[itemKey{s.Kind, id}]
			switch {
			case seen[id]:
			case !own:
				stored.IDs = append(stored.IDs, id)
			case !r.list[at].Delete:
				found = append(found, r.list[at].RunItem)
			}
			seen[id] = true
		}
		if stored.IDs == nil {
			return s.Arrange(found)
		}
	} else {
		for i := range r.list {
			if write := &r.list[i]; !write.Delete && s.Matches(&write.RunItem) {
				found = append(found, write.RunItem)
			}
		}
	}
	switch {
	case r.d.before == nil:
	case stored.Limit > 0:
		found = append(found, r.firstUnwritten(stored)...)
	default:
		found = append(found, r.unwritten(must(r.d.world.Items(stored)))...)
	}
	return s.Arrange(found)
}

// unwritten leaves out the stored items that this decision has replaced or dropped.
func (r *runItems) unwritten(stored []state.RunItem) (rest []state.RunItem) {
	for _, item := range stored {
		if _, own := r.at[itemKey{item.Kind, item.ID}]; !own {
			rest = append(rest, item)
		}
	}
	return rest
}

// itemRange is a selection without its limit.
type itemRange struct {
	kind                 state.RunItemKind
	list, afterID        string
	afterOrder, afterSeq int64
}

// itemsAhead is the start of a range as stored, less items that the decision has written.
type itemsAhead struct {
	items []state.RunItem
	// asked is the limit of the last read, and whole is true if that read reached the range's end.
	asked int
	whole bool
}

// firstUnwritten returns the first stored items of a range that this decision has not written. It keeps what it
// has read and at least doubles each further read, so that working through a list costs in proportion to its length.
func (r *runItems) firstUnwritten(s state.RunItemSelect) []state.RunItem {
	const spare = 8 // saves a second read after a few writes
	key, want := itemRange{s.Kind, s.List, s.AfterID, s.AfterOrder, s.AfterSeq}, s.Limit
	ahead := r.ahead[key]
	for ahead.items = r.unwritten(ahead.items); len(ahead.items) < want && !ahead.whole; {
		s.Limit = max(2*ahead.asked, want+min(len(r.list), spare))
		stored := must(r.d.world.Items(s))
		ahead = itemsAhead{r.unwritten(stored), s.Limit, len(stored) < s.Limit}
	}
	if r.ahead == nil {
		r.ahead = map[itemRange]itemsAhead{}
	}
	r.ahead[key] = ahead
	return ahead.items[:min(want, len(ahead.items))]
}

func (r *runItems) put(item state.RunItem) {
	r.d.budget.bytes += len(item.Body)
	r.set(itemKey{item.Kind, item.ID}, state.RunItemWrite{RunItem: item})
}

func (r *runItems) drop(kind state.RunItemKind, id string) {
	r.set(itemKey{kind, id}, state.RunItemWrite{RunItem: state.RunItem{Kind: kind, ID: id}, Delete: true})
}

// tags are a decision's writes to the rows that its run is searched by.
type tags struct {
	writeSet[string, state.TagWrite]
}

func (t *tags) put(tag state.Tag) { t.set(tag.Name, state.TagWrite{Tag: tag}) }

func (t *tags) drop(name string) {
	t.set(name, state.TagWrite{Tag: state.Tag{Name: name}, Delete: true})
}

// writeSet keeps the last write for each key, in the order that the keys first came.
type writeSet[K comparable, W any] struct {
	list []W
	at   map[K]int
	// saved is the length of list at the last savepoint, and undo holds what has been overwritten below that.
	saved int
	undo  []overwritten[W]
}

type overwritten[W any] struct {
	at    int
	write W
}

func (s *writeSet[K, W]) set(key K, write W) {
	if s.at == nil {
		s.at = map[K]int{}
	}
	at, found := s.at[key]
	if !found {
		s.at[key], s.list = len(s.list), append(s.list, write)
		return
	}
	if at < s.saved {
		s.undo = append(s.undo, overwritten[W]{at, s.list[at]})
	}
	s.list[at] = write
}

func (s *writeSet[K, W]) save() { s.saved, s.undo = len(s.list), s.undo[:0] }

func (s *writeSet[K, W]) rollBack() {
	for _, old := range slices.Backward(s.undo) {
		s.list[old.at] = old.write
	}
	s.list = s.list[:s.saved]
	maps.DeleteFunc(s.at, func(_ K, at int) bool { return at >= s.saved })
}
