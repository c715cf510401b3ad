package feature

import (
	"context"

	"github.com/attacca-engine/attacca/internal/store"
)

// maxAtOnce bounds the tasks of one call of Each that are worked on together.
const maxAtOnce = 64

// Each calls task with every number below count, several at a time, and returns the first one's error.
func (h *Host) Each(count int, task func(i int) error) error {
	return h.EachOf(count, maxAtOnce, task)
}

// runsPerPage is how many runs PagesOfRuns holds at a time.
const runsPerPage = 2000

// PagesOfRuns shows visit the runs that a filter picks, newest first. No page is empty.
func (h *Host) PagesOfRuns(ctx context.Context, filter store.RunFilter, visit func([]store.RunRef) error) error {
	for filter.Limit = runsPerPage; ; {
		runs, err := h.Store.ListRuns(ctx, filter)
		if err != nil || len(runs) == 0 {
			return err
		}
		if err := visit(runs); err != nil || len(runs) < runsPerPage {
			return err
		}
		filter.Before = runs[len(runs)-1].Key
	}
}
