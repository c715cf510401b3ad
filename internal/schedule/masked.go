package schedule

import (
	"context"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/conceal"
	"github.com/attacca-engine/attacca/internal/fault"
	"github.com/attacca-engine/attacca/internal/jsonv"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/model"
)

// Masked is a Scheduler as clients see it: the inputs of schedules and executions obey their workflow's maskedFields.
type Masked struct{ *Scheduler }

// mask replaces each request with a masked copy.
func (m Masked) mask(ctx context.Context, requests ...**model.StartWorkflowRequest) error {
	view, err := m.engine.Catalog.Fresh(ctx)
	for i := 0; err == nil && i < len(requests); i++ {
		*requests[i], err = maskedRequest(ctx, view, *requests[i])
	}
	return err
}

func maskedRequest(ctx context.Context, view *catalog.View, request *model.StartWorkflowRequest) (*model.StartWorkflowRequest, error) {
	if request == nil || request.Input.Empty() {
		return request, nil
	}
	keys, err := view.MaskedFields(ctx, request)
	if len(keys) > 0 {
		request = new(*request)
		request.Input = jsonv.Encode(jsonv.Mask(jsonv.Raw(request.Input), keys))
	}
	return request, err
}

func (m Masked) maskExecutions(ctx context.Context, all ...*model.ScheduleExecution) error {
	requests := make([]**model.StartWorkflowRequest, len(all))
	for i, x := range all {
		requests[i] = &x.StartWorkflowRequest
	}
	return m.mask(ctx, requests...)
}

// Save implements service.Schedules. A masked field that is saved as it was shown keeps its stored value.
func (m Masked) Save(ctx context.Context, given *model.Schedule) (*model.Schedule, error) {
	given, err := m.unmasked(ctx, given)
	if err != nil {
		return nil, err
	}
	saved, err := m.Scheduler.Save(ctx, given)
	if err != nil {
		return nil, err
	}
	return saved, m.mask(ctx, &saved.StartWorkflowRequest)
}

func (m Masked) unmasked(ctx context.Context, given *model.Schedule) (*model.Schedule, error) {
	if given.StartWorkflowRequest == nil || given.StartWorkflowRequest.Input.Empty() {
		return given, nil
	}
	request := *given.StartWorkflowRequest
	view, err := m.engine.Catalog.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	keys, err := view.MaskedFields(ctx, &request)
	if err != nil || len(keys) == 0 {
		return given, err
	}
	var storedInput model.Object
	switch stored, err := m.Scheduler.Get(ctx, given.Name); {
	case err != nil && !errors.Is(err, fault.ErrNotFound):
		return nil, err
	case err == nil && stored.StartWorkflowRequest.Name == request.Name: // or another workflow could be made to show them
		storedInput = stored.StartWorkflowRequest.Input
	}
	input, err := unmask(jsonv.Raw(request.Input), jsonv.NewDoc(storedInput), keys)
	if err != nil {
		return nil, err
	}
	schedule := *given
	request.Input, schedule.StartWorkflowRequest = jsonv.Encode(input), &request
	return &schedule, nil
}

// unmask replaces the stars under the keys with the values that stored has in the same places.
func unmask(given, stored any, keys []string) (restored any, err error) {
	switch given := jsonv.Open(given).(type) {
	case []any:
		list := slices.Clone(given)
		old, _ := jsonv.AsList(stored)
		for i := 0; err == nil && i < len(list); i++ {
			var same any
			if len(old) == len(list) { // or the items may have shifted
				same = old[i]
			}
			list[i], err = unmask(list[i], same, keys)
		}
		return list, err
	case *jsonv.Object:
		object := given.Clone()
		for key, value := range given.All() {
			old, known := jsonv.Member(stored, key)
			if text, _ := jsonv.AsString(value); text != conceal.Stars || !slices.Contains(keys, key) {
				if old, err = unmask(value, old, keys); err != nil {
					return nil, err
				}
			} else if !known {
				return nil, fault.Invalid("startWorkflowRequest.input: the masked field %.100q is %s, but no value is stored for it there: give the real one",
					key, conceal.Stars)
			}
			object.Set(key, old)
		}
		return object, nil
	}
	return given, nil
}

// Get implements service.Schedules.
func (m Masked) Get(ctx context.Context, name string) (*model.Schedule, error) {
	schedule, err := m.Scheduler.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	return schedule, m.mask(ctx, &schedule.StartWorkflowRequest)
}

// Find implements service.Schedules.
func (m Masked) Find(ctx context.Context, filter service.ScheduleFilter) ([]*model.Schedule, error) {
	found, err := m.Scheduler.Find(ctx, filter)
	if err != nil {
		return nil, err
	}
	requests := make([]**model.StartWorkflowRequest, len(found))
	for i, schedule := range found {
		requests[i] = &schedule.StartWorkflowRequest
	}
	return found, m.mask(ctx, requests...)
}

// Trigger implements service.Schedules.
func (m Masked) Trigger(ctx context.Context, name string) (*model.ScheduleExecution, error) {
	x, err := m.Scheduler.Trigger(ctx, name)
	if err != nil {
		return nil, err
	}
	if m.maskExecutions(ctx, x) != nil { // the slot has fired, so an error must not invite a second one
		x.StartWorkflowRequest = nil
	}
	return x, nil
}

// Backfill implements service.Schedules.
func (m Masked) Backfill(ctx context.Context, name string, request model.BackfillRequest) ([]*model.ScheduleExecution, error) {
	fired, err := m.Scheduler.Backfill(ctx, name, request)
	if err != nil {
		return nil, err
	}
	return fired, m.maskExecutions(ctx, fired...)
}

// Executions implements service.Schedules.
func (m Masked) Executions(ctx context.Context, search service.Search) (*model.SearchResult[*model.ScheduleExecution], error) {
	page, err := m.Scheduler.Executions(ctx, search)
	if err != nil {
		return nil, err
	}
	return page, m.maskExecutions(ctx, page.Results...)
}
