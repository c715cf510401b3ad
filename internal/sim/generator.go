package sim

import (
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/model"
)

const maxNesting = 3

// generator writes the tasks of one definition, until their cost reaches its budget.
type generator struct {
	*library
	below         []*workflow
	budget, spent int
	refs          []string
	// pruned is true inside a loop with keepLastN.
	pruned bool
}

// spot is where a task will stand: how deep, and how often the loops around it repeat it.
type spot struct{ depth, repeats int }

// taskKind writes one task, or an operator with the join that goes with it.
type taskKind struct {
	weight int
	nests  bool
	write  func(a *generator, at spot) []object
}

func taskKinds() []taskKind {
	return []taskKind{
		{10, false, (*generator).worker}, {1, false, (*generator).dynamic}, {2, false, (*generator).http}, {1, false, (*generator).poll}, {3, false, (*generator).wait},
		{3, false, (*generator).script}, {2, false, (*generator).builtin}, {8, false, (*generator).subWorkflow},
		{1, false, (*generator).startWorkflow}, {4, false, (*generator).dynamicFork}, {4, false, (*generator).event},
		{4, false, (*generator).pull}, {2, false, (*generator).await},
		{4, true, (*generator).choice}, {5, true, (*generator).fork}, {5, true, (*generator).loop},
		{3, true, (*generator).forEach}, {3, true, (*generator).dag},
	}
}

func (a *generator) list(depth, repeats, most int) (tasks []object) {
	var options []taskKind
	for i, kind := range taskKinds() {
		options = append(options, slices.Repeat([]taskKind{kind}, kind.weight*a.bias[i])...)
	}
	if a.models {
		options = append(options, slices.Repeat([]taskKind{{write: (*generator).chat}}, len(options)/2)...)
	}
	if a.agents {
		options = append(options, slices.Repeat([]taskKind{{write: (*generator).agent}}, len(options)/3)...)
	}
	if a.webhooks {
		options = append(options, slices.Repeat([]taskKind{{write: (*generator).webhookWait}}, len(options)/2)...)
	}
	for count := a.between(1, most); count > 0 && (tasks == nil || a.spent < a.budget); {
		if kind := oneOf(a.random, options...); !kind.nests || depth < maxNesting && a.spent < a.budget {
			tasks = append(tasks, kind.write(a, spot{depth, repeats})...)
			count--
		}
	}
	for _, task := range tasks {
		a.undoable(task, "$")
	}
	return tasks
}

// task has what every kind shares.
func (a *generator) task(at spot, taskType string, input object) object {
	ref := fmt.Sprintf("t%d", len(a.refs)+1)
	a.refs, a.spent = append(a.refs, ref), a.spent+at.repeats
	task := object{"name": "own_" + ref, "taskReferenceName": ref, "type": taskType, "inputParameters": input}
	if a.chance(a.optionalRate) {
		task[oneOf(a.random, "optional", "permissive")] = true
	}
	return task
}

func refOf(task object) string { return task["taskReferenceName"].(string) }

// withPolicies now and then gives a system task retries and timeouts.
func (a *generator) withPolicies(task object) []object {
	if a.chance(a.policyRate) {
		task["taskDefinition"] = a.policies(task["name"].(string))
	}
	return []object{task}
}

// pick is an expression that mostly gives one of picks.
func (a *generator) pick() string {
	if len(a.refs) > 0 && a.chance(0.5) {
		return "${" + oneOf(a.random, a.refs...) + ".output.pick}"
	}
	return oneOf(a.random, "${workflow.input.pick}", "${workflow.variables.pick}")
}

func (a *generator) input() object {
	input := object{"pick": a.pick()}
	if a.chance(0.3) {
		input["pad"] = oneOf(a.random, "${workflow.input.pad}", padding(a.random))
	}
	return input
}

func (a *generator) source(form string) string {
	if a.chance(0.06) {
		return brokenScript
	}
	return form
}

