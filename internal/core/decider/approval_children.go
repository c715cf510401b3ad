package decider

import (
	"cmp"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// childSearch looks for approvals in the definitions of sub-workflows, at any depth and each once.
type childSearch struct {
	d    *Decision
	seen map[childQuestion]bool
	// unknownCounts takes a task whose content will come from data for an approval.
	unknownCounts bool
}

// childWorkflow is a registered workflow or an inline one. The zero value has no tasks.
type childWorkflow struct {
	namespace, name string
	version         int
	inline          *model.WorkflowDef
}

type childQuestion struct {
	childWorkflow
	about any
}

func (d *Decision) searchChildren() childSearch {
	return childSearch{d: d, seen: map[childQuestion]bool{}}
}

// searchSkipped is for what will never start, so that nobody will know what it held.
func (d *Decision) searchSkipped() childSearch {
	s := d.searchChildren()
	s.unknownCounts = d.kinds().HasApprovals()
	return s
}

// childOf returns the workflow that a task in a namespace would run.
func childOf(namespace string, task *model.WorkflowTask) childWorkflow {
	switch param := task.SubWorkflowParam; {
	case task.Type != model.TypeSubWorkflow || param == nil:
		return childWorkflow{}
	case param.WorkflowDefinition != nil:
		return childWorkflow{namespace: namespace, inline: param.WorkflowDefinition.Definition}
	default:
		return childWorkflow{namespace: cmp.Or(param.Namespace, namespace), name: model.Value(param.Name), version: model.Value(param.Version)}
	}
}

// childStartedBy is childOf for a SUB_WORKFLOW attempt, whose input is evaluated.
func (d *Decision) childStartedBy(t *state.Task) childWorkflow {
	input := d.Open(t.Input)
	if inline, isObject := jsonv.AsObject(jsonv.Get(input, "subWorkflowDefinition")); isObject {
		def := model.NewWorkflowDef()
		if wire.Decode(jsonv.Encode(inline), def) != nil {
			return childWorkflow{} // no child can have started from it
		}
		return childWorkflow{inline: def}
	}
	version, _ := jsonv.AsInt(jsonv.Get(input, "subWorkflowVersion"))
	return childWorkflow{namespace: text(input, "subWorkflowNamespace"), name: text(input, "subWorkflowName"), version: int(version)}
}

func (c childWorkflow) isNamedByData() bool { return strings.Contains(c.namespace+c.name, "${") }

// comesFromData reports whether a task's definition does not show which tasks it will run.
func comesFromData(task *model.WorkflowTask) bool {
	switch task.Type {
	case model.TypeSubWorkflow:
		inline := model.Value(task.SubWorkflowParam).WorkflowDefinition
		return inline != nil && inline.Definition == nil || childOf("", task).isNamedByData()
	case model.TypeForkJoinDynamic:
		keys := []string{model.Value(task.DynamicForkTasksParam), model.Value(task.DynamicForkJoinTasksParam), "forkTaskType", "forkTaskWorkflow"}
		return slices.ContainsFunc(keys, func(key string) bool { return len(expr.Uses(jsonv.Get(jsonv.Raw(task.InputParameters), key))) > 0 })
	}
	return false
}

// isNew reports whether this is the first time that the search asks something about a child.
func (s childSearch) isNew(child childWorkflow, about any) bool {
	asked := s.seen[childQuestion{child, about}]
	s.seen[childQuestion{child, about}] = true
	return !asked
}

func (s childSearch) tasksOf(child childWorkflow) []*model.WorkflowTask {
	def := child.inline
	if def == nil && child.name != "" && !child.isNamedByData() && s.d.Definition != nil {
		def = must(s.d.Definition(child.namespace, child.name, child.version))
	}
	if def == nil {
		return nil
	}
	return slices.Collect(def.AllTasks())
}

// inTask looks at a task of a plan with some kinds, and at what it starts.
func (s childSearch) inTask(kinds kind.Version, namespace string, task *model.WorkflowTask) string {
	switch {
	case isApproval(kinds, task):
		return task.TaskReferenceName
	case s.unknownCounts && comesFromData(task):
		return "that data may bring into " + task.TaskReferenceName
	case task.Type == model.TypeForkJoinDynamic:
		return s.inChild(childWorkflow{namespace: namespace, name: text(jsonv.Raw(task.InputParameters), "forkTaskWorkflow")})
	}
	return s.inChild(childOf(namespace, task))
}

func (s childSearch) inChild(child childWorkflow) string {
	if !s.isNew(child, "tasks") {
		return ""
	}
	return firstOf(s.tasksOf(child), func(task *model.WorkflowTask) string { return s.inTask(kind.Latest(), child.namespace, task) })
}

// inUndoingOf looks only at what would undo a child.
func (s childSearch) inUndoingOf(child childWorkflow) string {
	if !s.isNew(child, "undoings") {
		return ""
	}
	return firstOf(s.tasksOf(child), func(task *model.WorkflowTask) string {
		if task.Compensate != nil {
			if approval := s.inTask(kind.Latest(), child.namespace, task.Compensate); approval != "" {
				return approval
			}
		}
		if s.unknownCounts && task.Type == model.TypeSubWorkflow && comesFromData(task) {
			return s.inTask(kind.Latest(), child.namespace, task)
		}
		return s.inUndoingOf(childOf(child.namespace, task))
	})
}
