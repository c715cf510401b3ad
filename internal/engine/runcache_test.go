package engine

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/base/cache"
	"github.com/attacca-engine/attacca/internal/core/state"
)

func TestAttemptsThatWereOnlyReadCountTowardsTheCachesBound(t *testing.T) {
	const attempts = 100
	e := &runCache{runs: cache.New[state.Key, *cachedRun](4 * attempts * rowBytes)}
	for key := range state.Key(10) {
		cached := newCachedRun(&state.Run{Key: key}, false)
		e.runs.Put(key, cached, cached.size())
		for n := range attempts {
			e.learn(key, cached, state.Select{}, []*state.Task{{N: n + 1}})
		}
	}
	for key := range state.Key(6) {
		if _, found := e.runs.Get(key); found {
			t.Errorf("the cache has room for 4 runs, and still keeps run %d of 10", key)
		}
	}
}
