package partition

import (
	"sync"

	"github.com/attacca-engine/attacca/internal/core/state"
)

// writers lets one of a node's goroutines write an entry while the others that would wait for it.
// Otherwise thousands of tasks of one run, which all consume the same run, would each have their step decided again.
type writers struct {
	mu      sync.Mutex
	waiting map[state.EntryRef][]chan struct{}
}

// begin returns nil to the first to come, who must call end. The others get a signal that fires then.
func (w *writers) begin(ref state.EntryRef) <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	others, busy := w.waiting[ref]
	if !busy {
		w.waiting[ref] = nil
		return nil
	}
	ended := make(chan struct{}, 1)
	w.waiting[ref] = append(others, ended)
	return ended
}

func (w *writers) end(ref state.EntryRef) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, ended := range w.waiting[ref] {
		ended <- struct{}{}
	}
	delete(w.waiting, ref)
}
