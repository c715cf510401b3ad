package validate

import "github.com/attacca-engine/attacca/model"

// UnknownWorkflow warns, at path, if options.Workflows lack a name, or that version of it. An empty name is not checked.
func UnknownWorkflow(path, name string, version *int, options Options) []Warning {
	var r report
	if name != "" {
		r.workflowName(field(path), name, version, workflows(options.Workflows).withInline())
	}
	return r.warnings()
}

// Sinks lists the events that alert rules and the runs of schedules emit.
func Sinks(rules []*model.AlertRule, schedules []*model.Schedule) (events []string) {
	for _, rule := range rules {
		events = append(events, rule.Sink)
	}
	for _, schedule := range schedules {
		for _, callback := range model.Value(schedule.StartWorkflowRequest).Callbacks {
			events = append(events, callback.Sink)
		}
	}
	return events
}
