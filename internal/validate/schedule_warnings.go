package validate

import (
	"reflect"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/schedule/calendar"
	"github.com/attacca-engine/attacca/model"
)

// IgnoredScheduleFields lists the keys of a schedule's JSON that have no effect.
func IgnoredScheduleFields(rawDefinition []byte) []Warning {
	return ignoredFields(rawDefinition, reflect.TypeFor[model.Schedule]())
}

// ScheduleWarnings lists the likely mistakes in a schedule that Schedule lets through.
func ScheduleWarnings(schedule *model.Schedule) (warnings []Warning) {
	warn := func(applies bool, at *path, message string) {
		if applies {
			warnings = append(warnings, Warning{Path: at.String(), Message: message})
		}
	}
	several := len(schedule.CronSchedules) > 0
	warn(several && schedule.CronExpression != "", field("cronExpression"), "is ignored, because cronSchedules replaces it")
	for i, cron := range schedule.Crons()[:min(len(schedule.Crons()), maxCrons)] {
		at := field("cronExpression")
		if several {
			at = field("cronSchedules").index(i).field("cronExpression")
		}
		parsed, err := calendar.Parse(cron.CronExpression, time.UTC)
		warn(err == nil && parsed.From(1, 0) == 0, at, "names a date that never comes")
	}
	warn(schedule.ScheduleEndTime != 0 && schedule.ScheduleEndTime < schedule.ScheduleStartTime,
		field("scheduleEndTime"), "is before scheduleStartTime, so the schedule never fires")
	if request := schedule.StartWorkflowRequest; request != nil && !schedule.ExpandRequest {
		texts := string(request.Input) + model.Value(request.CorrelationID) + request.IdempotencyKey
		for _, value := range request.Labels {
			texts += " " + value
		}
		warn(strings.Contains(texts, model.ScheduledDate) || strings.Contains(texts, model.ScheduledTime),
			field("startWorkflowRequest"), "${scheduledDate} and ${scheduledTime} stay as they are unless expandRequest is true")
	}
	return warnings
}
