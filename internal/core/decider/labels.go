package decider

import (
	"maps"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/query"
)

// givenLabels returns the labels of a new run that no definition supplies: its starter's, overlaid by its request's.
func (b *Begin) givenLabels() map[string]string {
	if b.Launch == nil || len(b.Launch.Labels) == 0 {
		return b.Request.Labels
	}
	labels := maps.Clone(b.Launch.Labels)
	maps.Copy(labels, b.Request.Labels)
	return labels
}

// label puts a definition's labels beneath the run's own, in place of an earlier definition's, and makes them searchable.
func (d *Decision) label(defined map[string]string) {
	if len(d.run.Labels)+len(defined) == 0 {
		return
	}
	labels := make(map[string]string, len(d.run.Labels)+len(defined))
	maps.Copy(labels, d.run.Labels)
	for _, key := range d.run.DefinedLabels {
		delete(labels, key)
		d.tags.drop(query.LabelPrefix + key)
	}
	d.run.DefinedLabels = nil
	for _, key := range slices.Sorted(maps.Keys(defined)) {
		if _, given := labels[key]; !given {
			labels[key], d.run.DefinedLabels = defined[key], append(d.run.DefinedLabels, key)
		}
	}
	if len(labels) > plan.MaxLabels {
		abort("the run would have %d labels with those that it inherits, and the limit is %d", len(labels), plan.MaxLabels)
	}
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if err := plan.CheckLabel(key, labels[key]); err != nil { // a definition that is made at run time has not been validated
			abort("the label %.200q is refused: %v", key, err)
		}
		d.tags.put(state.Tag{Name: query.LabelPrefix + key, Text: labels[key]})
	}
	d.run.Labels = labels
}

// textLabels makes texts of expanded labels, and leaves out those that are null.
func textLabels(expanded any) *jsonv.Object {
	labels := jsonv.NewObject()
	for key, value := range asObject(expanded).All() {
		if text, isText := jsonv.AsString(value); isText {
			labels.Set(key, text)
		} else if !jsonv.IsNull(value) {
			labels.Set(key, expr.Text(value))
		}
	}
	return labels
}
