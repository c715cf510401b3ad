package fair

import "slices"

// share is the most that one may hold of size slots, of which the others leave it so many.
//
// It is most of them, so that one who is alone loses little, and never all, so that those who hold too many fall back
// until all are level. The last sixteenth goes out in small parts, and so lasts for many newcomers.
func share(left, size int) int { return max((left-size/16)*7/8, (left+7)/8) }

// room is how many more slots a key of a namespace may take, given how many it holds.
func (s *Slots) room(n *namespace, held int) int {
	if !s.reserving {
		return s.free
	}
	if room := share(n.held+s.free, s.size) - n.held; room > 0 {
		return share(held+room, n.held+room) - held
	}
	// A few keys may have taken the namespace's share before other namespaces made that shrink. They do not shut out a new one.
	if held == 0 && share(n.holders+s.free, s.size) > n.holders {
		return 1
	}
	return 0
}

// Offer is for one who learns the keys of its work only as it fetches that. It says how much to fetch for a namespace,
// up to most, so that TryTake succeeds for all of it unless others come first. The keys to leave out are sorted.
func (s *Slots) Offer(name string, most int) (count int, except []int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := s.namespaces[name]
	if n == nil {
		n = new(namespace)
	}
	// A part of a new key's room, or a key that held a single slot would be left out.
	count = min((s.room(n, 0)+3)/4, most)
	for id, k := range n.keys {
		if s.room(n, k.held) < max(count, 1) {
			except = append(except, id)
		}
	}
	slices.Sort(except)
	return count, except
}
