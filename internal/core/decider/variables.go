package decider

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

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
	data, err := jsonv.EncodeLimit(v.d.payloads.object(v.d.run.Variables).SetAll(values), maxVariablesBytes)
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
	sent := d.disarmed(state.Payload{Data: s.Variables}, d.carried(), nil)
	values, present := d.payloads.object(sent), d.Open(d.run.Variables)
	for key, value := range values.All() {
		if list, isList := jsonv.AsList(jsonv.Get(present, key)); s.Append && isList {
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
	if err := d.checkVariables(values); err != nil {
		return err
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

// assignment is one value that a variable was given. A SET_VARIABLE attempt is the trace of its own. The others are
// items: for each variable the last from outside, and for each loop the last in the passes that keepLastN has deleted.
type assignment struct {
	name  string
	value any
	// number orders a run's assignments. It is 0 in the attempts of a run that began before they were numbered.
	number int64
	// loop is the attempt that stands for deleted passes, or 0.
	loop int
}

// assignmentsOf lists what an attempt has written to the variables.
func (v *variables) assignmentsOf(t *state.Task) (written []assignment) {
	unnumbered := t.Type == model.TypeSetVariable && t.Status == model.TaskCompleted && t.StartTime != 0
	if t.Rewound || t.Assignment == 0 && (!unnumbered || v.d.node(t).Kind != model.TypeSetVariable) {
		return nil
	}
	for name, value := range v.d.payloads.object(t.Input).All() {
		written = append(written, assignment{name: name, value: value, number: t.Assignment})
	}
	return written
}

func (a assignment) item() state.RunItem {
	list := strconv.Itoa(a.loop)
	body := jsonv.Encode([]any{a.name, a.value})
	return state.RunItem{Kind: state.AssignmentItems, ID: state.EntryID(list, a.name), List: list, Order: int64(a.loop), Seq: a.number, Body: body}
}

func assignmentIn(item state.RunItem) assignment {
	pair, _ := jsonv.AsList(jsonv.Raw(item.Body))
	name, _ := jsonv.AsString(pair[0])
	return assignment{name: name, value: pair[1], number: item.Seq, loop: int(item.Order)}
}

// noteFromOutside keeps values that a client or a handler has set, for when a later task's are undone.
func (v *variables) noteFromOutside(values *jsonv.Object) {
	v.d.run.LastAssignment++
	for name, value := range values.All() {
		v.d.items.put(assignment{name: name, value: value, number: v.d.run.LastAssignment}.item())
	}
}

// deleteDropped deletes an attempt that keepLastN has given up, and leaves what it wrote to the loop that did.
func (v *variables) deleteDropped(t *state.Task) {
	written := v.assignmentsOf(t)
	if t.Loop.Dropped > 0 {
		for _, item := range v.d.items.find(state.RunItemSelect{Kind: state.AssignmentItems, List: strconv.Itoa(t.N)}) {
			written = append(written, assignmentIn(item))
			v.d.items.drop(item.Kind, item.ID)
		}
	}
	for _, a := range written {
		a.loop = t.Scope[slices.IndexFunc(t.Scope, v.d.isDropped)].Loop
		item := a.item()
		if stored := v.d.items.find(state.RunItemSelect{Kind: item.Kind, IDs: []string{item.ID}}); len(stored) == 0 || stored[0].Seq <= item.Seq {
			v.d.items.put(item)
		}
	}
	v.d.attempts.delete(t)
}

// undo gives each variable that some attempts were the last to write the value that it would have without them.
// initial holds those of the definition.
func (v *variables) undo(discarded []*state.Task, initial model.Object) {
	gone := map[int]bool{}
	for _, t := range discarded {
		gone[t.N] = true
	}
	undone, kept := map[string]assignment{}, map[string]assignment{}
	consider := func(a assignment, attempt int) {
		last := kept
		if gone[attempt] {
			last = undone
		}
		if a.number >= last[a.name].number {
			last[a.name] = a
		}
	}
	for _, item := range v.d.items.find(state.RunItemSelect{Kind: state.AssignmentItems}) {
		a := assignmentIn(item)
		consider(a, a.loop)
		if gone[a.loop] {
			v.d.items.drop(item.Kind, item.ID)
		}
	}
	for _, t := range v.d.reopening.all() {
		for _, a := range v.assignmentsOf(t) {
			consider(a, t.N)
		}
	}
	if len(undone) == 0 {
		return
	}
	variables := v.d.payloads.object(v.d.run.Variables)
	for _, name := range slices.Sorted(maps.Keys(undone)) {
		earlier, assigned := kept[name]
		if !assigned {
			earlier.value, assigned = jsonv.Member(jsonv.NewDoc(initial), name)
		}
		switch last := undone[name]; {
		case last.number < earlier.number:
		case last.number == 0 && !bytes.Equal(jsonv.Encode(jsonv.Get(variables, name)), jsonv.Encode(last.value)): // set from outside, without a trace
		case assigned:
			variables.Set(name, earlier.value)
		default:
			variables.Delete(name)
		}
	}
	v.d.run.Variables = v.d.payloads.encode(variables, "the variables")
}
