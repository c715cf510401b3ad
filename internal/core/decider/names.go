package decider

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// IsNamed reports whether a client may call a record by a name.
func IsNamed(t *state.Task, name string) bool { return t.Ref == name || t.Name() == name }

// readings selects the records that a client's name may stand for: those of a ref that is spelt so, in any pass,
// and then for each pass suffix those of the ref before it, in that one pass.
func readings(name string) []state.Select {
	const deepestSuffix = 32
	all := []state.Select{{Refs: []string{name}}}
	var scope state.Scope
	for at := strings.LastIndex(name, "__"); at >= 0 && len(scope) < deepestSuffix; at = strings.LastIndex(name, "__") {
		pass, err := strconv.ParseInt(name[at+2:], 10, 32)
		if err != nil || name[at+2] < '1' { // a sign or a leading zero
			break
		}
		name, scope = name[:at], slices.Insert(scope, 0, state.Pass{Number: int(pass)})
		all = append(all, state.Select{Refs: []string{name}, Pass: scope.Key(), InPass: true})
	}
	return all
}

// RefsOf lists the refs that a name given by a client may stand for, since it may end in pass suffixes.
func RefsOf(name string) (refs []string) {
	for _, reading := range readings(name) {
		refs = append(refs, reading.Refs...)
	}
	return refs
}

// FirstEnded returns an ended record that a client may call by a name, or nil. records yields a selection.
func FirstEnded(name string, records func(state.Select) iter.Seq[*state.Task]) *state.Task {
	for _, reading := range readings(name) {
		for t := range records(reading) {
			if !t.Open() && IsNamed(t, name) {
				return t
			}
		}
	}
	return nil
}

// newestOf returns the newest record of a reading, or nil.
func newestOf(source graph.Source, reading state.Select) *state.Task {
	reading.Newest, reading.Limit = true, 1
	return cmp.Or(source.Select(reading)...)
}

// openByName finds the first open record with a name, given with or without its pass suffixes.
func (d *Decision) openByName(name string) *state.Task {
	if d.ended() {
		return nil
	}
	// Going by ref passes over all its ended records, and a loop makes many. Going without passes over all open ones.
	const few = 64
	var open []*state.Task
	if d.run.Unsettled <= few {
		open = slices.DeleteFunc(d.Select(state.Select{Open: true}), func(t *state.Task) bool { return !IsNamed(t, name) })
	} else {
		for _, reading := range readings(name) {
			reading.Open, reading.Limit = true, 1
			open = append(open, d.Select(reading)...)
		}
	}
	if len(open) == 0 {
		return nil
	}
	return slices.MinFunc(open, byNumber)
}
