package decider

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// mask adds to the keys that the run hides. None is ever taken away, since the data stays.
func (d *Decision) mask(keys []string) {
	for _, key := range keys {
		if !slices.Contains(d.run.Masked, key) {
			d.run.Masked = append(slices.Clip(d.run.Masked), key)
		}
	}
}

// remask gives a chunk of the run's attempts the keys that an upgrade has added. They are read without their run.
func (d *Decision) remask() {
	if d.run.RemaskFrom == 0 {
		return
	}
	attempts := d.Select(state.Select{After: d.run.RemaskFrom - 1, Limit: d.Steps})
	for _, t := range attempts {
		if d.run.RemaskFrom = t.N + 1; len(t.Masked) < len(d.run.Masked) {
			d.attempts.edit(t)
		}
	}
	if len(attempts) < d.Steps {
		d.run.RemaskFrom = 0
	}
}

// maskArrived makes the run hide those of a sender's masked keys that came with its data.
func (d *Decision) maskArrived(data []byte, keys []string) {
	keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return slices.Contains(d.run.Masked, key) })
	if len(keys) == 0 {
		return
	}
	if keys = render.KeysIn(jsonv.NewDoc(data), keys); len(keys) > 0 {
		d.mask(keys)
		d.remaskGatherers()
	}
}

// remaskGatherers rewrites the open attempts that show others' outputs. An attempt takes the run's keys whenever it is written.
func (d *Decision) remaskGatherers() {
	open := state.Select{Open: true}
	if d.run.Skills.Total == 0 { // a skill's refs are not in the run's plan
		open.Refs = plan.Refs(slices.DeleteFunc(slices.Clone(d.plan().Nodes), func(node *plan.Node) bool { return !waitsOnOthers(node) }))
		if len(open.Refs) == 0 {
			return
		}
	}
	for t := range d.attempts.paged(open) {
		if waitsOnOthers(d.node(t)) {
			d.attempts.edit(t)
		}
	}
}
