package engine

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
)

func TestRecordsThatWereOnlyReadCountTowardsTheCachesBound(t *testing.T) {
	const records = 100
	e := &Engine{runs: newCache[state.Key, *cachedRun](4 * records * recordBytes)}
	for key := range state.Key(10) {
		cached := newCachedRun(&state.Run{Key: key}, false)
		e.runs.put(key, cached, cached.size())
		for n := range records {
			e.learn(key, cached, state.Select{}, []*state.Task{{N: n + 1}})
		}
	}
	if kept := len(e.runs.young) + len(e.runs.old); kept > 4 {
		t.Errorf("the cache keeps %d runs", kept)
	}
}
