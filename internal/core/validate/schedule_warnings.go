package validate

import (
	"slices"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/lang/calendar"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// ScheduleWarnings lists the likely mistakes in a schedule that Schedule lets through.
func ScheduleWarnings(schedule *model.Schedule) []Warning {
	var r report
	several := len(schedule.CronSchedules) > 0
	r.need(!several || schedule.CronExpression == "", field("cronExpression"), "is ignored, because cronSchedules replaces it")
	for i, cron := range schedule.Crons()[:min(len(schedule.Crons()), maxCrons)] {
		at := field("cronExpression")
		if several {
			at = field("cronSchedules").index(i).field("cronExpression")
		}
		parsed, err := calendar.Parse(cron.CronExpression, time.UTC)
		r.need(err != nil || parsed.From(1, 0) != 0, at, "names a date that never comes")
	}
	r.need(schedule.ScheduleEndTime == 0 || schedule.ScheduleEndTime >= schedule.ScheduleStartTime,
		field("scheduleEndTime"), "is before scheduleStartTime, so the schedule never fires")
	if request := schedule.StartWorkflowRequest; request != nil && !schedule.ExpandRequest {
		r.need(!slices.ContainsFunc(calendar.Variables(string(jsonv.Encode(expandedTexts(request)))), calendar.IsVariable),
			field("startWorkflowRequest"), "${scheduledDate} and ${scheduledTime} stay as they are unless expandRequest is true")
	}
	if request := schedule.StartWorkflowRequest; request != nil {
		return append(r.warnings(), unknownVariables(request)...)
	}
	return r.warnings()
}

// unknownVariables warns of each ${} in a schedule's request that is never filled in.
func unknownVariables(request *model.StartWorkflowRequest) []Warning {
	texts := expandedTexts(request)
	var r report
	at := field("startWorkflowRequest")
	for _, use := range expr.Unclosed(texts) {
		r.add(at.field(use.At), "${%.80s has no closing brace, so it stays as text", use.Expression)
	}
	for _, use := range expr.Uses(texts) {
		written := "${" + use.Expression + "}"
		forDynamicFork := strings.Contains(use.At, ".inputParameters.") // which expands the tasks that it is given
		if !calendar.IsVariable(written) && !forDynamicFork {
			r.add(at.field(use.At), "%.200s stays as text: %s", written, knownVariables)
		}
	}
	return r.warnings()
}
