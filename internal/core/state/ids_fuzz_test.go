package state

import (
	"testing"
)

func FuzzAnIDHasOneSpelling(f *testing.F) {
	f.Add(RunID(1<<60, 7))
	f.Add(TaskAddress{Run: 1 << 60, N: 3}.ID())
	f.Fuzz(func(t *testing.T, id string) {
		address, isTask := AddressIn(id)
		if _, isRun := KeyIn(id); isTask && (isRun || address.ID() != id) {
			t.Errorf("%q names the task %s, and a run: %t", id, address.ID(), isRun)
		}
	})
}
