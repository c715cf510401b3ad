package engine

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// Upgrade moves a run to another version of its workflow, in place.
func (e *Engine) Upgrade(ctx context.Context, id string, request *model.UpgradeRequest) (*model.Upgrade, error) {
	var found fault.Violations
	found.Need(request.Version != nil, "version", "is required")
	found.Need(request.TaskOutput.Empty(), "taskOutput", "must be empty: new tasks that the run has passed do not run, and read as null")
	found.Need(request.WorkflowInput.Empty(), "workflowInput", "must be empty: an upgrade keeps the run's input")
	if len(found) > 0 {
		return nil, found
	}
	run, err := e.Runs.Header(ctx, id)
	if err != nil {
		return nil, err
	}
	if request.Name != "" && request.Name != run.Name {
		return nil, fault.Invalid("name: workflow %s is a run of %s, and cannot become one of %.200s", id, run.Name, request.Name)
	}
	command := &decider.Upgrade{DryRun: request.DryRun}
	if command.To, err = e.Plans.versionFor(ctx, run, *request.Version); err != nil {
		return nil, err
	}
	if err := e.mailboxes.command(ctx, id, command); err != nil {
		return nil, err
	}
	return &command.Result, nil
}

// versionFor returns the plan of a version of a run's workflow. The run's own version need not be registered any more.
func (ps *Plans) versionFor(ctx context.Context, run *state.Run, version int) (*plan.Plan, error) {
	p, err := ps.Version(ctx, run.Name, version)
	if errors.Is(err, fault.ErrNotFound) && version == run.Version {
		return ps.ByHash(ctx, run.Plan)
	}
	return p, err
}

// Version returns the plan of a registered version of a workflow, as of now.
func (ps *Plans) Version(ctx context.Context, name string, version int) (*plan.Plan, error) {
	view, err := ps.catalog.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	return ps.Of(ctx, view, &model.StartWorkflowRequest{Name: name, Version: &version})
}
