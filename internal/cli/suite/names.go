package suite

import (
	"maps"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// namesOf lists what a test may call an attempt, most exact first.
func namesOf(t *state.Task) (names []string) {
	for _, name := range []string{t.Name(), t.PlanRef(), t.DefName, t.Type} {
		names = append(names, t.Workflow+"/"+name, name)
	}
	return names
}

func isNamed(t *state.Task, name string) bool { return slices.Contains(namesOf(t), name) }

// outline is what the registered workflows say of their tasks.
type outline struct {
	workflows []string
	// tasks has the types of the tasks that go by each name.
	tasks map[string][]*kind.Kind
	// looped has the reference names that a pass may follow.
	looped map[string]bool
}

func outlineOf(workflows []*model.WorkflowDef, tasks ...*model.TaskDef) *outline {
	o := &outline{tasks: map[string][]*kind.Kind{}, looped: map[string]bool{}}
	for _, def := range workflows {
		o.workflows = append(o.workflows, def.Name)
		o.add(def)
	}
	for _, def := range tasks { // a dynamic fork or an agent may call any
		if o.tasks[def.Name] == nil {
			o.tasks[def.Name] = []*kind.Kind{kind.Of(model.TypeSimple)}
		}
	}
	return o
}

func (o *outline) add(def *model.WorkflowDef) {
	for task := range def.AllTasks() {
		row := kind.Latest().RunsAs(task)
		for _, name := range []string{task.TaskReferenceName, task.Name, task.Type} {
			if name != model.TypeSimple { // an attempt of that type goes by its name
				o.tasks[name], o.tasks[def.Name+"/"+name] = append(o.tasks[name], row), append(o.tasks[def.Name+"/"+name], row)
			}
		}
		for inner := range (&model.WorkflowDef{Tasks: task.LoopOver}).AllTasks() {
			o.looped[inner.TaskReferenceName], o.looped[def.Name+"/"+inner.TaskReferenceName] = true, true
		}
		if inline := model.Value(model.Value(task.SubWorkflowParam).WorkflowDefinition).Definition; inline != nil {
			o.add(inline)
		}
	}
}

// kindsOf returns the types of the tasks that a name stands for. Those that a run makes up, as in a dynamic fork, have none.
func (o *outline) kindsOf(name string) (kinds []*kind.Kind) {
	for _, ref := range decider.RefsOf(name) {
		if ref == name || o.looped[ref] {
			kinds = append(kinds, o.tasks[ref]...)
		}
	}
	return kinds
}

// noSuchTask words a typo.
func (o *outline) noSuchTask(name string) string {
	if refs := decider.RefsOf(name); len(refs) > 1 && o.tasks[refs[1]] != nil {
		return "the task " + refs[1] + " is in no loop, so it has no passes; a list of mocks goes by attempt"
	}
	known := slices.DeleteFunc(slices.Sorted(maps.Keys(o.tasks)), func(other string) bool { return strings.Contains(other, "/") != strings.Contains(name, "/") })
	return "no task has this reference name, name or type" + suggest(name, known)
}

// instant are the system tasks that end in the step that starts them.
var instant = []string{model.TypeSetVariable, model.TypeTerminate, model.TypeNoop, model.TypeAgentStep}

func takesMocks(row *kind.Kind) bool {
	return row.Type == model.TypeDynamic || row.Class != kind.Operator && row.Script == "" && !slices.Contains(instant, row.Type)
}
