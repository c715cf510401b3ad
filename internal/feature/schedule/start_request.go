package schedule

import (
	"maps"
	"time"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/lang/calendar"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// prepare gives an execution the request that starts its run.
func (x *execution) prepare(schedule *model.Schedule, now int64) error {
	request := *schedule.StartWorkflowRequest
	x.StartWorkflowRequest, x.WorkflowName, x.ExecutionTime = &request, request.Name, now
	var input any = jsonv.NewDoc(request.Input)
	if schedule.ExpandRequest {
		zone, err := calendar.Zone(x.ZoneID)
		if err != nil {
			return err
		}
		e := expander{time.UnixMilli(x.ScheduledTime).In(zone)}
		input, request.IdempotencyKey, request.Partition = e.expand(input), e.Replace(request.IdempotencyKey), e.Replace(request.Partition)
		request.Labels = maps.Clone(request.Labels)
		for key, value := range request.Labels {
			request.Labels[key] = e.Replace(value)
		}
		if request.CorrelationID != nil {
			request.CorrelationID = new(e.Replace(*request.CorrelationID))
		}
	}
	object, _ := jsonv.AsObject(input)
	object = object.Clone()
	object.Set("_startedByScheduler", x.ScheduleName)
	object.Set("_scheduledTime", jsonv.Int(x.ScheduledTime))
	object.Set("_executedTime", jsonv.Int(now))
	object.Set("_executionId", x.ExecutionID)
	object.Set("_schedulerCron", x.Cron+" "+x.ZoneID)
	request.Input = jsonv.Encode(object)
	return nil
}

// expander replaces the slot's variables, and leaves every other ${...} as it is.
type expander struct{ slot time.Time }

func (e expander) Replace(text string) string { return calendar.Expand(text, e.slot) }

// expand works on values at any depth. A text that is only the time becomes a number.
func (e expander) expand(value any) any {
	switch value := jsonv.Open(value).(type) {
	case string:
		if value == model.ScheduledTime {
			return jsonv.Int(e.slot.UnixMilli())
		}
		return e.Replace(value)
	case []any:
		return slice.Map(value, e.expand)
	case *jsonv.Object:
		object := jsonv.NewObject()
		for key, member := range value.All() {
			object.Set(key, e.expand(member))
		}
		return object
	default:
		return value
	}
}
