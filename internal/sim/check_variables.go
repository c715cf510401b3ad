package sim

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// signature starts the name of a variable that only the SET_VARIABLE with that ref writes.
const signature = "by_"

// variablesHaveAuthors holds that what a SET_VARIABLE wrote lasts just as long as its attempt, or the loop that has pruned that.
func variablesHaveAuthors(_ *world, r *run) error {
	if r.Removal != state.Present {
		return nil
	}
	written, pruned := map[string]bool{}, false
	for _, t := range r.tasks {
		if t.Type == model.TypeSetVariable && t.Status == model.TaskCompleted && t.WorkerID != overruler && !t.Rewound {
			written[signature+t.LocalRef()] = true
		}
		pruned = pruned || t.Loop.Dropped > 0
	}
	variables, _ := jsonv.AsObject(jsonv.NewDoc(r.data(r.Variables)))
	for _, name := range slices.Sorted(maps.Keys(written)) {
		if _, present := variables.Get(name); !present {
			return fmt.Errorf("the variable %s is lost", name)
		}
	}
	for _, name := range variables.Keys() {
		if strings.HasPrefix(name, signature) && !written[name] && !pruned {
			return fmt.Errorf("the variable %s has outlasted the task that set it", name)
		}
	}
	return nil
}
