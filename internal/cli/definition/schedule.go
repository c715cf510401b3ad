package definition

import (
	"cmp"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/conceal"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// Schedule is the kind whose values are *model.Schedule.
var Schedule = &Kind{
	Noun:     "schedule",
	path:     []string{"scheduler", "schedules"},
	folder:   "schedules",
	marks:    []string{"startWorkflowRequest", "cronExpression", "cronSchedules"},
	optional: true,
	matches:  looksLikeSchedule,
	empty:    func() any { return new(model.Schedule) },
	identify: func(value any) (string, *int) { return value.(*model.Schedule).Name, nil },
	unstamped: func(value any) any {
		schedule := *value.(*model.Schedule)
		schedule.CreateTime, schedule.UpdatedTime, schedule.NextRunTime = 0, 0, 0
		schedule.OverlapPolicy = cmp.Or(schedule.OverlapPolicy, model.OverlapAllow)
		return schedule.WithZones()
	},
	inherit: func(d, stored *Definition) error {
		if stored == nil {
			return refuseMaskedInput(d)
		}
		keepPause(d, stored)
		return nil
	},
	check: func(value any, written []byte, options validate.Options) (fault.Violations, []validate.Warning) {
		schedule := value.(*model.Schedule)
		return validate.Schedule(schedule, options), append(validate.IgnoredFields[model.Schedule](written), validate.ScheduleWarnings(schedule)...)
	},
}

// keepPause keeps a deploy from resuming a schedule that was paused for an incident.
func keepPause(d, stored *Definition) {
	schedule, old := d.Value.(*model.Schedule), stored.Value.(*model.Schedule)
	if said, _ := jsonv.Member(jsonv.Raw(d.written), "paused"); jsonv.IsNull(said) {
		schedule.Paused = old.Paused
	}
	if schedule.Paused && schedule.PausedReason == "" {
		schedule.PausedReason = old.PausedReason
	}
}

// maskedInputs lists the keys that a server has masked in a schedule's input, for its workflow's maskedFields.
func maskedInputs(d *Definition) (keys []string) {
	if schedule, ok := model.Value(d).Value.(*model.Schedule); ok {
		jsonv.AnyLeaf(model.Value(schedule.StartWorkflowRequest).Input, nil, func(name, value []byte) bool {
			if name != nil && string(value) == conceal.Stars {
				keys = append(keys, string(name))
			}
			return false
		})
	}
	return keys
}

func refuseMaskedInput(d *Definition) error {
	if maskedInputs(d) != nil {
		return errors.New("its input has " + conceal.Stars + ", which stands for a masked value, but none is stored: give the real one")
	}
	return nil
}

// WithoutTriggers leaves out the definitions that would start runs, or call people, by themselves.
func WithoutTriggers(definitions []*Definition) []*Definition {
	return slices.DeleteFunc(definitions, func(d *Definition) bool { return d.Kind == Schedule || d.Kind == AlertRule })
}

func (c *comparison) schedule(schedule *model.Schedule) {
	c.note(!schedule.Paused, "paused", "fires here from its next slot on: pause it on Conductor, or each slot runs on both")
	c.note(schedule.RunCatchupScheduleInstances && schedule.ScheduleStartTime+schedule.ScheduleEndTime != 0,
		"runCatchupScheduleInstances", "keeps to the start and end times; Conductor ignores them when it catches up")
}
