package sim

import (
	"fmt"

	"github.com/attacca-engine/attacca/model"
)

const maxNesting = 3

// author writes the tasks of one definition, until their cost reaches its budget.
type author struct {
	*library
	below         []*shelf
	budget, spent int
	refs          []string
}

// spot is where a task will stand: how deep, and how often the loops around it repeat it.
type spot struct{ depth, repeats int }

// taskKind writes one task, or an operator with the join that goes with it.
type taskKind struct {
	weight int
	nests  bool
	write  func(a *author, at spot) []object
}

func taskKinds() []taskKind {
	return []taskKind{
		{10, false, (*author).worker}, {1, false, (*author).dynamic}, {2, false, (*author).http}, {3, false, (*author).wait},
		{3, false, (*author).script}, {2, false, (*author).builtin}, {8, false, (*author).subWorkflow},
		{1, false, (*author).startWorkflow}, {4, false, (*author).dynamicFork}, {4, false, (*author).event},
		{4, false, (*author).pull},
		{4, true, (*author).choice}, {5, true, (*author).fork}, {5, true, (*author).loop},
		{3, true, (*author).forEach}, {3, true, (*author).dag},
	}
}

func (a *author) list(depth, repeats, most int) (tasks []object) {
	var options []taskKind
	for i, kind := range taskKinds() {
		for range kind.weight * a.leaning[i] {
			options = append(options, kind)
		}
	}
	for count := a.between(1, most); count > 0 && (tasks == nil || a.spent < a.budget); {
		if kind := oneOf(a.dice, options...); !kind.nests || depth < maxNesting && a.spent < a.budget {
			tasks = append(tasks, kind.write(a, spot{depth, repeats})...)
			count--
		}
	}
	return tasks
}

// task has what every kind shares.
func (a *author) task(at spot, taskType string, input object) object {
	ref := fmt.Sprintf("t%d", len(a.refs)+1)
	a.refs, a.spent = append(a.refs, ref), a.spent+at.repeats
	task := object{"name": "own_" + ref, "taskReferenceName": ref, "type": taskType, "inputParameters": input}
	if a.chance(a.tolerance) {
		task[oneOf(a.dice, "optional", "permissive")] = true
	}
	return task
}

func refOf(task object) string { return task["taskReferenceName"].(string) }

// governed now and then gives a system task retries and timeouts.
func (a *author) governed(task object) []object {
	if a.chance(a.governance) {
		task["taskDefinition"] = a.policies(task["name"].(string))
	}
	return []object{task}
}

// pick is an expression that mostly gives one of picks.
func (a *author) pick() string {
	if len(a.refs) > 0 && a.chance(0.5) {
		return "${" + oneOf(a.dice, a.refs...) + ".output.pick}"
	}
	return oneOf(a.dice, "${workflow.input.pick}", "${workflow.variables.pick}")
}

func (a *author) input() object {
	input := object{"pick": a.pick()}
	if a.chance(0.3) {
		input["pad"] = oneOf(a.dice, "${workflow.input.pad}", padding(a.dice))
	}
	return input
}

func (a *author) source(form string) string {
	if a.chance(0.06) {
		return brokenScript
	}
	return form
}

func (a *author) worker(at spot) []object {
	task := a.task(at, model.TypeSimple, a.input())
	task["name"] = oneOf(a.dice, taskTypes...)
	if a.chance(0.1) {
		task["startDelay"] = 1
	}
	return []object{task}
}

func (a *author) dynamic(at spot) []object {
	task := a.task(at, model.TypeDynamic, object{"run": oneOf(a.dice, "alpha", "beta", model.TypeNoop, "${workflow.input.task}")})
	task["dynamicTaskNameParam"] = "run"
	return []object{task}
}

func (a *author) http(at spot) []object {
	task := a.task(at, model.TypeHTTP, object{"uri": "http://remote.invalid/", "method": "POST", "body": a.input()})
	task["asyncComplete"] = a.chance(0.2)
	return a.governed(task)
}

func (a *author) wait(at spot) []object {
	if a.chance(0.25) {
		return a.governed(a.task(at, model.TypeHuman, object{}))
	}
	return a.governed(a.task(at, model.TypeWait, oneOf(a.dice, object{}, object{"duration": "1s"}, object{"until": "2020-01-01"})))
}

func (a *author) script(at spot) []object {
	form := oneOf(a.dice, [3]string{model.TypeInline, "expression", "$.pick"},
		[3]string{model.TypeLambda, "scriptExpression", "return $.pick"}, [3]string{model.TypeJQ, "queryExpression", ".pick"})
	input := a.input()
	input[form[1]] = a.source(form[2])
	return a.governed(a.task(at, form[0], input))
}

func (a *author) builtin(at spot) []object {
	if at.depth == 0 || a.chance(0.6) {
		input := a.input()
		task := a.task(at, oneOf(a.dice, model.TypeSetVariable, model.TypeSetVariable, model.TypeNoop), input)
		input[signature+refOf(task)] = true
		return []object{task}
	}
	task := a.task(at, model.TypeTerminate, object{"terminationStatus": oneOf(a.dice, "COMPLETED", "FAILED", "TERMINATED")})
	delete(task, "optional")
	return []object{task}
}

// otherWorkflow names an earlier workflow that the budget can bear to run so many times.
func (a *author) otherWorkflow(times int) string {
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

func (a *author) subWorkflow(at spot) []object {
	if len(a.below) == 0 {
		return a.worker(at)
	}
	task := a.task(at, model.TypeSubWorkflow, a.input())
	param := object{"name": a.otherWorkflow(at.repeats), "version": oneOf(a.dice, 0, 1)}
	if a.chance(0.1) {
		inner := &author{library: a.library, budget: 2}
		param = object{"name": "inline", "workflowDefinition": object{"name": "inline", "tasks": inner.list(maxNesting, 1, 2)}}
	}
	task["subWorkflowParam"], task["startDelay"] = param, oneOf(a.dice, 0, 0, 0, 0, 1)
	return a.governed(task)
}

func (a *author) startWorkflow(at spot) []object {
	if len(a.below) == 0 {
		return a.worker(at)
	}
	request := object{"name": a.otherWorkflow(at.repeats), "input": a.input()}
	addIdempotency(a.dice, request)
	return a.governed(a.task(at, model.TypeStartWorkflow, object{"startWorkflow": request}))
}

// addIdempotency now and then gives a start request a key, which spells out the strategy that goes with it.
func addIdempotency(d dice, request object) {
	if d.chance(0.25) {
		strategy := oneOf(d, "FAIL", "RETURN_EXISTING", "FAIL_ON_RUNNING")
		request["idempotencyKey"], request["idempotencyStrategy"] = strategy, strategy
	}
}
