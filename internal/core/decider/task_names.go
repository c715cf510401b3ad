package decider

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// IsNamed reports whether a client may call an attempt by a name.
func IsNamed(t *state.Task, name string) bool { return t.Ref == name || t.Name() == name }

// interpretations selects the attempts that a client's name may stand for: those of a ref that is spelt so, in any pass,
// and then for each pass suffix those of the ref before it, in that one pass.
func interpretations(name string) []state.Select {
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
func RefsOf(name string) []string {
	return slice.Map(interpretations(name), func(selection state.Select) string { return selection.Refs[0] })
}

// FirstEnded returns an ended attempt that a client may call by a name, or nil. attempts yields a selection.
func FirstEnded(name string, attempts func(state.Select) iter.Seq[*state.Task]) *state.Task {
	for _, selection := range interpretations(name) {
		for t := range attempts(selection) {
			if !t.Open() && IsNamed(t, name) {
				return t
			}
		}
	}
	return nil
}

// openByName finds the first open attempt with a name, given with or without its pass suffixes.
func (a *attempts) openByName(name string) *state.Task {
	if a.d.run.Over() {
		return nil
	}
	// Going by ref passes over all its ended attempts, and a loop makes many. Going without passes over all open ones.
	const few = 64
	var open []*state.Task
	if a.d.run.Unsettled <= few {
		open = slices.DeleteFunc(a.d.Select(state.Select{Open: true}), func(t *state.Task) bool { return !IsNamed(t, name) })
	} else {
		for _, selection := range interpretations(name) {
			selection.Open, selection.Limit = true, 1
			open = append(open, a.d.Select(selection)...)
		}
	}
	if len(open) == 0 {
		return nil
	}
	return slices.MinFunc(open, byNumber)
}
