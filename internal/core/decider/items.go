package decider

import "github.com/attacca-engine/attacca/internal/core/state"

type itemKey struct {
	kind state.RunItemKind
	id   string
}

// written says where in the Change a decision's items and tags are, so that each is written once.
type written struct {
	itemAt map[itemKey]int
	tagAt  map[string]int
	// itemsAhead has been read from the store, and is filtered by itemAt.
	itemsAhead map[itemRange]itemsAhead
}

// Items reads the run's items as the decision has left them.
func (d *Decision) Items(s state.RunItemSelect) []state.RunItem {
	var found []state.RunItem
	stored := s
	if s.IDs != nil {
		stored.IDs, stored.Limit = nil, 0
		seen := map[string]bool{}
		for _, id := range s.IDs {
			at, own := d.itemAt[itemKey{s.Kind, id}]
			switch {
			case seen[id]:
			case !own:
				stored.IDs = append(stored.IDs, id)
			case !d.change.Items[at].Delete:
				found = append(found, d.change.Items[at].RunItem)
			}
			seen[id] = true
		}
		if stored.IDs == nil {
			return s.Arrange(found)
		}
	} else {
		for i := range d.change.Items {
			if write := &d.change.Items[i]; !write.Delete && s.Matches(&write.RunItem) {
				found = append(found, write.RunItem)
			}
		}
	}
	switch {
	case d.before == nil:
	case stored.Limit > 0:
		found = append(found, d.firstUnwritten(stored)...)
	default:
		found = append(found, d.unwritten(must(d.world.Items(stored)))...)
	}
	return s.Arrange(found)
}

// unwritten leaves out the stored items that this decision has replaced or dropped.
func (d *Decision) unwritten(stored []state.RunItem) (rest []state.RunItem) {
	for _, item := range stored {
		if _, own := d.itemAt[itemKey{item.Kind, item.ID}]; !own {
			rest = append(rest, item)
		}
	}
	return rest
}

// itemRange is a selection without its limit.
type itemRange struct {
	kind                 state.RunItemKind
	line, afterID        string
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
// has read and at least doubles each further read, so that working through a line costs in proportion to its length.
func (d *Decision) firstUnwritten(s state.RunItemSelect) []state.RunItem {
	const spare = 8 // saves a second read after a few writes
	key, want := itemRange{s.Kind, s.List, s.AfterID, s.AfterOrder, s.AfterSeq}, s.Limit
	ahead := d.itemsAhead[key]
	for ahead.items = d.unwritten(ahead.items); len(ahead.items) < want && !ahead.whole; {
		s.Limit = max(2*ahead.asked, want+min(len(d.change.Items), spare))
		stored := must(d.world.Items(s))
		ahead = itemsAhead{d.unwritten(stored), s.Limit, len(stored) < s.Limit}
	}
	if d.itemsAhead == nil {
		d.itemsAhead = map[itemRange]itemsAhead{}
	}
	d.itemsAhead[key] = ahead
	return ahead.items[:min(want, len(ahead.items))]
}

// putItem and the three after it take effect at once: a step that aborts later does not undo them.
func (d *Decision) putItem(item state.RunItem) {
	d.bytes += len(item.Body)
	replace(&d.change.Items, &d.itemAt, itemKey{item.Kind, item.ID}, state.RunItemWrite{RunItem: item})
}

func (d *Decision) dropItem(kind state.RunItemKind, id string) {
	replace(&d.change.Items, &d.itemAt, itemKey{kind, id}, state.RunItemWrite{RunItem: state.RunItem{Kind: kind, ID: id}, Delete: true})
}

func (d *Decision) putTag(tag state.Tag) {
	replace(&d.change.Tags, &d.tagAt, tag.Name, state.TagWrite{Tag: tag})
}

func (d *Decision) dropTag(name string) {
	replace(&d.change.Tags, &d.tagAt, name, state.TagWrite{Tag: state.Tag{Name: name}, Delete: true})
}

// replace adds a write to a list, in place of an earlier one with the same key.
func replace[K comparable, W any](list *[]W, index *map[K]int, key K, write W) {
	if at, found := (*index)[key]; found {
		(*list)[at] = write
		return
	}
	if *index == nil {
		*index = map[K]int{}
	}
	(*index)[key], *list = len(*list), append(*list, write)
}
