package decider

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

const importedFlow = `define {name: w, tasks: [{ref: a},
  {ref: fork, type: FORK_JOIN, forkTasks: [[{ref: b}], [{ref: c, optional: true}]]}, {ref: join, type: JOIN, joinOn: [b, c]},
  {ref: pick, type: SWITCH, evaluatorType: value-param, expression: v, inputParameters: {v: x}, decisionCases: {x: [{ref: d}]}},
  {ref: loop, type: DO_WHILE, evaluatorType: value-param, loopCondition: again, inputParameters: {again: false}, loopOver: [{ref: e}]},
  {ref: fan, type: FORK_JOIN_DYNAMIC, inputParameters: {forkTaskName: part, forkTaskInputs: [{}]}}, {ref: gather, type: JOIN}, {ref: z}]}`

// importedRecords are all that Conductor keeps of a run of importedFlow.
var importedRecords = []struct{ name, taskType, input string }{
	{"a", "a", `{}`}, {"fork", "FORK", `{}`}, {"b", "b", `{}`}, {"c", "c", `{}`}, {"join", "JOIN", `{"joinOn":["b","c"]}`},
	{"pick", "SWITCH", `{"case":"x","hasChildren":"true"}`}, {"d", "d", `{}`}, {"loop", "DO_WHILE", `{}`}, {"e__1", "e", `{}`},
	{"fan", "FORK", `{"forkedTasks":["part"]}`}, {"part", "part", `{}`}, {"gather", "JOIN", `{}`}, {"z", "z", `{}`},
}

var importedStatuses = []model.TaskStatus{
	model.TaskCompleted, model.TaskScheduled, model.TaskInProgress, model.TaskFailed, model.TaskTimedOut, model.TaskCanceled, model.TaskSkipped, model.TaskCompletedWithErrors,
}

// conductorRecords reads two bytes for each record: which it is, and its status. The second's top bit marks it as executed.
func conductorRecords(history []byte) (records []*model.Task) {
	for i := 0; i+1 < len(history); i += 2 {
		shape := importedRecords[int(history[i])%len(importedRecords)]
		ref := strings.TrimSuffix(shape.name, "__1")
		records = append(records, &model.Task{
			TaskID: fmt.Sprint("t", i), Seq: i/2 + 1, ReferenceTaskName: shape.name, TaskType: shape.taskType, InputData: model.Object(shape.input), Iteration: 1,
			Status: importedStatuses[int(history[i+1])%len(importedStatuses)], Executed: history[i+1] >= 128,
			WorkflowTask: &model.WorkflowTask{Name: ref, TaskReferenceName: ref, Type: model.TypeSimple},
		})
	}
	return records
}

func FuzzAnImportIsRefusedOrGoesOn(f *testing.F) {
	var history []byte
	for record := range importedRecords {
		history = append(history, byte(record), 0)
		for at := max(len(history)-5, 1); at < len(history); at += 2 { // the last three records
			for status := range importedStatuses {
				varied := slices.Clone(history)
				varied[at] = byte(status)
				f.Add(varied)
			}
		}
	}
	f.Fuzz(func(t *testing.T, history []byte) {
		p := &player{memory: newMemory(t)}
		p.play(importedFlow)
		record := &model.Workflow{WorkflowID: "run", Status: model.WorkflowRunning, StartTime: epoch, Tasks: conductorRecords(history)}
		if _, err := p.apply(&Import{Key: epoch << state.KeyCounterBits, Record: record, Plan: p.plan}); errors.Is(err, fault.ErrInvalid) {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		done := map[string]int{}
		for _, attempt := range p.tasks {
			if attempt.Status == model.TaskCompleted {
				done[attempt.Name()] = attempt.N
			}
		}
		var log []string
		for _, task := range record.Tasks {
			log = append(log, fmt.Sprintf("imported %s %s, executed: %v\n", task.ReferenceTaskName, task.Status, task.Executed))
		}
		for !p.run.Status.Terminal() {
			command := p.nextMove()
			if command == nil || len(log) > len(history)+100 {
				t.Fatalf("the run is stranded:\n%s", strings.Join(log, ""))
			}
			log = append(log, p.do(command))
		}
		for name, n := range done {
			if p.named(name).N != n {
				t.Fatalf("%s is repeated:\n%s", name, strings.Join(log, ""))
			}
		}
	})
}

// nextMove is what the engine or a willing worker would do next, or nil.
func (p *player) nextMove() Command {
	if p.run.Busy() {
		return Continue{}
	}
	for _, n := range slices.Sorted(maps.Keys(p.work)) {
		if p.work[n].Ready {
			return &Update{N: n, Result: &model.TaskResult{Status: model.TaskCompleted}}
		}
	}
	n, due := p.nextDue()
	if due == 0 {
		return nil
	}
	p.now = max(p.now, due)
	return Check{N: n}
}
