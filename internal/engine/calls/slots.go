package calls

import (
	"context"
	"slices"
	"sync"

	"github.com/attacca-engine/attacca/internal/base/fair"
	"github.com/attacca-engine/attacca/internal/base/wake"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// Slots bound a node's calls under way, for each queue apart. The runners of all its namespaces share them.
type Slots struct {
	size int

	mu      sync.Mutex
	byQueue map[string]*fair.Slots
}

// NewSlots returns so many slots for each queue.
func NewSlots(size int) *Slots { return &Slots{size: size, byQueue: map[string]*fair.Slots{}} }

// of gives a model's queue half as many again, so that one run can have over 1,000 calls. They are slow, and hold only a socket.
func (s *Slots) of(queue string, callsModel bool) *fair.Slots {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byQueue[queue] == nil {
		size := s.size
		if callsModel {
			size += size / 2
		}
		s.byQueue[queue] = fair.NewReserving(size)
	}
	return s.byQueue[queue]
}

// activeCalls lists one runner's calls under way for one queue.
type activeCalls struct {
	// freed remembers one wake-up.
	freed chan struct{}

	mu sync.Mutex
	// active is oldest first.
	active []*activeCall
}

type activeCall struct {
	task   *state.Task
	party  fair.Party
	began  int64
	cancel context.CancelFunc
}

func (s *activeCalls) add(call *activeCall) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.active = append(s.active, call)
}

func (s *activeCalls) remove(call *activeCall) {
	s.mu.Lock()
	s.active = slices.DeleteFunc(s.active, func(other *activeCall) bool { return other == call })
	s.mu.Unlock()
	wake.Up(s.freed)
}

func (s *activeCalls) underWay() []*activeCall {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.active)
}
