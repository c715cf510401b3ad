package sim

import (
	"context"
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/model"
)

const (
	// answerer is the workflow that a handler starts for each question. Its event completes a task of the run that asked.
	answerer = "answerer"
	// outsideEvent is published through the API, and reaches runs by their correlation id.
	outsideEvent = "conductor:outside"
)

// event writes an EVENT task and, unless that waits itself, a WAIT for its answer, which may come early.
// Their refs differ from all others, so that no answer meets a worker's task or an operator in another version.
func (a *generator) event(at spot) []object {
	own := func(taskType string, input object) object {
		task := a.task(at, taskType, input)
		task["taskReferenceName"] = fmt.Sprintf("e%d", len(a.refs))
		a.refs[len(a.refs)-1] = refOf(task)
		return task
	}
	var tasks []object
	for range oneOf(a.random, 0, 0, 2) { // events that leave together, so that one could overtake the other
		remark := own(model.TypeEvent, object{"id": "${CPEWF_TASK_ID}", "level": answeredLevels})
		remark["sink"], tasks = "conductor:ask", append(tasks, remark)
	}
	input := a.input()
	input["id"], input["level"] = "${CPEWF_TASK_ID}", a.IntN(4)
	ask := own(model.TypeEvent, input)
	ask["sink"], ask["asyncComplete"], ask["startDelay"] = "conductor:ask", a.chance(0.3), oneOf(a.random, 0, 0, 0, 0, 1)
	tasks = append(tasks, a.withPolicies(ask)...)
	if ask["asyncComplete"] == false && a.chance(0.7) {
		if a.chance(0.6) {
			tasks = append(tasks, a.worker(at)...)
		}
		tasks = append(tasks, a.withPolicies(own(model.TypeWait, object{}))...)
	}
	input["ref"] = refOf(tasks[len(tasks)-1])
	a.spent += at.repeats
	return tasks
}

func (w *world) registerHandlers() {
	w.saveWorkflow(object{"name": answerer, "tasks": []object{{
		"name": "answer", "taskReferenceName": "answer", "type": model.TypeEvent, "sink": "conductor",
		"inputParameters": object{"to": "${workflow.input.from}", "ref": "${workflow.input.ref}", "level": "${workflow.input.level}"},
	}}})
	note := func(key, value, list string) object {
		return action(model.ActionUpdateVariables, object{key: value, "appendArray": true, "variables": object{list: []string{"${id}"}}})
	}
	for _, s := range w.library.workflows {
		asked := "conductor:" + s.name + ":ask"
		w.handle("note "+s.name, asked, "", note("workflowId", "${workflowInstanceId}", "asked"))
		w.handle("answer "+s.name, asked, fmt.Sprint("$.level < ", answeredLevels), action(model.ActionStartWorkflow, object{
			"name": answerer, "input": object{"from": "${workflowInstanceId}", "ref": "${ref}", "level": "${level}"},
		}))
	}
	answer := object{"workflowId": "${to}", "taskRefName": "${ref}", "output": object{"pick": "b"}}
	w.handle("accept", "conductor:answerer:answer", "", action(model.ActionCompleteTask, answer))
	w.handle("refuse", "conductor:answerer:answer", "$.level < 1", action(model.ActionFailTask, answer))
	w.handle("tell", outsideEvent, "", note("correlationId", "${key}", "told"),
		action(model.ActionCompleteTask, object{"correlationId": "${key}", "taskRefName": "${ref}"}))
}

// answeredLevels is the level from which a question's condition is false.
const answeredLevels = 3

func action(kind model.ActionType, details object) object {
	return object{"action": kind, string(kind): details}
}

func (w *world) handle(name, event, condition string, actions ...object) {
	handler := object{"name": name, "event": event, "condition": condition, "active": true, "actions": actions}
	w.save(handler, func(ctx context.Context, c *catalog.Catalog) error {
		return c.CreateHandler(ctx, decode(handler, new(model.EventHandler)))
	})
}

// publishEvent is the client that publishes events. It repeats itself after an outage, and sometimes without one.
func (w *world) publishEvent() {
	w.sleep(w.between(300, 3000))
	if w.recovering {
		return
	}
	id := fmt.Sprintf("told-%08x", w.Uint32())
	request := &model.PublishRequest{Event: outsideEvent, ID: id, Payload: encode(object{
		"id": id, "key": oneOf(w.random, picks...), "ref": fmt.Sprintf("e%d", w.between(1, 5)),
	})}
	for tries := 0; tries < 3 && !w.over; tries++ {
		err := w.call("publish "+id, func(ctx context.Context, _ *engine.Engine) error {
			reply, err := w.current.node.events.Publish(ctx, request)
			if err == nil && !reply.Duplicate && w.sentEvents.told[id] {
				w.fail(onceEach, "%s was accepted twice", id)
			}
			return err
		})
		w.sentEvents.told[id] = w.sentEvents.told[id] || err == nil
		if !errors.Is(err, fault.ErrUnavailable) && w.chance(0.7) {
			return
		}
	}
}
