package decider

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// source is what an expression reads: a task, or a member of the workflow's variables or input. No name means any member.
type source struct{ of, name string }

const ofTask, ofVariables, ofInput = "task", "variables", "input"

// influence is the sources that may change with some others, through any number of tasks of one workflow.
// A task's output counts as depending on all of its input.
type influence map[source]bool

// influenceOf follows some sources through tasks.
func influenceOf(changed []source, tasks []*model.WorkflowTask) influence {
	readers := map[source][]source{}
	note := func(reader source, template any) {
		for _, read := range sourcesIn(template) {
			readers[read] = append(readers[read], reader)
		}
	}
	gather := func(reader source, ref string) {
		readers[outputOf(ref)] = append(readers[outputOf(ref)], reader)
	}
	for _, task := range tasks {
		own := outputOf(task.TaskReferenceName)
		note(own, operandsOf(task))
		for _, ref := range task.JoinOn { // an operator's output gathers those of other tasks
			gather(own, ref)
		}
		for _, inner := range slices.Concat(task.Children()...) {
			if task.Type != model.TypeForEach { // whose batches read its item, which they do not choose
				gather(own, inner.TaskReferenceName)
			}
		}
		if task.Type == model.TypeSetVariable {
			for name, value := range asObject(jsonv.Raw(task.InputParameters)).All() {
				note(source{ofVariables, name}, value)
			}
		}
	}
	reached := influence{}
	for queue := slices.Clone(changed); len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; !reached[next] {
			reached[next], queue = true, append(append(queue, source{of: next.of}), readers[next]...)
		}
	}
	return reached
}

// reaches reports whether a template reads any of the sources.
func (i influence) reaches(template any) bool {
	return slices.ContainsFunc(sourcesIn(template), func(read source) bool { return i[read] })
}

func sourcesIn(template any) (sources []source) {
	for _, use := range expr.Uses(template) {
		switch names := slices.Concat(use.Names, []string{"", "", ""}); {
		case names[0] != "workflow":
			sources = append(sources, outputOf(cmp.Or(names[0], use.Root)))
		case names[1] == "":
			sources = append(sources, source{of: ofVariables}, source{of: ofInput})
		default:
			sources = append(sources, source{names[1], names[2]})
		}
	}
	return sources
}

// operandsOf returns the templates that a task computes from.
func operandsOf(task *model.WorkflowTask) any {
	return []any{jsonv.Raw(task.InputParameters), model.Value(task.Items)}
}

// outputOf leaves out the id of a task's skill, as the expressions in that skill do.
func outputOf(ref string) source { return source{ofTask, ref[strings.IndexByte(ref, '.')+1:]} }

func membersOf(of string, object *jsonv.Object) (sources []source) {
	for name := range object.All() {
		sources = append(sources, source{of, name})
	}
	return sources
}

// writtenBy lists what some tasks supply: their outputs, and the variables that they set.
func writtenBy(nodes ...*plan.Node) (sources []source) {
	for _, node := range nodes {
		sources = append(sources, outputOf(node.Ref))
		if node.Kind == model.TypeSetVariable {
			sources = append(sources, membersOf(ofVariables, asObject(jsonv.Raw(node.Task.InputParameters)))...)
		}
	}
	return sources
}

func tasksOf(p *plan.Plan) []*model.WorkflowTask { return slices.Collect(p.Def.AllTasks()) }

// checkVariables is asked before some variables are overwritten from outside.
func (d *Decision) checkVariables(values *jsonv.Object) error {
	if d.actor.IsAdmin() {
		return nil
	}
	present := d.Open(d.run.Variables)
	changed := slices.DeleteFunc(membersOf(ofVariables, values), func(variable source) bool {
		return bytes.Equal(jsonv.Encode(jsonv.Get(values, variable.name)), jsonv.Encode(jsonv.Get(present, variable.name)))
	})
	return d.protect("setting those variables", d.approvalSteeredBy(changed))
}

// approvalSteeredBy returns an approval of the run, its skills or their sub-workflows whose assignees depend on some sources,
// or whose answer those carry. One that has been answered counts too, since a rerun or a loop would ask again.
func (d *Decision) approvalSteeredBy(changed []source) string {
	if len(changed) == 0 || !d.kinds().HasApprovals() {
		return ""
	}
	tasks := tasksOf(d.plan())
	for _, skill := range d.skills.find(state.RunItemSelect{}) {
		if !skill.Removed() {
			tasks = append(tasks, tasksOf(d.Plan(skill.Plan))...)
		}
	}
	return cmp.Or(d.searchChildren().steeredBy(changed, "", tasks), d.approvalOverruledBy(changed, tasks))
}

// approvalOverruledBy returns an approval whose answer a switch decides by, if one of the sources is that switch or
// carries the answer to it. Changing that could make a yes of a no.
func (d *Decision) approvalOverruledBy(changed []source, tasks []*model.WorkflowTask) string {
	switches := slices.DeleteFunc(slices.Clone(tasks), func(task *model.WorkflowTask) bool { return !d.kinds().RunsAs(task).Is(kind.Switch) })
	if len(changed) == 0 || len(switches) == 0 {
		return ""
	}
	return firstOf(tasks, func(task *model.WorkflowTask) string {
		approval := d.searchChildren().inTask(d.kinds(), "", task)
		if approval == "" {
			return ""
		}
		answered := influenceOf([]source{outputOf(task.TaskReferenceName)}, tasks)
		carriers := slices.DeleteFunc(slices.Clone(changed), func(s source) bool { return !answered[s] })
		if len(carriers) == 0 {
			return ""
		}
		altered := influenceOf(carriers, tasks)
		return firstOf(switches, func(choice *model.WorkflowTask) string {
			operands := operandsOf(choice)
			if altered.reaches(operands) || answered.reaches(operands) && slices.Contains(carriers, outputOf(choice.TaskReferenceName)) {
				return approval
			}
			return ""
		})
	})
}

func (s childSearch) steeredBy(changed []source, namespace string, tasks []*model.WorkflowTask) string {
	mayAsk := func(task *model.WorkflowTask) bool {
		return task.Type == model.TypeSubWorkflow || isApproval(kind.Latest(), task)
	}
	if !slices.ContainsFunc(tasks, mayAsk) {
		return ""
	}
	reached := influenceOf(changed, tasks)
	return firstOf(tasks, func(task *model.WorkflowTask) string { return s.reachedIn(reached, namespace, task) })
}

// reachedIn looks at one task, and at its sub-workflow.
func (s childSearch) reachedIn(reached influence, namespace string, task *model.WorkflowTask) string {
	if isApproval(kind.Latest(), task) && reached.reaches(assigneesOf(task)) {
		return task.TaskReferenceName
	}
	if task.Type != model.TypeSubWorkflow {
		return ""
	}
	child, input := childOf(namespace, task), asObject(jsonv.Raw(task.InputParameters))
	passed := slices.DeleteFunc(membersOf(ofInput, input), func(key source) bool {
		return !reached.reaches(jsonv.Get(input, key.name)) || !s.isNew(child, key)
	})
	if len(passed) == 0 {
		return ""
	}
	return s.steeredBy(passed, child.namespace, s.tasksOf(child))
}

// assigneesOf returns the part of an approval's parameters that says who may answer.
func assigneesOf(task *model.WorkflowTask) any {
	if task.Type == model.TypeForkJoinDynamic {
		return jsonv.Raw(task.InputParameters)
	}
	return jsonv.Get(jsonv.Raw(task.InputParameters), kind.Assignees)
}
