package sim

import (
	"context"
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/model"
)

// The jobs are a diamond, of which only the first awaits nothing.
var (
	jobNames = []string{"source", "left", "right", "sink"}
	nights   = []string{"2026-03-01", "2026-03-02"}
)

func (a *generator) await(at spot) []object {
	input := object{"name": jobNames[0], "partition": oneOf(a.random, nights...), "startIfMissing": a.chance(0.5), "timeoutSeconds": oneOf(a.random, 0, 0, 2)}
	if a.neighbour != "" && a.chance(0.5) {
		input["namespace"] = a.neighbour
	}
	return a.withPolicies(a.task(at, model.TypeAwaitWorkflow, input))
}

func (w *world) registerJobs() {
	l := w.library
	await := func(name string, input object) object {
		input["name"], input["startIfMissing"] = name, l.chance(0.5)
		return object{"name": "await", "taskReferenceName": fmt.Sprint(name, input["namespace"] != nil), "type": model.TypeAwaitWorkflow, "inputParameters": input}
	}
	work := object{"name": taskTypes[0], "taskReferenceName": "work"}
	inner := object{"name": "inner", "tasks": []object{await("source", object{"offsetDays": oneOf(l.random, 0, 0, -1)})}}
	tasks := [][]object{
		{work},
		{await("source", object{}), work},
		{{"name": "sub", "taskReferenceName": "sub", "type": model.TypeSubWorkflow, "subWorkflowParam": object{"name": "inner", "workflowDefinition": inner}}},
		{await("left", object{}), await("right", object{})},
	}
	if l.neighbour != "" {
		tasks[3] = append(tasks[3], await("right", object{"namespace": l.neighbour}))
	}
	for i, name := range jobNames {
		w.saveWorkflow(object{"name": name, "version": 1, "tasks": tasks[i], "sharedWith": []string{"*"}})
	}
}

func jobActors(p profile) int {
	if p.jobs {
		return 2
	}
	return 0
}

// runJobs is the client that starts jobs, mostly those that have no run yet, and redoes them.
func (w *world) runJobs() {
	w.sleep(w.between(20, 600))
	p := state.Partition{Workflow: oneOf(w.random, jobNames...), Name: oneOf(w.random, nights...)}
	switch {
	case w.recovering:
	case w.oracle.current(p) == nil || w.chance(0.1):
		w.startJob(p)
	case w.chance(0.3):
		w.redo(p)
	}
}

func (w *world) startJob(p state.Partition) {
	_ = w.call("start "+p.Workflow+" "+p.Name, func(ctx context.Context, e *engine.Engine) error {
		_, err := e.Start(ctx, &model.StartWorkflowRequest{Name: p.Workflow, Partition: p.Name})
		return err
	})
}

func (w *world) redo(p state.Partition) {
	request := &model.RedoRequest{WorkflowName: p.Workflow, Partition: p.Name, Downstream: w.chance(0.8)}
	before := slices.Clone(w.partitions.consumptions)
	var runs []model.RedoneRun
	w.partitions.unanswered++
	err := w.call("redo "+p.Workflow+" "+p.Name, func(ctx context.Context, _ *engine.Engine) (err error) {
		runs, err = w.current.node.partitions.Redo(ctx, request, "")
		return err
	})
	if err == nil || fault.IsRefusal(err) {
		w.partitions.unanswered--
	}
	if err != nil {
		return
	}
	w.tally["redo"]++
	w.partitions.redone = append(w.partitions.redone, runs...)
	if !request.Downstream {
		before = nil
	} else if len(runs) > 1 {
		w.tally["redo downstream"]++
	}
	if err := w.checkRedo(runs, before); err != nil {
		w.fail(redoneOnce, "%v", err)
	}
}

// feedAwaits starts, in the recovery, the runs that tasks would otherwise wait for without end.
func (w *world) feedAwaits() {
	w.sleep(w.between(100, 700))
	for _, t := range w.oracle.openTasks((*state.Task).Awaits) {
		owner, p := w.ownerOf(t.Await.Partition)
		if owner == nil || !w.recovering {
			continue
		}
		if r := owner.oracle.current(p); r == nil && !t.Await.StartIfMissing || r != nil && !r.open() && r.Status != model.WorkflowCompleted {
			owner.startJob(p)
		}
	}
}

// ownerOf returns the world of a partition, if that exists, and the partition as it is named there.
func (w *world) ownerOf(p state.Partition) (*world, state.Partition) {
	if p.Namespace == "" {
		return w, p
	}
	return w.worldOf(p.Namespace), p.SeenFrom(p.Namespace)
}
