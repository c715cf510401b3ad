package fair

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// line has parties such as "a1", key 1 of namespace a, wait for one slot.
type line struct {
	*Slots
	served []string
}

func party(name string) Party { return Party{name[:1], int64(name[1])} }

func (l *line) join(names string) {
	for name := range strings.FieldsSeq(names) {
		l.Take(party(name), func() { l.served = append(l.served, name) })
	}
}

func (l *line) serve(count int) {
	for range count {
		l.Release(party(l.served[len(l.served)-1]))
	}
}

func TestNamespacesTakeTurnsAndThenKeys(t *testing.T) {
	for _, c := range []struct{ name, first, later, want string }{
		{"a key's own order", "a1x a1y a1z", "a1w", "a1x a1y a1z a1w"},
		{"keys", "a1 a1 a1 a1 a2 a2 a3", "", "a1 a1 a2 a3 a1 a2 a1"},
		{"a new key joins the end of the round", "a1 a1 a1 a1 a2 a2", "a3", "a1 a1 a2 a1 a3 a2 a1"},
		{"a namespace has one turn for all its keys", "a1 a1 a2 a3 a4 b1 b1", "", "a1 a1 b1 a2 b1 a3 a4"},
		{"a new namespace", "a1 a2 a3 a4 a5", "b1", "a1 a2 a3 b1 a4 a5"},
	} {
		l := &line{Slots: New(1)}
		l.join(c.first)
		l.serve(1)
		l.join(c.later)
		l.serve(len(strings.Fields(c.want)) - 1)
		if got := strings.Join(l.served, " "); got != c.want {
			t.Errorf("%s: served %s, want %s", c.name, got, c.want)
		}
		if len(l.namespaces) != 0 || l.free != 1 {
			t.Errorf("%s: %d namespaces are remembered, and %d slots are free", c.name, len(l.namespaces), l.free)
		}
	}
}

func fill(s *Slots, next func(taken int) Party) (taken int) {
	for s.TryTake(next(taken)) {
		taken++
	}
	return taken
}

func TestCrowdsThatNeverLetGoLeaveASlotForANewcomer(t *testing.T) {
	for name, c := range map[string]struct {
		crowd    func(crowd, taken int) Party
		newcomer Party
	}{
		"keys":                  {func(crowd, _ int) Party { return Party{"a", int64(crowd)} }, Party{"a", -1}},
		"namespaces":            {func(crowd, taken int) Party { return Party{fmt.Sprint(crowd), int64(taken)} }, Party{"new", 1}},
		"keys, then namespaces": {func(crowd, _ int) Party { return Party{fmt.Sprint(max(crowd-3, 0)), int64(crowd)} }, Party{"0", -1}},
	} {
		s := NewReserving(1280)
		for crowd := range 15 {
			taken := fill(s, func(taken int) Party { return c.crowd(crowd, taken) })
			if crowd == 0 && taken < 1280*2/3 {
				t.Errorf("%s: a crowd that is alone has only %d slots", name, taken)
			}
			if !s.TryTake(c.newcomer) {
				t.Fatalf("%s: %d crowds leave no slot", name, crowd+1)
			}
			s.Release(c.newcomer)
		}
	}
}

func TestALateCrowdDrawsLevel(t *testing.T) {
	for _, late := range []Party{{"a", 2}, {"b", 1}} {
		s, first := NewReserving(512), Party{"a", 1}
		var holders []Party
		for _, p := range []Party{first, late} {
			for range 5000 {
				s.Take(p, func() { holders = append(holders, p) })
			}
		}
		held := map[Party]int{}
		for range 2000 {
			oldest := holders[0]
			holders = holders[1:]
			s.Release(oldest)
		}
		for _, p := range holders {
			held[p]++
		}
		if held[late] < held[first]*9/10 || len(holders) < 512*2/3 {
			t.Errorf("the slots are held as %v", held)
		}
	}
}

func TestWhatIsOfferedCanBeTaken(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	s := NewReserving(256)
	var holders []Party
	for range 5000 {
		name := fmt.Sprint(random.IntN(3))
		count, except := s.Offer(name, 32)
		p := Party{name, random.Int64N(6)}
		for range count {
			if other := random.Int64N(6); random.IntN(4) == 0 {
				p.Key = other
			}
			if slices.Contains(except, p.Key) {
				continue
			}
			if !s.TryTake(p) {
				t.Fatalf("%v is refused one of %d slots that were offered", p, count)
			}
			holders = append(holders, p)
		}
		for range min(random.IntN(4), len(holders)) {
			at := random.IntN(len(holders))
			s.Release(holders[at])
			holders = slices.Delete(holders, at, at+1)
		}
		if s.free < 0 || s.free != 256-len(holders) {
			t.Fatalf("%d are free while %d are held", s.free, len(holders))
		}
	}
}

func TestOneWhoGivesUpLosesItsTurn(t *testing.T) {
	l := &line{Slots: New(1)}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := l.Wait(ended, party("a1")); err != nil {
		t.Fatalf("a free slot was refused: %v", err)
	}
	if err := l.Wait(ended, party("b1")); !errors.Is(err, context.Canceled) {
		t.Fatalf("the wait ended with %v", err)
	}
	l.join("c1")
	l.Release(party("a1"))
	if !slices.Equal(l.served, []string{"c1"}) || len(l.namespaces) != 1 {
		t.Errorf("served %v, and %d namespaces are remembered", l.served, len(l.namespaces))
	}
}
