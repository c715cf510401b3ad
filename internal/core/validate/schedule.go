package validate

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/lang/calendar"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

const maxCrons = 100

// Schedule lists the reasons to refuse a schedule. Its workflow need not exist.
func Schedule(schedule *model.Schedule, options Options) fault.Violations {
	var r report
	r.need(strings.TrimSpace(schedule.Name) != "", field("name"), "the name of a schedule is required")
	r.pathName(field("name"), schedule.Name)
	switch count := len(schedule.CronSchedules); {
	case count == 0:
		r.cron(nil, schedule.Crons()[0])
	case count > maxCrons:
		r.add(field("cronSchedules"), "has %d entries, and the limit is %d", count, maxCrons)
	default:
		for i, cron := range schedule.CronSchedules {
			r.cron(field("cronSchedules").index(i), cron)
		}
	}
	r.instant(field("scheduleStartTime"), schedule.ScheduleStartTime)
	r.instant(field("scheduleEndTime"), schedule.ScheduleEndTime)
	if schedule.StartWorkflowRequest == nil {
		r.add(field("startWorkflowRequest"), "is required: it says which workflow to start")
		return r.found
	}
	if schedule.ExpandRequest {
		r.misspeltVariables(schedule.StartWorkflowRequest)
	}
	return append(r.found, Prefix("startWorkflowRequest", StartRequest(schedule.StartWorkflowRequest, options))...)
}

const knownVariables = "a schedule knows only ${scheduledDate}, offsets such as ${scheduledDate-1d}, and ${scheduledTime}"

// expandedTexts holds the parts of a schedule's request in which variables are replaced.
func expandedTexts(request *model.StartWorkflowRequest) *jsonv.Object {
	return jsonv.NewObject("input", jsonv.NewDoc(request.Input), "correlationId", model.Value(request.CorrelationID),
		"partition", request.Partition, "idempotencyKey", request.IdempotencyKey, "labels", render.TextMap(request.Labels))
}

func (r *report) misspeltVariables(request *model.StartWorkflowRequest) {
	for key, value := range expandedTexts(request).All() {
		for _, written := range calendar.Variables(string(jsonv.Encode(value))) {
			if !calendar.IsVariable(written) {
				r.addValue(field("startWorkflowRequest").field(key), written, "%.200s is unknown: %s", written, knownVariables)
			}
		}
	}
}

func (r *report) cron(at *path, cron model.CronSchedule) {
	_, err := calendar.Parse(cron.CronExpression, time.UTC)
	if err = cmp.Or(err, calendar.CheckDays(cron.CronExpression)); err != nil {
		r.addValue(at.field("cronExpression"), cron.CronExpression, "%v", err)
	}
	if _, err := calendar.Zone(cron.ZoneID); err != nil {
		r.addValue(at.field("zoneId"), cron.ZoneID, "%v", err)
	}
}

func (r *report) instant(at *path, millis int64) {
	if millis < 0 || millis > calendar.MaxTime {
		r.addValue(at, strconv.FormatInt(millis, 10), "must be epoch milliseconds, from the year 1970 to 9999")
	}
}
