package api

import (
	"context"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

func (f *fakeEngine) SetQueuePaused(_ context.Context, taskType string, paused bool) error {
	return f.note("SetQueuePaused", taskType, paused)
}

func (f *fakeEngine) PausedQueues(context.Context) ([]string, error) {
	return nil, f.note("PausedQueues")
}

// fakeSchedules notes its calls with the engine's.
type fakeSchedules struct{ engine *fakeEngine }

func (f fakeSchedules) about(method, name string, more ...any) error {
	err := f.engine.note(method, append([]any{name}, more...)...)
	if unless(name, true) == nil {
		return fault.NotFound("no such schedule")
	}
	return err
}

func (f fakeSchedules) Save(_ context.Context, schedule *model.Schedule) (*model.Schedule, error) {
	return schedule, f.about("Save", schedule.Name)
}

func (f fakeSchedules) Get(_ context.Context, name string) (*model.Schedule, error) {
	return &model.Schedule{Name: name}, f.about("Get", name)
}

func (f fakeSchedules) Find(_ context.Context, filter service.ScheduleFilter) ([]*model.Schedule, error) {
	return unless(filter.Workflow, &model.Schedule{Name: "a"}, &model.Schedule{Name: "b"}), f.engine.note("Find", encoded(filter))
}

func (f fakeSchedules) Delete(_ context.Context, name string) error {
	return f.engine.note("Delete", name)
}

func (f fakeSchedules) Pause(_ context.Context, name, reason string) error {
	return f.about("Pause", name, reason)
}

func (f fakeSchedules) Resume(_ context.Context, name string) error { return f.about("Resume", name) }

func (f fakeSchedules) TriggerOnce(_ context.Context, name, key string) (*model.ScheduleExecution, error) {
	return &model.ScheduleExecution{ScheduleName: name}, f.about("Trigger"+key, name)
}

func (f fakeSchedules) Backfill(_ context.Context, name string, request model.BackfillRequest) ([]*model.ScheduleExecution, error) {
	return nil, f.about("Backfill", name, request)
}

func (f fakeSchedules) Executions(_ context.Context, search view.Search) (*model.SearchResult[*model.ScheduleExecution], error) {
	return &model.SearchResult[*model.ScheduleExecution]{}, f.engine.note("Executions", search)
}

func (f fakeSchedules) Preview(expression, zoneID string, start, end int64, limit int) ([]int64, error) {
	return nil, f.engine.note("Preview", expression, zoneID, start, end, limit)
}

func (f fakeSchedules) Halt(_ context.Context, halted bool) error {
	return f.engine.note("Halt", halted)
}

func (f fakeSchedules) Rearm(context.Context) ([]string, error) {
	return []string{"a"}, f.engine.note("Rearm")
}

func (f fakeSchedules) Status(context.Context) (model.SchedulerStatus, error) {
	return model.SchedulerStatus{Paused: true, PauseTime: 7}, f.engine.note("Status")
}
