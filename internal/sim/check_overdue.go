package sim

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/state"
)

// overdueIsTagged holds the tags by which overdue work is found to the header and the attempts.
func overdueIsTagged(_ *world, r *run) error {
	if r.erased {
		return nil
	}
	var late []string
	if r.Overdue && r.open() {
		late = append(late, state.OverdueTag(0))
	}
	for _, t := range r.tasks {
		if t.Overdue != "" && t.Open() {
			late = append(late, state.OverdueTag(t.N))
		}
	}
	slices.Sort(late)
	tagged := slices.DeleteFunc(slices.Sorted(maps.Keys(r.skills.tags)), func(name string) bool { return !strings.HasPrefix(name, state.OverduePrefix) })
	if !slices.Equal(late, tagged) {
		return fmt.Errorf("it has the tags %v, and should have %v", tagged, late)
	}
	return nil
}
