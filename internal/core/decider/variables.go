package decider

import (
	"errors"
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

const maxVariablesBytes = 256 << 10

// variables sets the run's variables, and undoes the writes of discarded attempts.
type variables struct{ d *Decision }

// with returns the run's variables with some overwritten.
func (v *variables) with(values any) (state.Payload, error) {
	data, err := jsonv.EncodeLimit(overlay(v.d.payloads.object(v.d.run.Variables), values), maxVariablesBytes)
	if err != nil {
		return state.Payload{}, fmt.Errorf("the variables of workflow %s would pass the limit of %d KB: %w", v.d.run.ID, maxVariablesBytes>>10, err)
	}
	return state.Payload{Data: data}, nil
}

type setVariable struct{ ordinary }

func (setVariable) act(d *Decision, t *state.Task, _ *plan.Node) {
	variables, err := d.variables.with(d.Open(t.Input))
	if err != nil {
		d.fail(t, model.TaskFailedWithTerminalError, err.Error())
		return
	}
	d.run.LastAssignment++
	d.run.Variables, d.run.UpdateTime, t.Assignment = variables, d.Now, d.run.LastAssignment
	d.succeed(t, nil)
}

// SetVariables overwrites some variables, and applies a task's result in the same step if Update is set.
type SetVariables struct {
	Variables model.Object
	// Append makes a variable that is a list gain the new items instead.
	Append bool
	Update *UpdateByRef
	// Masked are the keys that the sender hides.
	Masked []string
}

func (s *SetVariables) apply(d *Decision) error {
	if err := d.requireOpen("update"); err != nil {
		return err
	}
	values, present := asObject(jsonv.Raw(s.Variables)), d.Open(d.run.Variables)
	for key, value := range values.All() {
		if list, isList := jsonv.AsList(member(present, key)); s.Append && isList {
			items, many := jsonv.AsList(value)
			if !many {
				items = []any{value}
			}
			values.Set(key, slices.Concat(list, items))
		}
	}
	variables, err := d.variables.with(values)
	if errors.Is(err, jsonv.ErrTooLarge) {
		return fault.New(fault.ErrTooLarge, "%w", err)
	} else if err != nil {
		return fault.Invalid("%w", err)
	}
	if s.Update != nil {
		if err := s.Update.apply(d); err != nil {
			return err
		} else if s.Update.TaskID == "" {
			return fault.NotFound("workflow %s has no open task %q", d.run.ID, s.Update.Ref)
		}
	}
	if !s.Variables.Empty() {
		d.run.Variables, d.run.UpdateTime = variables, d.Now
		d.variables.noteFromOutside(values)
		d.maskArrived(s.Variables, s.Masked)
	}
	return nil
}