func (a *generator) worker(at spot) []object {
	task := a.task(at, model.TypeSimple, a.input())
	task["name"] = oneOf(a.random, taskTypes...)
	if a.chance(0.1) {
		task["startDelay"] = 1
	}
	return []object{task}
}

func (a *generator) dynamic(at spot) []object {
	task := a.task(at, model.TypeDynamic, object{"run": oneOf(a.random, "alpha", "beta", model.TypeNoop, "${workflow.input.task}")})
	task["dynamicTaskNameParam"] = "run"
	return []object{task}
}

func (a *generator) http(at spot) []object {
	task := a.task(at, model.TypeHTTP, object{"uri": "http://remote.invalid/", "method": "POST", "body": a.input()})
	task["asyncComplete"] = a.chance(0.2)
	return a.withPolicies(task)
}

func (a *generator) wait(at spot) []object {
	if a.chance(0.25) {
		return a.withPolicies(a.task(at, model.TypeHuman, a.humanInput()))
	}
	return a.withPolicies(a.task(at, model.TypeWait, oneOf(a.random, object{}, object{"duration": "1s"}, object{"until": "2020-01-01"})))
}

func (a *generator) script(at spot) []object {
	form := oneOf(a.random, [3]string{model.TypeInline, "expression", "$.pick"},
		[3]string{model.TypeLambda, "scriptExpression", "return $.pick"}, [3]string{model.TypeJQ, "queryExpression", ".pick"})
	input := a.input()
	input[form[1]] = a.source(form[2])
	return a.withPolicies(a.task(at, form[0], input))
}

func (a *generator) builtin(at spot) []object {
	if at.depth == 0 || a.chance(0.6) {
		input := a.input()
		task := a.task(at, oneOf(a.random, model.TypeSetVariable, model.TypeSetVariable, model.TypeNoop), input)
		input[signature+refOf(task)] = true
		return []object{task}
	}
	task := a.task(at, model.TypeTerminate, object{"terminationStatus": oneOf(a.random, "COMPLETED", "FAILED", "TERMINATED")})
	delete(task, "optional")
	return []object{task}
}

// otherWorkflow names an earlier workflow that the budget can bear to run so many times.
func (a *generator) otherWorkflow(times int) string {
	if len(a.below) == 0 || a.chance(0.04) {
		return missingWorkflow
	}
	s := a.below[max(a.IntN(len(a.below)), a.IntN(len(a.below)))]
	if s.cost*times > a.budget {
		s = a.below[0]
	}
	a.spent += s.cost * times
	return s.name
}

func (a *generator) subWorkflow(at spot) []object {
	if len(a.below) == 0 {
		return a.worker(at)
	}
	task := a.task(at, model.TypeSubWorkflow, a.input())
	param := object{"name": a.otherWorkflow(at.repeats), "version": oneOf(a.random, 0, 1)}
	if a.neighbour != "" && a.chance(0.7) {
		param["namespace"] = a.neighbour
	}
	if a.chance(0.1) {
		inner := &generator{library: a.library, budget: 2}
		param = object{"name": "inline", "workflowDefinition": object{"name": "inline", "tasks": inner.list(maxNesting, 1, 2)}}
	}
	task["subWorkflowParam"], task["startDelay"] = param, oneOf(a.random, 0, 0, 0, 0, 1)
	return a.withPolicies(task)
}

func (a *generator) startWorkflow(at spot) []object {
	if len(a.below) == 0 {
		return a.worker(at)
	}
	request := object{"name": a.otherWorkflow(at.repeats), "input": a.input()}
	addIdempotency(a.random, request)
	return a.withPolicies(a.task(at, model.TypeStartWorkflow, object{"startWorkflow": request}))
}

// addIdempotency now and then gives a start request a key, which spells out the strategy that goes with it.
func addIdempotency(d random, request object) {
	if d.chance(0.25) {
		strategy := oneOf(d, "FAIL", "RETURN_EXISTING", "FAIL_ON_RUNNING")
		request["idempotencyKey"], request["idempotencyStrategy"] = strategy, strategy
	}
}
