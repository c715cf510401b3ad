package schedule

import (
	"context"

	"github.com/attacca-engine/attacca/internal/base/etag"
	"github.com/attacca-engine/attacca/model"
)

// Stored returns a schedule with nothing masked, or nil, for a feature that edits it.
// Under the condition, a Save or a Delete fails if someone has changed the schedule since.
func (s *Scheduler) Stored(ctx context.Context, name string) (*model.Schedule, etag.Condition, error) {
	row, err := s.table.Load(ctx, s.table.Ref(name))
	if err != nil || !row.exists() {
		return nil, etag.Condition{NoneMatch: "*"}, err
	}
	return row.Schedule, etag.Condition{Match: row.etag()}, nil
}
