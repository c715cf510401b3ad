package cache

import "testing"

func TestCachesThatShareABoundKeepToItAndLeaveASmallOneAlone(t *testing.T) {
	small := New[int, int](1000)
	small.Put(0, 0, 10)
	var large []*Cache[int, int]
	for range 4 {
		c := New[int, int](1000)
		c.ShareWith(small)
		large = append(large, c)
	}
	for key := range 1000 {
		large[key%len(large)].Put(key, key, 10)
		small.Put(1+key%2, key, 10)
	}
	held := 0
	for _, c := range large {
		held += 10 * (len(c.young) + len(c.old))
	}
	if _, kept := small.Get(0); !kept || held > 1250 {
		t.Errorf("the large ones hold %d bytes, and the small one has kept its value: %t", held, kept)
	}
}
