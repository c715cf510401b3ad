package agent

import (
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/agent/step"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

type tasks = []*model.WorkflowTask

// The variables that the routes for stopping and signalling set.
const (
	StopVariable   = "_stop_requested"
	SignalVariable = "_signal_injection"
)

// LoopCondition is that of each of an agent's loops.
const LoopCondition = "$.again === true && !$.while.includes(false)"

// approvalForm is the form of the answer to an approval.
var approvalForm = jsonv.Raw(`{"type":"object","required":["approved"],"properties":{"approved":{"type":"boolean","default":true},"reason":{"type":"string"}}}`)

func object(pairs ...any) *jsonv.Object { return jsonv.NewObject(pairs...) }

// out is the expression for a key of a task's output.
func out(ref, key string) string { return "${" + ref + ".output." + key + "}" }

func runInput(key string) string { return "${workflow.input." + key + "}" }

func variable(name string) string { return "${workflow.variables." + name + "}" }

func literals(texts []string) []any {
	list := []any{}
	for _, text := range texts {
		list = append(list, expr.Literal(text))
	}
	return list
}

// newTask is named as its ref, so that a task definition can be registered for it alone.
func newTask(taskType, ref string, input *jsonv.Object) *model.WorkflowTask {
	task := model.NewWorkflowTask()
	task.Name, task.TaskReferenceName, task.Type, task.InputParameters = ref, ref, taskType, jsonv.Encode(input.Clone())
	return task
}

func stepTask(name, ref string, input *jsonv.Object) *model.WorkflowTask {
	return newTask(model.TypeAgentStep, ref, object(step.Key, name).SetAll(input))
}

// branch runs then if an expression has a value, and otherwise the rest.
func branch(ref, expression, value string, then tasks, otherwise ...*model.WorkflowTask) *model.WorkflowTask {
	task := switchOn(ref, expression)
	task.DecisionCases, task.DefaultCase = model.DecisionCases{{Value: value, Tasks: then}}, otherwise
	return task
}

func switchOn(ref, expression string) *model.WorkflowTask {
	task := newTask(model.TypeSwitch, ref, object("value", expression))
	task.EvaluatorType, task.Expression = new("value-param"), new("value")
	return task
}

// loop repeats its body while its last step says so, and none of some expressions is false. So it ends if that step is skipped.
func loop(ref, last string, body tasks, while ...any) *model.WorkflowTask {
	task := newTask(model.TypeDoWhile, ref, object("again", out(last, "again"), "while", append([]any{}, while...)))
	task.LoopCondition, task.LoopOver = new(LoopCondition), body
	return task
}

func terminate(ref string, status model.WorkflowStatus, reason string, output *jsonv.Object) *model.WorkflowTask {
	return newTask(model.TypeTerminate, ref, object("terminationStatus", string(status), "terminationReason", reason, "workflowOutput", output.Clone()))
}

// approval goes on only if a person says yes. Any other answer leads to refused.
func (b *builder) approval(ref string, input *jsonv.Object, refused *model.WorkflowTask) tasks {
	input.SetAll(b.whoAnswers()).Set("form", approvalForm)
	return tasks{
		newTask(model.TypeHuman, ref, input),
		branch(ref+"_answer", out(ref, "approved"), "true", tasks{newTask(model.TypeNoop, ref+"_given", nil)}, refused),
	}
}

// whoAnswers has the inputs that each of the agent's HUMAN tasks shares.
func (b *builder) whoAnswers() *jsonv.Object {
	if b.assignees == nil {
		return object()
	}
	return object(kind.Assignees, literals(b.assignees))
}

// ownDefinition keeps a task from taking the retries and timeouts of a worker that happens to have its name.
func ownDefinition(name string, retries int64) *model.TaskDef {
	def := model.NewTaskDef()
	def.Name, def.RetryCount, def.RetryLogic, def.RetryDelaySeconds = name, int(retries), model.RetryLinearBackoff, 2
	def.TimeoutPolicy, def.ResponseTimeoutSeconds = model.TimeoutRetry, 0
	return def
}

// worker returns a task for a worker, and notes that the agent needs it.
func (b *builder) worker(name, ref string, input *jsonv.Object) *model.WorkflowTask {
	b.needWorker(name, nil)
	task := newTask(model.TypeSimple, ref, input)
	task.Name = name
	return task
}

func (b *builder) needWorker(name string, credentials []string) {
	at := slices.IndexFunc(*b.workers, func(def *model.TaskDef) bool { return def.Name == name })
	if at < 0 {
		at, *b.workers = len(*b.workers), append(*b.workers, ownDefinition(name, usualRetries))
	}
	def := (*b.workers)[at]
	def.ResponseTimeoutSeconds = model.NewTaskDef().ResponseTimeoutSeconds
	def.RuntimeMetadata = slices.Compact(slices.Sorted(slices.Values(slices.Concat(def.RuntimeMetadata, credentials))))
}

// callback returns the task of a position, if that has one.
func (b *builder) callback(position string, input *jsonv.Object) tasks {
	name := b.callbacks[position]
	if name == "" {
		return nil
	}
	return tasks{b.worker(name, b.ref(position), object("callback_position", position, "agent_name", b.name).SetAll(input))}
}

// askStoppers returns the tasks of stopWhen and termination, and the expressions for their answers.
func (b *builder) askStoppers(result string) (asking tasks, answers []any) {
	answers = []any{}
	for i, name := range b.stoppers {
		ref := b.ref(fmt.Sprint("stopper_", i+1))
		asking = append(asking, b.worker(name, ref, object("result", result, "iteration", out(b.loopRef, "iteration"))))
		answers = append(answers, out(ref, "should_continue"))
	}
	return asking, answers
}
