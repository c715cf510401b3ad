// Package entries holds what the features that keep entries do alike: encoding, scanning and pruning them.
package entries

import (
	"context"

	"github.com/attacca-engine/attacca/internal/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/wire"
)

// Encode returns the body of an entry. Its payloads must have been decoded from JSON, so that nothing can fail.
func Encode(body any) []byte {
	data, err := wire.Encode(body)
	if err != nil {
		panic(err)
	}
	return data
}

// scanPage is small because a body may hold a large payload.
const scanPage = 100

// Scan shows visit the entries that match, in the filter's order, until it returns false or fails.
func Scan(ctx context.Context, from store.Entries, filter store.EntryFilter, visit func(*state.Entry) (more bool, err error)) error {
	// Each page begins at the last one's final Time, so that no page costs more than the first.
	edge := &filter.From
	if filter.NewestFirst {
		edge = &filter.To
	}
	for filter.Size = scanPage; ; {
		page, err := from.FindEntries(ctx, filter)
		if err != nil {
			return err
		}
		for _, entry := range page.Hits {
			if more, err := visit(entry); !more || err != nil {
				return err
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
