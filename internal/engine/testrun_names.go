package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// tested is a definition that a test has mocks for, with the runs that it has had.
type tested struct {
	plan *plan.Plan
	runs []state.Key
}

// checkMockNames refuses a mock that names no task. It comes after the run, which makes up the names in dynamic forks.
func (e *Engine) checkMockNames(ctx context.Context, request *model.WorkflowTestRequest, in tested) error {
	for _, name := range slices.Sorted(maps.Keys(request.TaskRefToMockOutput)) {
		if _, _, err := e.findMocked(ctx, name, in); err != nil {
			return fmt.Errorf("taskRefToMockOutput: %w", err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(request.SubWorkflowTestRequest)) {
		node, records, err := e.findMocked(ctx, name, in)
		if err != nil {
			return fmt.Errorf("subWorkflowTestRequest: %w", err)
		}
		if node != nil && node.Kind != model.TypeSubWorkflow && node.Kind != model.TypeDynamic {
			return fault.Invalid("subWorkflowTestRequest: the task %.200q is a %s, not a SUB_WORKFLOW", name, node.Kind)
		}
		child, err := e.testedChild(ctx, node, records)
		if inner := request.SubWorkflowTestRequest[name]; err == nil && inner != nil && child.plan != nil {
			err = e.checkMockNames(ctx, inner, child)
		}
		if err != nil {
			return fmt.Errorf("subWorkflowTestRequest.%s: %w", name, err)
		}
	}
	return nil
}

// findMocked returns the task and the records with a name. There may be neither while a dynamic fork is unreached.
func (e *Engine) findMocked(ctx context.Context, name string, in tested) (node *plan.Node, records []*state.Task, err error) {
	for _, ref := range decider.RefsOf(name) {
		if found := in.plan.Node(ref); found != nil && (ref == name || len(found.Loops) > 0) {
			node = cmp.Or(node, found)
		}
	}
	if records, err = e.recordsOf(ctx, in, decider.RefsOf(name)...); err != nil {
		return nil, nil, err
	}
	records = slices.DeleteFunc(records, func(t *state.Task) bool { return !decider.IsNamed(t, name) })
	if node != nil || len(records) > 0 {
		return node, records, nil
	}
	for _, fork := range in.plan.Nodes {
		if !mayFork(fork, name) {
			continue
		}
		if forked, err := e.recordsOf(ctx, in, fork.Ref); err != nil || len(forked) == 0 {
			return nil, nil, err
		}
	}
	return nil, nil, fault.Invalid("workflow %s has no task with the reference name %.200q", in.plan.Def.Name, name)
}

// mayFork reports whether a task may make up a name. A fork that is not given a list of tasks starts all names alike.
func mayFork(node *plan.Node, name string) bool {
	listed := model.Value(node.Task.DynamicForkTasksParam)+model.Value(node.Task.DynamicForkJoinTasksParam) != ""
	return node.Kind == model.TypeForkJoinDynamic && (listed || strings.HasPrefix(name, "_"))
}

func (e *Engine) recordsOf(ctx context.Context, in tested, refs ...string) (records []*state.Task, err error) {
	for _, key := range in.runs {
		found, err := e.Store.Tasks(ctx, key, state.Select{Refs: refs})
		if err != nil {
			return nil, err
		}
		records = append(records, found...)
	}
	return records, nil
}

// testedChild has no plan for a sub-workflow that never started and that only an expression names.
func (e *Engine) testedChild(ctx context.Context, node *plan.Node, records []*state.Task) (child tested, err error) {
	for _, t := range records {
		if t.Child.Key != 0 {
			child.runs = append(child.runs, t.Child.Key)
		}
	}
	if len(child.runs) > 0 {
		return e.testedRuns(ctx, child.runs...)
	}
	if node == nil || node.Task.SubWorkflowParam == nil {
		return child, nil
	}
	view, err := e.Catalog.Cached(ctx)
	if err != nil {
		return child, err
	}
	var known *knownPlan
	switch param := node.Task.SubWorkflowParam; {
	case param.WorkflowDefinition == nil:
		known, err = e.registeredPlan(ctx, view, model.Value(param.Name), param.Version)
	case param.WorkflowDefinition.Definition != nil:
		known, err = e.freeze(ctx, view, param.WorkflowDefinition.Definition)
	}
	if known == nil {
		if errors.Is(err, fault.ErrNotFound) {
			err = nil
		}
		return child, err
	}
	return tested{plan: known.Plan}, nil
}

func (e *Engine) testedRuns(ctx context.Context, keys ...state.Key) (tested, error) {
	run, err := e.Store.Run(ctx, keys[0])
	if err != nil {
		return tested{}, err
	}
	p, err := e.plan(ctx, run.Plan)
	return tested{p, keys}, err
}
