package validate

import (
	"maps"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/plan"
)

func (r *report) labels(at *path, labels map[string]string) {
	if len(labels) > plan.MaxLabels {
		r.add(at, "holds %d labels, and the limit is %d", len(labels), plan.MaxLabels)
		return
	}
	if len(labels) == 0 { // most starts have none, and sorting allocates
		return
	}
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if err := plan.CheckLabel(key, labels[key]); err != nil {
			r.addValue(at.field(key), labels[key], "%v", err)
		}
	}
}
