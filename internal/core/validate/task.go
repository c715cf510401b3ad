package validate

import (
	"strconv"

	"github.com/attacca-engine/attacca/internal/core/kind"
)

// checkTask applies the rules of every task, and those of its type unless checkBoundary does.
func (o *outline) checkTask(r *report, s *step) {
	task := o.subject(r, s)
	task.Need(task.Name != "", "a name")
	task.Need(task.TaskReferenceName != "", "a taskReferenceName")
	if task.StartDelay < 0 {
		r.addValue(s.at.field("startDelay"), strconv.FormatInt(task.StartDelay, 10), "must not be negative")
	}
	if !s.kind.Is(kind.Boundary) {
		s.kind.Check(task)
	}
}

// subject returns a step as the checks in the table of kinds see it.
func (o *outline) subject(r *report, s *step) kind.Task {
	return kind.Task{
		WorkflowTask: s.task,
		Templated: func(key string) bool {
			_, given := o.templatedInput(s.task, key)
			return given
		},
		Refuse: func(message, value string, path ...string) {
			at := s.at
			for _, name := range path {
				at = at.field(name)
			}
			r.addValue(at, value, "%s", message)
		},
		CheckScript: func(field, source string) {
			if source == "" || o.options.CheckScript == nil || r.full() {
				return
			}
			if err := o.options.CheckScript(source); err != nil {
				r.addValue(s.at.field(field), source, "is not valid JavaScript: %v", err)
			}
		},
	}
}
