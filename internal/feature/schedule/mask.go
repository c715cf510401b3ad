package schedule

import (
	"context"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/lang/conceal"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// mask replaces the request of each item with a copy whose input obeys its workflow's maskedFields.
func mask[T any](ctx context.Context, definitions *catalog.Catalog, items []*T, requestOf func(*T) **model.StartWorkflowRequest) error {
	view, err := definitions.Fresh(ctx)
	for i := 0; err == nil && i < len(items); i++ {
		request := requestOf(items[i])
		*request, err = maskedRequest(ctx, view, *request)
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

func (s *Scheduler) maskExecutions(ctx context.Context, all ...*model.ScheduleExecution) error {
	return mask(ctx, s.host.Catalog, all, func(x *model.ScheduleExecution) **model.StartWorkflowRequest { return &x.StartWorkflowRequest })
}

func (s *Scheduler) maskSchedules(ctx context.Context, all ...*model.Schedule) error {
	return mask(ctx, s.host.Catalog, all, func(x *model.Schedule) **model.StartWorkflowRequest { return &x.StartWorkflowRequest })
}

// unmasked returns a request in which the masked fields that were saved as they were shown have their stored values.
func (s *Scheduler) unmasked(ctx context.Context, request model.StartWorkflowRequest, row *scheduleRow) (*model.StartWorkflowRequest, error) {
	view, err := s.host.Catalog.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	keys, err := view.MaskedFields(ctx, &request)
	if err != nil || request.Input.Empty() {
		return &request, err
	}
	var stored model.Object
	if row.exists() && row.Schedule.StartWorkflowRequest.Name == request.Name { // or another workflow could be made to show them
		stored = row.Schedule.StartWorkflowRequest.Input
	}
	input, err := unmask(jsonv.Raw(request.Input), jsonv.NewDoc(stored), keys)
	if err != nil {
		return nil, err
	}
	request.Input = jsonv.Encode(input)
	return &request, nil
}

// unmask replaces the stars under the keys with the values that stored has in the same places.
// It refuses new stars under other keys too: they were read where the workflow masks more than it does here.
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
			if !isStars(value) {
				if old, err = unmask(value, old, keys); err != nil {
					return nil, err
				}
			} else if restorable := known && slices.Contains(keys, key); !restorable && !isStars(old) {
				return nil, fault.Invalid("startWorkflowRequest.input: the field %.100q is %s, but no masked value is stored for it there: give the real one",
					key, conceal.Stars)
			}
			object.Set(key, old)
		}
		return object, nil
	}
	return given, nil
}

func isStars(value any) bool {
	text, _ := jsonv.AsString(value)
	return text == conceal.Stars
}
