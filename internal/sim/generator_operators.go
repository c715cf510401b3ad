package sim

import (
	"fmt"
	"strings"

	"github.com/attacca-engine/attacca/model"
)

func (a *generator) choice(at spot) []object {
	task := a.task(at, model.TypeSwitch, a.input())
	switch a.IntN(4) {
	case 0:
		task["type"], task["caseValueParam"] = model.TypeDecision, "pick"
	case 1:
		task["evaluatorType"], task["expression"] = "javascript", a.source("$.pick")
	default:
		task["evaluatorType"], task["expression"] = "value-param", "pick"
	}
	cases, ends := object{}, []string{}
	branch := func() []object {
		if a.chance(0.15) {
			return []object{}
		}
		tasks := a.list(at.depth+1, at.repeats, 2)
		ends = append(ends, refOf(tasks[len(tasks)-1]))
		return tasks
	}
	for _, value := range picks[:a.between(1, 2)] {
		cases[value] = branch()
	}
	task["decisionCases"], task["defaultCase"] = cases, branch()
	if a.chance(0.65) {
		return []object{task}
	}
	join := a.task(at, model.TypeExclusiveJoin, object{})
	join["joinOn"], join["defaultExclusiveJoinTask"] = ends, []string{refOf(task)}
	return []object{task, join}
}

func (a *generator) fork(at spot) []object {
	task := a.task(at, model.TypeForkJoin, object{})
	branches, ends := [][]object{}, []string{}
	for range a.between(2, 3) {
		tasks := a.list(at.depth+1, at.repeats, 2)
		branches = append(branches, tasks)
		if a.chance(0.9) { // a branch may also outlast its join
			last := tasks[len(tasks)-1]
			if body, isLoop := last["loopOver"].([]object); isLoop && last["type"] == model.TypeDoWhile && a.chance(0.3) {
				last = body[0] // which means the loop
			}
			ends = append(ends, refOf(last))
		}
	}
	join := a.task(at, model.TypeJoin, object{})
	task["forkTasks"], join["joinOn"] = branches, ends
	return []object{task, join}
}

func (a *generator) loop(at spot) []object {
	passes, input := a.between(1, max(4-at.depth, 1)), object{}
	task := a.task(at, model.TypeDoWhile, input)
	if a.chance(0.3) {
		passes = a.between(0, passes)
		if items := make([]int, passes); a.chance(0.5) {
			input["_items"] = items
		} else {
			task["items"], input["list"] = "${"+refOf(task)+".input.list}", items
		}
	} else {
		task["loopCondition"] = a.source(fmt.Sprintf("$.%s.iteration < %d", refOf(task), passes))
	}
	// The engine ignores this key. It tells the invariants how many passes to expect.
	input["passes"] = passes
	outside := a.pruned
	if a.chance(a.pruning) {
		input["keepLastN"], a.pruned = a.between(1, 2), true
	}
	task["loopOver"] = a.list(at.depth+1, at.repeats*max(passes, 1), 2)
	a.pruned = outside
	return a.withPolicies(task)
}

func (a *generator) dynamicFork(at spot) []object {
	width := oneOf(a.random, 0, 1, 2, 3, 3, 4, 9/at.repeats)
	// The engine ignores "width", which tells the invariants how many children to expect.
	input := object{"width": width}
	task := a.task(at, model.TypeForkJoinDynamic, input)
	a.spent += width * at.repeats
	children := make([]object, width)
	switch a.IntN(4) {
	case 0:
		for i := range children {
			children[i] = a.forkedTask(fmt.Sprintf("%s_c%d", refOf(task), i))
		}
		input["tasks"], input["inputs"] = children, object{}
		task["dynamicForkTasksParam"], task["dynamicForkTasksInputParamName"] = "tasks", "inputs"
	case 1:
		for i := range children {
			children[i] = object{"taskName": oneOf(a.random, taskTypes...), "referenceName": fmt.Sprintf("%s_c%d", refOf(task), i), "input": a.input()}
		}
		input["list"], task["dynamicForkJoinTasksParam"] = object{"dynamicTasks": children}, "list"
	default:
		for i := range children {
			children[i] = a.input()
			children[i][oneOf(a.random, "optional", "permissive")] = a.chance(0.2)
		}
		input["forkTaskInputs"], input["forkTaskName"] = children, oneOf(a.random, taskTypes...)
		if len(a.below) > 0 && width*at.repeats <= 4 && a.chance(0.5) {
			input["forkTaskName"], input["forkTaskWorkflow"] = "child", a.otherWorkflow(width*at.repeats)
		}
	}
	return []object{task, a.task(at, model.TypeJoin, object{})}
}

// forkedTask writes a task for a dynamic fork's list.
func (a *generator) forkedTask(ref string) object {
	task := object{"name": oneOf(a.random, taskTypes...), "taskReferenceName": ref, "type": model.TypeSimple, "inputParameters": a.input()}
	switch a.IntN(8) {
	case 0:
		task["name"], task["type"], task["inputParameters"] = "pause", model.TypeWait, object{"duration": "1s"}
	case 1:
		task["name"], task["type"] = "nothing", model.TypeNoop
	case 2:
		if a.chance(0.3) {
			task["name"], task["type"], task["inputParameters"] = "stop", model.TypeTerminate, object{"terminationStatus": "FAILED"}
		}
	case 3:
		task["name"], task["type"], task["evaluatorType"], task["expression"] = "choice", model.TypeSwitch, "value-param", "pick"
		task["defaultCase"] = []object{a.forkedTask(ref + "_in")}
	}
	if !strings.HasSuffix(ref, "_in") {
		a.undoable(task, "$$")
	}
	return task
}
