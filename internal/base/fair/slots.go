package fair

import (
	"container/list"
	"context"
	"sync"
)

// Slots are taken and released by parties. They are safe for concurrent use, and keep nothing of a party that neither
// holds nor waits.
type Slots struct {
	size      int
	reserving bool

	mu         sync.Mutex
	free       int
	namespaces map[string]*namespace
	// round lists the namespaces that wait, the next to be served first.
	round list.List
}

type namespace struct {
	held int
	keys map[int64]*key
	// holders counts the keys that hold a slot, and round lists those that wait.
	holders int
	round   list.List
	place   *list.Element
}

type key struct {
	held int
	// waiting lists the functions to call, each with a slot.
	waiting list.List
	place   *list.Element
}

// New returns slots of which one party may hold all. They suit work that is sure to end soon.
func New(size int) *Slots {
	return &Slots{size: size, free: size, namespaces: map[string]*namespace{}}
}

// NewReserving returns slots of which some are always kept for newcomers.
func NewReserving(size int) *Slots {
	s := New(size)
	s.reserving = true
	return s
}

// Size returns the number of slots.
func (s *Slots) Size() int { return s.size }

// Held returns how many are taken.
func (s *Slots) Held() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.size - s.free
}

// TryTake takes a slot if the party need not wait for one.
func (s *Slots) TryTake(p Party) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.tidy(p)
	return s.takeNow(s.find(p))
}

// Take calls granted once the party holds a slot: at once, or else from a later Release. So granted must not block.
func (s *Slots) Take(p Party, granted func()) { s.take(p, granted) }

// Wait takes a slot, or fails with the cause of ctx's end.
func (s *Slots) Wait(ctx context.Context, p Party) error {
	granted := make(chan struct{})
	giveUp := s.take(p, func() { close(granted) })
	select {
	case <-granted:
	case <-ctx.Done():
		if giveUp != nil && giveUp() {
			return context.Cause(ctx)
		}
	}
	return nil
}

// take returns nil if it had a slot at once. giveUp reports false if it comes too late.
func (s *Slots) take(p Party, granted func()) (giveUp func() bool) {
	s.mu.Lock()
	n, k := s.find(p)
	if s.takeNow(n, k) {
		s.mu.Unlock()
		granted()
		return nil
	}
	defer s.mu.Unlock()
	waiter := k.waiting.PushBack(granted)
	if k.place == nil {
		k.place = n.round.PushBack(k)
	}
	if n.place == nil {
		n.place = s.round.PushBack(n)
	}
	return func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		if waiter.Value == nil {
			return false
		}
		s.dequeue(n, k, waiter)
		s.tidy(p)
		return true
	}
}

// Release gives back one of the party's slots.
func (s *Slots) Release(p Party) {
	s.mu.Lock()
	n, k := s.find(p)
	s.count(n, k, -1)
	s.tidy(p)
	var grants []func()
	for granted := s.next(); granted != nil; granted = s.next() {
		grants = append(grants, granted)
	}
	s.mu.Unlock()
	for _, granted := range grants {
		granted()
	}
}

// next gives a slot to the first in turn who has room for it. One who is passed over keeps its place.
func (s *Slots) next() (granted func()) {
	for at := s.round.Front(); at != nil && s.free > 0; at = at.Next() {
		n := at.Value.(*namespace)
		if s.room(n, 0) <= 0 {
			continue
		}
		for turn := n.round.Front(); turn != nil; turn = turn.Next() {
			if k := turn.Value.(*key); s.room(n, k.held) > 0 {
				s.count(n, k, 1)
				s.round.MoveToBack(at)
				n.round.MoveToBack(turn)
				return s.dequeue(n, k, k.waiting.Front())
			}
		}
	}
	return nil
}

func (s *Slots) takeNow(n *namespace, k *key) bool {
	if k.place != nil || s.room(n, k.held) <= 0 {
		return false
	}
	s.count(n, k, 1)
	return true
}

func (s *Slots) count(n *namespace, k *key, more int) {
	n.holders += min(k.held+more, 1) - min(k.held, 1)
	k.held += more
	n.held += more
	s.free -= more
}

func (s *Slots) dequeue(n *namespace, k *key, waiter *list.Element) (granted func()) {
	granted = k.waiting.Remove(waiter).(func())
	waiter.Value = nil // tells giveUp that it is too late
	if k.waiting.Len() == 0 {
		n.round.Remove(k.place)
		k.place = nil
	}
	if n.round.Len() == 0 {
		s.round.Remove(n.place)
		n.place = nil
	}
	return granted
}

func (s *Slots) find(p Party) (*namespace, *key) {
	n := s.namespaces[p.Namespace]
	if n == nil {
		n = &namespace{keys: map[int64]*key{}}
		s.namespaces[p.Namespace] = n
	}
	k := n.keys[p.Key]
	if k == nil {
		k = new(key)
		n.keys[p.Key] = k
	}
	return n, k
}

// tidy forgets a party, which find has seen, if it neither holds nor waits.
func (s *Slots) tidy(p Party) {
	n := s.namespaces[p.Namespace]
	if k := n.keys[p.Key]; k.held == 0 && k.place == nil {
		delete(n.keys, p.Key)
	}
	if len(n.keys) == 0 {
		delete(s.namespaces, p.Namespace)
	}
}
