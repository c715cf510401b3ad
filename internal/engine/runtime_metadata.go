package engine

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// runtimeMetadata looks up the names that a task's definition declares, each as a secret and else as an environment value.
func (s *storedRun) runtimeMetadata(t *state.Task, node *plan.Node) *jsonv.Object {
	names := node.Def.RuntimeMetadata
	if len(names) == 0 {
		return nil
	}
	view := graph.Must(s.runs.catalog.Fresh(s.ctx))
	// Data may have described this task, with a definition of its own or another task's, for a worker of its choice.
	// So it gets only what is registered for the type that its worker polls for.
	if t.Shape != "" || t.InSkill != 0 && t.Type != node.Task.Name {
		registered := model.Value(graph.Must(view.TaskDef(s.ctx, t.Type))).RuntimeMetadata
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(registered, name) })
	}
	values := jsonv.NewObject()
	for _, name := range names {
		value, found := s.variable(view.Secret, &s.runs.catalog.Secrets, name)
		if !found {
			value, found = s.variable(view.Env, &s.runs.catalog.Env, name)
		}
		if found {
			values.Set(name, value)
		}
	}
	return values
}
