package decider

import (
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/internal/state"
)

// IsNamed reports whether a client may call a record by a name.
func IsNamed(t *state.Task, name string) bool { return t.Ref == name || t.Name() == name }

// RefsOf lists the refs that a name given by a client may stand for, since it may end in pass suffixes.
func RefsOf(name string) []string {
	const deepestSuffix = 32
	refs := []string{name}
	for len(refs) <= deepestSuffix {
		at := strings.LastIndex(name, "__")
		if at < 0 {
			break
		}
		if _, err := strconv.Atoi(name[at+2:]); err != nil {
			break
		}
		name = name[:at]
		refs = append(refs, name)
	}
	return refs
}

// openByName finds the first open record with a name, given with or without its pass suffixes.
func (d *Decision) openByName(name string) *state.Task {
	if d.ended() {
		return nil
	}
	// Going by ref passes over all its ended records, and a loop makes many. Going without passes over all open ones.
	const few = 64
	open := state.Select{Open: true}
	if d.run.Unsettled > few {
		open.Refs = RefsOf(name)
	}
	for _, t := range d.Select(open) {
		if IsNamed(t, name) {
			return t
		}
	}
	return nil
}
