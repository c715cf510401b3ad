package engine

import (
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// carryLaunch starts the run that another asked for, or tells that one why not.
func (e *Engine) carryLaunch(id state.MessageID, launch *state.Launch) {
	if wanted, err := e.stillWanted(launch); err != nil {
		e.putDown(id, err)
		return
	} else if !wanted {
		e.carry(id, nil, nil)
		return
	}
	runID, err := e.startLaunched(id, launch)
	report := &state.Report{To: launch.From, LaunchID: launch.ID, ID: runID, Detached: true}
	switch {
	case err == nil && runID == launch.ID, errors.Is(err, store.ErrGone):
		e.putDown(id, nil)
		return
	case fault.IsRefusal(err):
		// Another node may have carried the same message a moment earlier, and so taken the run's key or place.
		if _, aliasErr := e.Store.Alias(e.life, launch.ID); !errors.Is(aliasErr, fault.ErrNotFound) {
			e.putDown(id, aliasErr)
			return
		}
		report.Refusal = err.Error()
	case err != nil:
		e.putDown(id, err)
		return
	}
	e.carry(id, &state.Message{Report: report}, nil)
}

func (e *Engine) startLaunched(id state.MessageID, launch *state.Launch) (string, error) {
	request := new(model.StartWorkflowRequest)
	if err := wire.Decode(launch.Request, request); err != nil {
		return "", fmt.Errorf("the start request is invalid: %w", err)
	}
	checked := *request
	if launch.Relation == state.Child {
		checked.WorkflowDef = nil // a sub-workflow's inline definition only has to compile
	}
	if err := e.Catalog.ValidateStart(e.life, &checked); err != nil {
		return "", err
	}
	return e.create(e.life, &creation{request: request, launch: launch, message: id})
}

// stillWanted spares the work of starting a child whose record has ended. One that slips through is stopped when it reports.
func (e *Engine) stillWanted(launch *state.Launch) (bool, error) {
	if launch.Relation == state.Cleanup {
		return true, nil
	}
	selection := state.Select{Numbers: []int{launch.From.N}}
	waits := func(run *state.Run, tasks []*state.Task) bool {
		return !run.Status.Terminal() && len(tasks) == 1 && tasks[0].Open() && tasks[0].Child.ID == launch.ID
	}
	if cached, found := e.runs.Get(launch.From.Run); found {
		if tasks, _ := cached.lookUp(selection); waits(cached.run(), tasks) {
			return true, nil
		}
	}
	run, err := e.Store.Run(e.life, launch.From.Run)
	if errors.Is(err, fault.ErrNotFound) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	tasks, err := e.Store.Tasks(e.life, launch.From.Run, selection)
	return waits(run, tasks), err
}
