package cache_test

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/base/cache"
)

func wantKept(t *testing.T, c *cache.Cache[string, int], want map[string]bool) {
	t.Helper()
	for key, kept := range want {
		if _, found := c.Get(key); found != kept {
			t.Errorf("%s: found is %v", key, found)
		}
	}
}

func TestAValueInUseOutlastsTheOthers(t *testing.T) {
	c := cache.New[string, int](4)
	c.Put("used", 1, 1)
	for _, key := range []string{"a", "b", "c", "d"} {
		c.Put(key, 0, 1)
		wantKept(t, c, map[string]bool{"used": true})
	}
	wantKept(t, c, map[string]bool{"a": false, "b": false, "d": true})
}

func TestAgeForgetsWhatWasNotUsed(t *testing.T) {
	c := cache.New[string, int](100)
	for _, key := range []string{"used", "idle", "dropped"} {
		c.Put(key, 0, 1)
	}
	c.Age()
	c.Get("used")
	c.Get("dropped")
	c.Drop("dropped")
	c.Age()
	wantKept(t, c, map[string]bool{"used": true, "idle": false, "dropped": false})
}
