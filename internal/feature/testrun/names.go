package testrun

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
func (b *sandbox) checkMockNames(ctx context.Context, request *model.WorkflowTestRequest, in tested) error {
	for _, name := range slices.Sorted(maps.Keys(request.TaskRefToMockOutput)) {
		if _, _, err := b.findMocked(ctx, name, in); err != nil {
			return fmt.Errorf("taskRefToMockOutput: %w", err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(request.SubWorkflowTestRequest)) {
		node, attempts, err := b.findMocked(ctx, name, in)
		if err != nil {
			return fmt.Errorf("subWorkflowTestRequest: %w", err)
		}
		if node != nil && node.Kind != model.TypeSubWorkflow && node.Kind != model.TypeDynamic {
			return fault.Invalid("subWorkflowTestRequest: the task %.200q is a %s, not a SUB_WORKFLOW", name, node.Kind)
		}
		child, err := b.testedChild(ctx, node, attempts)
		if inner := request.SubWorkflowTestRequest[name]; err == nil && inner != nil && child.plan != nil {
			err = b.checkMockNames(ctx, inner, child)
		}
		if err != nil {
			return fmt.Errorf("subWorkflowTestRequest.%s: %w", name, err)
		}
	}
	return nil
}

// findMocked returns the task and the attempts with a name. There may be neither while a dynamic fork is unreached.
func (b *sandbox) findMocked(ctx context.Context, name string, in tested) (node *plan.Node, attempts []*state.Task, err error) {
	for _, ref := range decider.RefsOf(name) {
		if found := in.plan.Node(ref); found != nil && (ref == name || len(found.Loops) > 0) {
			node = cmp.Or(node, found)
		}
	}
	if attempts, err = b.attemptsOf(ctx, in, decider.RefsOf(name)...); err != nil {
		return nil, nil, err
	}
	attempts = slices.DeleteFunc(attempts, func(t *state.Task) bool { return !decider.IsNamed(t, name) })
	if node != nil || len(attempts) > 0 {
		return node, attempts, nil
	}
	for _, fork := range in.plan.Nodes {
		if !mayFork(fork, name) {
			continue
		}
		if forked, err := b.attemptsOf(ctx, in, fork.Ref); err != nil || len(forked) == 0 {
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

func (b *sandbox) attemptsOf(ctx context.Context, in tested, refs ...string) (attempts []*state.Task, err error) {
	for _, key := range in.runs {
		found, err := b.options.Store.Tasks(ctx, key, state.Select{Refs: refs})
		if err != nil {
			return nil, err
		}
		attempts = append(attempts, found...)
	}
	return attempts, nil
}

// testedChild has no plan for a sub-workflow that never started and that only an expression names.
func (b *sandbox) testedChild(ctx context.Context, node *plan.Node, attempts []*state.Task) (child tested, err error) {
	for _, t := range attempts {
		if t.Child.Key != 0 {
			child.runs = append(child.runs, t.Child.Key)
		}
	}
	if len(child.runs) > 0 {
		return b.testedRuns(ctx, child.runs...)
	}
	if node == nil || node.Task.SubWorkflowParam == nil {
		return child, nil
	}
	view, err := b.options.Catalog.Cached(ctx)
	if err != nil {
		return child, err
	}
	var known *plan.Plan
	switch param := node.Task.SubWorkflowParam; {
	case param.WorkflowDefinition == nil:
		known, err = b.Plans.Of(ctx, view, &model.StartWorkflowRequest{Name: model.Value(param.Name), Version: param.Version})
	case param.WorkflowDefinition.Definition != nil:
		known, err = b.Plans.Of(ctx, view, &model.StartWorkflowRequest{WorkflowDef: param.WorkflowDefinition.Definition})
	}
	if known == nil {
		if errors.Is(err, fault.ErrNotFound) {
			err = nil
		}
		return child, err
	}
	return tested{plan: known}, nil
}

func (b *sandbox) testedRuns(ctx context.Context, keys ...state.Key) (tested, error) {
	run, err := b.options.Store.Run(ctx, keys[0])
	if err != nil {
		return tested{}, err
	}
	p, err := b.Plans.ByHash(ctx, run.Plan)
	return tested{p, keys}, err
}
