package decider

import "github.com/attacca-engine/attacca/internal/state"

type itemKey struct {
	kind state.ItemKind
	id   string
}

// written says where in the Change a decision's items and tags are, so that each is written once.
type written struct {
	itemAt map[itemKey]int
	tagAt  map[string]int
}

// Items reads the run's items as the decision has left them.
func (d *Decision) Items(s state.ItemSelect) []state.Item {
	var found []state.Item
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
				found = append(found, d.change.Items[at].Item)
			}
			seen[id] = true
		}
		if stored.IDs == nil {
			return s.Arrange(found)
		}
	} else {
		for i := range d.change.Items {
			write := &d.change.Items[i]
			if !write.Delete && s.Matches(&write.Item) {
				found = append(found, write.Item)
			}
			// Any write may hide one of the stored items.
			if s.Limit > 0 && write.Kind == s.Kind {
				stored.Limit++
			}
		}
	}
	if d.before != nil {
		for _, item := range must(d.world.Items(stored)) {
			if _, own := d.itemAt[itemKey{item.Kind, item.ID}]; !own {
				found = append(found, item)
			}
		}
	}
	return s.Arrange(found)
}

// putItem and the three after it take effect at once: a step that aborts later does not undo them.
func (d *Decision) putItem(item state.Item) {
	d.bytes += len(item.Body)
	replace(&d.change.Items, &d.itemAt, itemKey{item.Kind, item.ID}, state.ItemWrite{Item: item})
}

func (d *Decision) dropItem(kind state.ItemKind, id string) {
	replace(&d.change.Items, &d.itemAt, itemKey{kind, id}, state.ItemWrite{Item: state.Item{Kind: kind, ID: id}, Delete: true})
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
