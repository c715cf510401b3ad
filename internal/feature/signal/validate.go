package signal

import (
	"cmp"
	"context"
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// A payload must fit into the output of the task that pulls it, and into that of a loop around the task.
const (
	maxPayloadBytes = 32 << 20
	maxPayloadDepth = jsonv.MaxDepth - 100
)

// check returns a copy of a valid signal that has one kind of target, and a start that agrees with it.
func (s *Service) check(ctx context.Context, given *model.Signal) (*model.Signal, error) {
	signal := *given
	switch {
	case signal.WorkflowID == "" && signal.CorrelationID == "":
		return nil, fault.Invalid("the signal has no target: give it a workflowId or a correlationId")
	case signal.Name == "":
		return nil, fault.Invalid("the signal has no name")
	case signal.WorkflowID != "" && signal.Start != nil:
		return nil, fault.Invalid("a signal with a start needs a correlationId, and no workflowId")
	case signal.WorkflowID != "":
		signal.RunTarget = model.RunTarget{WorkflowID: signal.WorkflowID}
	}
	if err := cmp.Or(validate.Storable("the name", signal.Name, "the id", signal.ID), checkPayload(signal.Payload)); err != nil {
		return nil, err
	}
	if signal.Start == nil {
		return &signal, nil
	}
	start := *signal.Start
	start.CorrelationID, signal.Start = &signal.CorrelationID, &start
	if err := s.host.Catalog.ValidateStart(ctx, &start); err != nil {
		return nil, fmt.Errorf("start: %w", err)
	}
	name := start.Name
	if start.WorkflowDef != nil {
		name = start.WorkflowDef.Name
	}
	if signal.WorkflowName = cmp.Or(signal.WorkflowName, name); signal.WorkflowName != name {
		return nil, fault.Invalid("start: it starts %.200q, but the workflowName is %.200q", name, signal.WorkflowName)
	}
	return &signal, nil
}

func checkPayload(payload model.Object) error {
	switch {
	case len(payload) > maxPayloadBytes:
		return fault.New(fault.ErrTooLarge, "the payload is larger than the limit of %d MB", maxPayloadBytes>>20)
	case jsonv.DeeperThan(payload, maxPayloadDepth):
		return fault.Invalid("the payload is nested past the depth limit of %d", maxPayloadDepth)
	}
	return nil
}
