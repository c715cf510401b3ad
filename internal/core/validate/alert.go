package validate

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/calendar"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// TimeOfDay is the layout of an alert rule's at.
const TimeOfDay = "15:04"

const (
	daySeconds       = 24 * 3600
	maxAlertSeconds  = 366 * daySeconds
	maxTemplateBytes = 32 << 10
	// maxMissedSeconds is well within the time for which a schedule's executions are kept.
	maxMissedSeconds = 30 * daySeconds
)

// alertFields lists the fields that each type of rule takes, beyond those that all do.
var alertFields = map[model.AlertType][]string{
	model.AlertRunFailed:          {"workflowName", "labels"},
	model.AlertCompensationFailed: {"workflowName", "labels"},
	model.AlertRunLate:            {"workflowName", "labels", "seconds", "at", "zoneId"},
	model.AlertQueueOld:           {"taskType", "seconds"},
	model.AlertNoPoller:           {"taskType", "seconds"},
	model.AlertScheduleMissed:     {"scheduleName", "seconds"},
	model.AlertPartitionLate:      {"workflowName", "partition", "at", "zoneId"},
}

// AlertRule lists the reasons to refuse an alert rule. What it watches need not exist.
func AlertRule(rule *model.AlertRule) fault.Violations {
	var r report
	r.need(strings.TrimSpace(rule.Name) != "", field("name"), "an alert rule needs a name")
	r.pathName(field("name"), rule.Name)
	r.callback(nil, model.Callback{URL: rule.URL, Sink: rule.Sink, Headers: rule.Headers})
	r.seconds(field("groupSeconds"), model.Value(rule.GroupSeconds), 0, maxAlertSeconds)
	r.template(field("template"), rule.Template)
	if alertFields[rule.Type] == nil {
		r.add(field("type"), "must be one of %s", rule.Type.Values())
	} else {
		r.alertCondition(rule)
	}
	return r.found
}

func (r *report) alertCondition(rule *model.AlertRule) {
	takes, ofPartition := alertFields[rule.Type], rule.Type == model.AlertPartitionLate
	for _, f := range []struct {
		name, text    string
		set, required bool
	}{
		{name: "workflowName", text: rule.WorkflowName, required: ofPartition}, {name: "labels", set: len(rule.Labels) > 0},
		{name: "partition", text: rule.Partition},
		{name: "seconds", set: rule.Seconds != 0}, {name: "at", text: rule.At, required: ofPartition}, {name: "zoneId", text: rule.ZoneID},
		{name: "taskType", text: rule.TaskType, required: true}, {name: "scheduleName", text: rule.ScheduleName, required: true},
	} {
		r.name(field(f.name), f.text)
		switch set, taken := f.set || f.text != "", slices.Contains(takes, f.name); {
		case set && !taken:
			r.add(field(f.name), "does not apply to %s, which takes %s", rule.Type, strings.Join(takes, ", "))
		case !set && taken && f.required:
			r.add(field(f.name), "is required for %s", rule.Type)
		}
	}
	r.labels(field("labels"), rule.Labels)
	switch {
	case rule.Type == model.AlertRunFailed, rule.Type == model.AlertCompensationFailed, ofPartition && rule.At == "":
	case ofPartition:
		r.timeOfDay(rule.At, rule.ZoneID)
		if strings.Contains(calendar.Expand(rule.Partition, time.Time{}), "${") {
			r.addValue(field("partition"), rule.Partition, "has an unknown variable: use ${scheduledDate}, or an offset such as %s", model.Yesterday)
		}
	case rule.Type == model.AlertScheduleMissed:
		r.seconds(field("seconds"), rule.Seconds, 1, maxMissedSeconds)
	case rule.Type != model.AlertRunLate:
		r.seconds(field("seconds"), rule.Seconds, 1, maxAlertSeconds)
	case (rule.Seconds == 0) == (rule.At == ""):
		r.add(nil, "%s needs either seconds or at", rule.Type)
	case rule.At != "":
		r.timeOfDay(rule.At, rule.ZoneID)
	default:
		r.seconds(field("seconds"), rule.Seconds, 1, maxAlertSeconds)
	}
}

func (r *report) seconds(at *path, seconds, least, most int64) {
	if seconds < least || seconds > most {
		r.addValue(at, strconv.FormatInt(seconds, 10), "must be from %d to %d", least, most)
	}
}

func (r *report) timeOfDay(at, zone string) {
	if _, err := time.Parse(TimeOfDay, at); err != nil {
		r.addValue(field("at"), at, "must be a time of day as HH:mm, such as 06:30")
	}
	if _, err := calendar.Zone(zone); err != nil {
		r.addValue(field("zoneId"), zone, "%v", err)
	}
}

func (r *report) template(at *path, template model.Object) {
	if len(template) > maxTemplateBytes {
		r.add(at, "holds %d bytes, and the limit is %d", len(template), maxTemplateBytes)
		return
	}
	for _, use := range expr.Uses(jsonv.NewDoc(template)) {
		if use.Err != nil {
			r.addValue(at.field(use.At), use.Expression, "is not a valid expression: %v", use.Err)
		}
	}
}

// AlertRuleWarnings finds what is accepted but unlikely to be meant.
func AlertRuleWarnings(rule *model.AlertRule) []Warning {
	var r report
	known := wire.Fields(reflect.TypeFor[model.Alert]())
	for _, use := range expr.Uses(jsonv.NewDoc(rule.Template)) {
		if root, _, _ := strings.Cut(use.Root, "["); use.Err == nil && root != "$" && root != "" && known[root].Type == nil {
			r.add(field("template").field(use.At), "an alert has no field %.60q, so this gives null", root)
		}
	}
	return r.warnings()
}
