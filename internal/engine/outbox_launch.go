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

// deliverLaunch starts the run that another asked for, or tells that one why not.
func (o *outbox) deliverLaunch(id state.MessageID, message *state.Message) {
	launch := message.Launch
	if wanted, err := o.stillWanted(launch); err != nil {
		o.end(id, err)
		return
	} else if !wanted {
		o.deliver(id, nil, nil)
		return
	}
	if message.Namespace != "" {
		o.crossNow(id, message, nil)
		return
	}
	runID, err := o.startLaunched(id, launch)
	report := &state.Report{To: launch.From, LaunchID: launch.ID, ID: runID, Detached: true}
	switch {
	case err == nil && runID == launch.ID, errors.Is(err, store.ErrGone):
		o.end(id, nil)
		return
	case IsOverQuota(err):
		o.throttle.add(func() { o.deliverLaunch(id, message) })
		return
	case fault.IsRefusal(err):
		// Another node may have delivered the same message a moment earlier, and so taken the run's key or its slot under a rate limit.
		if _, aliasErr := o.store.Alias(o.life, launch.ID); !errors.Is(aliasErr, fault.ErrNotFound) {
			o.end(id, aliasErr)
			return
		}
		report.Refusal = err.Error()
	case err != nil:
		o.end(id, err)
		return
	}
	o.deliver(id, &state.Message{Report: report}, nil)
}

func (o *outbox) startLaunched(id state.MessageID, launch *state.Launch) (string, error) {
	request, err := o.requestOf(launch)
	if err != nil {
		return "", err
	}
	return o.create(o.life, &creation{request: request, launch: launch, message: &id})
}

// requestOf returns a launch's start request, once that has been checked.
func (o *outbox) requestOf(launch *state.Launch) (*model.StartWorkflowRequest, error) {
	request := new(model.StartWorkflowRequest)
	if err := wire.Decode(launch.Request, request); err != nil {
		return nil, fmt.Errorf("the start request is invalid: %w", err)
	}
	checked := *request
	if launch.Relation == state.Child {
		checked.WorkflowDef = nil // a sub-workflow's inline definition only has to compile
	}
	return request, o.catalog.ValidateStart(o.life, &checked)
}

// stillWanted spares the work of starting a child whose attempt has ended. One that slips through is stopped when it reports.
func (o *outbox) stillWanted(launch *state.Launch) (bool, error) {
	if launch.Relation == state.Cleanup {
		return true, nil
	}
	selection := state.Select{Numbers: []int{launch.From.N}}
	waits := func(run *state.Run, tasks []*state.Task) bool {
		return !run.Over() && len(tasks) == 1 && tasks[0].Open() && tasks[0].Child.ID == launch.ID
	}
	if cached, found := o.cache.runs.Get(launch.From.Run); found {
		if tasks, _ := cached.lookUp(selection); waits(cached.run(), tasks) {
			return true, nil
		}
	}
	run, err := o.store.Run(o.life, launch.From.Run)
	if errors.Is(err, fault.ErrNotFound) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	tasks, err := o.store.Tasks(o.life, launch.From.Run, selection)
	return waits(run, tasks), err
}
