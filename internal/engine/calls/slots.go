package calls

import (
	"context"
	"slices"
	"sync"

	"github.com/attacca-engine/attacca/internal/core/state"
)

const (
	callsPerClaim = 32
	// runShare is how many slots one run may hold for each that is free.
	runShare = 3
)

// slots bounds the calls under way for one queue, and shares them among runs.
type slots struct {
	size int
	// freed remembers one wake-up.
	freed chan struct{}

	mu sync.Mutex
	// active is oldest first.
	active []*activeCall
}

type activeCall struct {
	task   *state.Task
	began  int64
	cancel context.CancelFunc
}

func (s *slots) take(call *activeCall) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.active = append(s.active, call)
}

func (s *slots) free(call *activeCall) {
	s.mu.Lock()
	s.active = slices.DeleteFunc(s.active, func(other *activeCall) bool { return other == call })
	s.mu.Unlock()
	select {
	case s.freed <- struct{}{}:
	default:
	}
}

func (s *slots) underWay() []*activeCall {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.active)
}

func (s *slots) room() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.size - len(s.active)
}

// greedyRuns lists, greediest first, the runs that must leave the free slots to others.
func (s *slots) greedyRuns() (runs []state.FairKey) {
	s.mu.Lock()
	defer s.mu.Unlock()
	share := max(runShare*(s.size-len(s.active)), s.size/callsPerClaim, 1)
	if len(s.active) < share {
		return nil
	}
	taken := map[state.FairKey]int{}
	for _, call := range s.active {
		key := call.task.FairKey()
		taken[key]++
		if taken[key] == share {
			runs = append(runs, key)
		}
	}
	slices.Sort(runs)
	return runs
}
