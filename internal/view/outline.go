package view

import (
	"context"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// maxTaskGroups is far above what a definition needs. Forks that fork again make up refs without bound.
const maxTaskGroups = 20000

// Outline shows a run of any size in brief.
func (v *Reader) Outline(ctx context.Context, id string) (outline *model.Outline, err error) {
	err = rereading(func() error {
		// The header is read first, so that an outline that says the run has ended is its last.
		run, err := v.runs.Header(ctx, id)
		if err != nil {
			return err
		}
		return v.runs.Read(ctx, run.Key, func(source graph.Source) {
			writer := render.NewWriter(source, run)
			outline = &model.Outline{
				WorkflowID: run.ID, WorkflowName: run.Name, WorkflowVersion: run.Version, Status: run.Status,
				StartTime: run.StartTime, UpdateTime: run.UpdateTime, EndTime: run.EndTime,
				CorrelationID: run.CorrelationID, ParentWorkflowID: run.ParentID, ParentNamespace: run.Caller.Namespace, ReasonForIncompletion: run.Reason, Labels: run.Labels,
				Compensation: run.Undo.Status, EndingAs: run.Undo.Ending.Status, TokenUsage: run.Tokens.All(),
				Partition: run.Partition, Schedule: run.Origin.Schedule, Event: run.Origin.Event, WorkflowDefinition: source.Plan(run.Plan).Frozen,
				Steps: stepsOf(source, writer, graph.Must(v.store.GroupTasks(ctx, run, maxTaskGroups))),
			}
			if run.Origin.Event != "" {
				outline.MessageID = writer.MessageIn(run.Input)
			}
		})
	})
	return outline, err
}

// stepsOf takes groups in the order of Newest.
func stepsOf(source graph.Source, writer *render.Writer, groups []store.TaskGroup) (steps []*model.Step) {
	live := map[string]bool{}
	for _, group := range groups {
		live[group.Ref] = true
	}
	byRef := map[string]*model.Step{}
	for _, group := range groups {
		ref, retired := strings.CutSuffix(group.Ref, state.RetiredMark)
		step := byRef[ref]
		if step == nil {
			step = &model.Step{Ref: ref, Counts: map[model.TaskStatus]int{}, Forked: map[model.TaskStatus]int{}}
			byRef[ref] = step
		}
		if retired && live[ref] { // the attempts of a skill's earlier version
			step.Retries += group.Count
			continue
		}
		counts := step.Forked
		if !group.Forked {
			counts, step.Newest.Number = step.Counts, group.Newest
		}
		if group.Retried {
			step.Retries += group.Count
		} else {
			counts[writer.Status(&state.Task{Status: group.Status})] += group.Count
		}
	}
	newest := make([]int, 0, len(byRef))
	for _, step := range byRef {
		newest = append(newest, step.Newest.Number)
	}
	for _, t := range source.Select(state.Select{Numbers: newest}) {
		if step := byRef[t.PlanRef()]; step != nil {
			step.Newest, steps = writer.Attempt(t), append(steps, step)
		}
	}
	return steps
}

// AttemptFilter picks attempts. Every field that is set must match.
type AttemptFilter struct {
	Ref string
	// Fork is the Number of the dynamic fork that made them.
	Fork int
	// Passes is what their own Passes start with.
	Passes []int
	// Failed keeps those that failed or timed out.
	Failed bool
	// After is the Number that the previous page ended with.
	After, Size int
}

// Attempts lists a page of a run's attempts, by Number.
func (v *Reader) Attempts(ctx context.Context, id string, filter AttemptFilter) (attempts []model.Attempt, err error) {
	run, err := v.runs.Header(ctx, id)
	if err != nil {
		return nil, err
	}
	scope := state.Scope(slice.Map(filter.Passes, func(number int) state.Pass { return state.Pass{Number: number} }))
	selection := state.Select{Fork: filter.Fork, Pass: scope.Key(), Under: len(scope) > 0, After: filter.After, Limit: filter.Size}
	if filter.Ref != "" {
		selection.Refs = []string{filter.Ref, filter.Ref + state.RetiredMark}
	}
	if filter.Failed {
		selection.Statuses = []model.TaskStatus{model.TaskFailed, model.TaskFailedWithTerminalError, model.TaskTimedOut}
	}
	err = v.runs.Read(ctx, run.Key, func(source graph.Source) {
		writer := render.NewWriter(source, run)
		for _, t := range source.Select(selection) {
			attempts = append(attempts, writer.Attempt(t))
		}
	})
	return attempts, err
}
