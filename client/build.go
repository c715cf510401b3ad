package client

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/model"
)

// Workflow describes a definition. What it lacks can be set on the result of [Workflow.Build].
type Workflow struct {
	Name string
	// Version defaults to 1.
	Version int
	// Steps run one after the other.
	Steps []Step
	// Output may hold expressions. Without it, a run's output is that of its last task.
	Output    map[string]any
	Callbacks []model.Callback
	Labels    map[string]string
}

// Build returns the definition. It fails only on a value that is not JSON: the server checks the rest.
func (w Workflow) Build() (def *model.WorkflowDef, err error) {
	def = model.NewWorkflowDef()
	def.Name, def.Version, def.Callbacks, def.Labels = w.Name, cmp.Or(w.Version, def.Version), w.Callbacks, w.Labels
	if def.OutputParameters, err = object(w.Output); err != nil {
		return nil, invalid("the output of workflow %s: %w", w.Name, err)
	}
	if def.Tasks, err = build(w.Steps); err != nil {
		return nil, err
	}
	return def, nil
}

// Input is the expression for a path in the run's input, such as "order.id". An empty path is all of it.
func Input(path string) string { return expression("workflow.input", path) }

// Output is the expression for a path in the output of the step with a reference name. An empty path is all of it.
func Output(ref, path string) string { return expression(ref+".output", path) }

func expression(root, path string) string {
	if path == "" {
		return "${" + root + "}"
	}
	return "${" + root + "." + path + "}"
}

// Step is one task of a [Workflow]. Its methods return a changed copy.
type Step struct {
	ref   string
	input map[string]any
	edits []func(*model.WorkflowTask) error
}

// Task is a step that a worker does. Its reference name is its name, unless [Step.As] gives another.
func Task(name string) Step {
	return Step{ref: name}.Edit(func(t *model.WorkflowTask) { t.Name = name })
}

// System is a step of any type that the server does itself, such as [model.TypeHTTP] or [model.TypeHuman].
func System(taskType, ref string) Step {
	return Task(ref).Edit(func(t *model.WorkflowTask) { t.Type = taskType })
}

// Wait is a step that ends after a time, rounded up to seconds.
func Wait(ref string, duration time.Duration) Step {
	return System(model.TypeWait, ref).With("duration", fmt.Sprintf("%ds", int64((duration+time.Second-1)/time.Second)))
}

// SubWorkflow is a step that runs the highest version of another workflow, with the step's input.
func SubWorkflow(ref, workflow string) Step {
	return System(model.TypeSubWorkflow, ref).Edit(func(t *model.WorkflowTask) {
		t.SubWorkflowParam = &model.SubWorkflowParam{Name: &workflow}
	})
}

// SharedWorkflow is SubWorkflow for a workflow that another namespace shares with this one.
func SharedWorkflow(ref, namespace, workflow string) Step {
	return SubWorkflow(ref, workflow).Edit(func(t *model.WorkflowTask) { t.SubWorkflowParam.Namespace = namespace })
}

// ForEach runs a body for each of the items, which are a list or an expression, in parallel.
// The body reads Output(ref, "loopItem"). [Step.With] sets batchSize, maxConcurrency, toleratedFailures and failFast.
func ForEach(ref string, items any, body ...Step) Step {
	return System(model.TypeForEach, ref).With("items", items).edit(func(t *model.WorkflowTask) (err error) {
		t.LoopOver, err = build(body)
		return err
	})
}

// DAG starts each member once those that it comes [Step.After] have succeeded.
func DAG(ref string, members ...Step) Step {
	return System(model.TypeDAG, ref).edit(func(t *model.WorkflowTask) (err error) {
		t.Tasks, err = build(members)
		return err
	})
}

// Switch runs the case that the value of an expression names, or else the other steps.
func Switch(ref, value string, cases map[string][]Step, otherwise ...Step) Step {
	return System(model.TypeSwitch, ref).With("value", value).edit(func(t *model.WorkflowTask) (err error) {
		t.EvaluatorType, t.Expression = new("value-param"), new("value")
		for _, name := range slices.Sorted(maps.Keys(cases)) {
			tasks, err := build(cases[name])
			if err != nil {
				return err
			}
			t.DecisionCases = append(t.DecisionCases, model.DecisionCase{Value: name, Tasks: tasks})
		}
		t.DefaultCase, err = build(otherwise)
		return err
	})
}

// As sets the reference name, which must be unique in the workflow.
func (s Step) As(ref string) Step {
	s.ref = ref
	return s
}

// With sets one member of the input, to a value that may hold expressions.
func (s Step) With(key string, value any) Step {
	input := make(map[string]any, len(s.input)+1)
	maps.Copy(input, s.input)
	input[key] = value
	s.input = input
	return s
}

// After names the members of the same [DAG] that this one needs.
func (s Step) After(refs ...string) Step {
	return s.Edit(func(t *model.WorkflowTask) { t.DependsOn = append(t.DependsOn, refs...) })
}

// Edit sets any other field of the task, when it is built.
func (s Step) Edit(change func(*model.WorkflowTask)) Step {
	return s.edit(func(t *model.WorkflowTask) error {
		change(t)
		return nil
	})
}

func (s Step) edit(change func(*model.WorkflowTask) error) Step {
	s.edits = append(slices.Clip(s.edits), change)
	return s
}

func build(steps []Step) (tasks []*model.WorkflowTask, err error) {
	for _, step := range steps {
		task := model.NewWorkflowTask()
		task.TaskReferenceName = step.ref
		if task.InputParameters, err = object(step.input); err != nil {
			return nil, invalid("the input of step %s: %w", step.ref, err)
		}
		for _, change := range step.edits {
			if err := change(task); err != nil {
				return nil, err
			}
		}
		tasks = append(tasks, task)
	}
	return tasks, nil
}
