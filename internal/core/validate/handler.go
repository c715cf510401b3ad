package validate

import (
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// Handler lists the reasons to refuse an event handler.
func Handler(handler *model.EventHandler, options Options) fault.Violations {
	var r report
	r.need(handler.Name != "", field("name"), "an event handler needs a name")
	r.need(handler.Event != "", field("event"), "an event handler needs the name of an event")
	r.need(len(handler.Actions) > 0, field("actions"), "an event handler needs at least one action")
	r.pathName(field("name"), handler.Name)
	r.name(field("event"), handler.Event)
	for i := range handler.Actions {
		r.sentSkill(field("actions").index(i), &handler.Actions[i])
	}
	r.event(field("event"), handler.Event, options)
	for i, action := range handler.Actions {
		if start := action.StartWorkflow; start != nil {
			r.sinks(field("actions").index(i).field("start_workflow").field("callbacks"), start.Callbacks, options)
		}
	}
	if handler.EvaluatorType == "python" && handler.Condition != "" {
		r.python(field("evaluatorType"), options)
	}
	return r.found
}

// sentSkill refuses an unknown field in the skill that an action sends, which every run would.
func (r *report) sentSkill(at *path, action *model.EventAction) {
	check := func(at *path, skill model.Object) {
		if err := wire.CheckFields[model.Skill](skill); err != nil {
			r.add(at, "%v", err)
		}
	}
	if action.AddSkill != nil {
		check(at.field("add_skill").field("skill"), action.AddSkill.Skill)
	}
	if action.Signal != nil && action.Signal.Name == model.SignalAddSkill {
		check(at.field("signal_workflow").field("payload"), action.Signal.Payload)
	}
}
