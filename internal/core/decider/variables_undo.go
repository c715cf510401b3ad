package decider

import (
	"bytes"
	"maps"
	"slices"
	"strconv"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// assignment is one value that a variable was given. A SET_VARIABLE record is the trace of its own. The others are
// items: for each variable the last from outside, and for each loop the last in the passes that keepLastN has deleted.
type assignment struct {
	name  string
	value any
	// number orders a run's assignments. It is 0 in the records of a run that began before they were numbered.
	number int64
	// loop is the record that stands for deleted passes, or 0.
	loop int
}

// assignmentsOf lists what a record has written to the variables.
func (d *Decision) assignmentsOf(t *state.Task) (written []assignment) {
	unnumbered := t.Type == model.TypeSetVariable && t.Status == model.TaskCompleted && t.StartTime != 0
	if t.Assignment == 0 && (!unnumbered || d.node(t).Kind != model.TypeSetVariable) {
		return nil
	}
	for name, value := range d.object(t.Input).All() {
		written = append(written, assignment{name: name, value: value, number: t.Assignment})
	}
	return written
}

func (a assignment) item() state.RunItem {
	line := strconv.Itoa(a.loop)
	body := jsonv.Encode([]any{a.name, a.value})
	return state.RunItem{Kind: state.AssignmentItems, ID: state.EntryID(line, a.name), List: line, Order: int64(a.loop), Seq: a.number, Body: body}
}

func assignmentIn(item state.RunItem) assignment {
	pair, _ := jsonv.AsList(jsonv.Raw(item.Body))
	name, _ := jsonv.AsString(pair[0])
	return assignment{name: name, value: pair[1], number: item.Seq, loop: int(item.Order)}
}

// noteFromOutside keeps values that a client or a handler has set, for when a later task's are undone.
func (d *Decision) noteFromOutside(values *jsonv.Object) {
	d.run.LastAssignment++
	for name, value := range values.All() {
		d.putItem(assignment{name: name, value: value, number: d.run.LastAssignment}.item())
	}
}

// deleteDropped deletes a record that keepLastN has given up, and leaves what it wrote to the loop that did.
func (d *Decision) deleteDropped(t *state.Task) {
	written := d.assignmentsOf(t)
	if t.Loop.Dropped > 0 {
		for _, item := range d.Items(state.RunItemSelect{Kind: state.AssignmentItems, List: strconv.Itoa(t.N)}) {
			written = append(written, assignmentIn(item))
			d.dropItem(item.Kind, item.ID)
		}
	}
	for _, a := range written {
		a.loop = t.Scope[slices.IndexFunc(t.Scope, d.isDropped)].Loop
		item := a.item()
		if held := d.Items(state.RunItemSelect{Kind: item.Kind, IDs: []string{item.ID}}); len(held) == 0 || held[0].Seq <= item.Seq {
			d.putItem(item)
		}
	}
	d.delete(t)
}

// undoVariables gives each variable that some records were the last to write the value that it would have without them.
// initial holds those of the definition.
func (d *Decision) undoVariables(discarded []*state.Task, initial model.Object) {
	gone := map[int]bool{}
	for _, t := range discarded {
		gone[t.N] = true
	}
	undone, kept := map[string]assignment{}, map[string]assignment{}
	consider := func(a assignment, record int) {
		last := kept
		if gone[record] {
			last = undone
		}
		if a.number >= last[a.name].number {
			last[a.name] = a
		}
	}
	for _, item := range d.Items(state.RunItemSelect{Kind: state.AssignmentItems}) {
		a := assignmentIn(item)
		if consider(a, a.loop); gone[a.loop] {
			d.dropItem(item.Kind, item.ID)
		}
	}
	for _, t := range d.all() {
		for _, a := range d.assignmentsOf(t) {
			consider(a, t.N)
		}
	}
	if len(undone) == 0 {
		return
	}
	variables := d.object(d.run.Variables)
	for _, name := range slices.Sorted(maps.Keys(undone)) {
		earlier, assigned := kept[name]
		if !assigned {
			earlier.value, assigned = jsonv.Member(jsonv.NewDoc(initial), name)
		}
		switch last := undone[name]; {
		case last.number < earlier.number:
		case last.number == 0 && !bytes.Equal(jsonv.Encode(member(variables, name)), jsonv.Encode(last.value)): // set from outside, without a trace
		case assigned:
			variables.Set(name, earlier.value)
		default:
			variables.Delete(name)
		}
	}
	d.run.Variables = d.payload(variables, "the variables")
}
