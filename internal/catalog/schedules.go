package catalog

import (
	"context"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/model"
)

// ValidateSchedule returns the schedule's violations, if any. Schedules are not kept in the catalog.
func (c *Catalog) ValidateSchedule(ctx context.Context, schedule *model.Schedule) error {
	return c.check(ctx, func(options validate.Options) fault.Violations { return validate.Schedule(schedule, options) })
}
