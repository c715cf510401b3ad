package engine

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// as makes a command that of the context's actor, if there is one. Every command that a client can cause goes through it.
func (*mailboxes) as(ctx context.Context, command decider.Command) decider.Command {
	actor := state.ActorIn(ctx)
	if actor == nil {
		return command
	}
	return decider.From{Actor: actor, Command: command}
}

// childDefinition implements decider.Conditions' Definition.
func (e *Engine) childDefinition(namespace, name string, version int) (def *model.WorkflowDef, err error) {
	owner := e
	if namespace != "" {
		owner, err = e.Neighbour(e.life, namespace)
	}
	if err == nil {
		def, err = owner.definition(name, version)
	}
	if errors.Is(err, fault.ErrNotFound) {
		return nil, nil
	}
	return def, err
}

func (e *Engine) definition(name string, version int) (*model.WorkflowDef, error) {
	view, err := e.catalog.Fresh(e.life)
	if err != nil {
		return nil, err
	}
	if version == 0 {
		return view.Workflow(e.life, name, nil)
	}
	return view.Workflow(e.life, name, &version)
}
