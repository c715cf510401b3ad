package validate

import (
	"github.com/attacca-engine/attacca/internal/fault"
	"github.com/attacca-engine/attacca/model"
)

// Handler lists the reasons to refuse an event handler.
func Handler(handler *model.EventHandler, options Options) fault.Violations {
	var r report
	if handler.Name == "" {
		r.add(field("name"), "an event handler needs a name")
	}
	if handler.Event == "" {
		r.add(field("event"), "an event handler needs the name of an event")
	}
	if len(handler.Actions) == 0 {
		r.add(field("actions"), "an event handler needs at least one action")
	}
	r.pathName(field("name"), handler.Name)
	r.name(field("event"), handler.Event)
	if handler.EvaluatorType == "python" && handler.Condition != "" && !options.Python {
		r.addValue(field("evaluatorType"), handler.EvaluatorType, pythonOff)
	}
	return r.found
}
