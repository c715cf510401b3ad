package sim

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
)

// entryLog holds the last write of each entry that no Change has deleted. It knows nothing of pruning, nor of what a run's removal does.
type entryLog map[state.EntryKind]map[string]state.EntryWrite

// enterEntries tries the invariants on each entry of a Change, and then notes it.
func (w *world) enterEntries(change *state.Change) {
	for _, write := range change.Entries {
		if write.Guard {
			continue
		}
		w.check(nil, func(i invariant) error { return ask(i.entry, w, write) })
		if w.entries[write.Kind] == nil {
			w.entries[write.Kind] = map[string]state.EntryWrite{}
		}
		if w.entries[write.Kind][write.ID] = write; write.Delete {
			delete(w.entries[write.Kind], write.ID)
		}
	}
}

// of lists the entries of a kind by id.
func (l entryLog) of(kind state.EntryKind) (writes []state.EntryWrite) {
	for _, id := range slices.Sorted(maps.Keys(l[kind])) {
		writes = append(writes, l[kind][id])
	}
	return writes
}

func parse[T any](data []byte) (value T) {
	must(0, json.Unmarshal(data, &value))
	return value
}
