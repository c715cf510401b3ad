package entries

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// HeadBytes is how much of each body to read with a page, since a body may hold a large payload.
const HeadBytes = 16 << 10

// Whole returns an entry that was found with a Head of HeadBytes, reading it again if it was cut.
// It returns nil if the entry has been deleted meanwhile.
func Whole(ctx context.Context, from store.Entries, found *state.Entry) (*state.Entry, error) {
	if len(found.Body) < HeadBytes {
		return found, nil
	}
	entry, err := from.Entry(store.LowPriority(ctx), found.EntryRef)
	if err != nil || entry.Version == 0 {
		return nil, err
	}
	return entry, nil
}

const scanPage = 100

// Scan shows visit the sound rows that match, in the filter's order, until it returns false.
func (t Table[T]) Scan(ctx context.Context, filter store.EntryFilter, visit func(*T) (more bool)) error {
	// Each page begins at the last one's final Time, so that no page costs more than the first.
	edge := &filter.From
	if filter.NewestFirst {
		edge = &filter.To
	}
	for filter.Kind, filter.Size, filter.Head = t.Kind, scanPage, HeadBytes; ; {
		page, err := t.Store.FindEntries(ctx, filter)
		if err != nil {
			return err
		}
		for _, entry := range page.Hits {
			whole, err := Whole(ctx, t.Store, entry)
			if err != nil {
				return err
			}
			if whole == nil {
				continue
			}
			if row := t.sound(whole); row != nil && !visit(row) {
				return nil
			}
			if entry.Time != *edge {
				*edge, filter.Start = entry.Time, 0
			}
			filter.Start++
		}
		if len(page.Hits) < scanPage {
			return nil
		}
	}
}
