package service

import (
	"context"

	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

// Schedules starts workflows by the calendar.
type Schedules interface {
	// ETag names the present state of one, for a conditional edit. It is empty if there is none.
	ETag(ctx context.Context, name string) (string, error)
	// Save creates or replaces a schedule, and returns it as stored.
	Save(ctx context.Context, schedule *model.Schedule) (*model.Schedule, error)
	Get(ctx context.Context, name string) (*model.Schedule, error)
	// Find returns the matching schedules, by name unless the filter sorts them otherwise.
	Find(ctx context.Context, filter ScheduleFilter) ([]*model.Schedule, error)
	// Delete succeeds if there is no such schedule.
	Delete(ctx context.Context, name string) error
	Pause(ctx context.Context, name, reason string) error
	// Resume reports a schedule that is not paused as not found.
	Resume(ctx context.Context, name string) error
	// TriggerOnce fires a slot of its own, now. With the key of a recent call it returns that one's execution instead.
	TriggerOnce(ctx context.Context, name, key string) (*model.ScheduleExecution, error)
	// Backfill fires the past slots that have neither run nor been queued, in order.
	Backfill(ctx context.Context, name string, request model.BackfillRequest) ([]*model.ScheduleExecution, error)
	Executions(ctx context.Context, search view.Search) (*model.SearchResult[*model.ScheduleExecution], error)
	// Preview returns an expression's next slots in a zone, within bounds that are 0 if unset.
	Preview(expression, zoneID string, start, end int64, limit int) ([]int64, error)
	// Halt stops or restarts the crons of all schedules, on every node.
	Halt(ctx context.Context, halted bool) error
	Status(ctx context.Context) (model.SchedulerStatus, error)
	// Rearm sets every schedule's timer again, and returns their names.
	Rearm(ctx context.Context) ([]string, error)
}

// ScheduleFilter selects schedules. Every field that is set must match.
type ScheduleFilter struct {
	Workflow string
	// NamePart and FreeText are substrings, in any case.
	NamePart, FreeText string
	Paused             *bool
	Sort               string
}
