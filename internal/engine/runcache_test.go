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
		cached := e.newRun(&state.Run{Key: key}, false)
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

func TestALateClaimBringsNoDeletedAttemptBack(t *testing.T) {
	rc, run := newRunCache(true), &state.Run{Key: 1}
	cached := rc.newRun(run, false)
	rc.runs.Put(1, cached, cached.size())
	deleted, other := &state.Task{Run: 1, N: 1}, &state.Task{Run: 1, N: 2}

	began := rc.clock.Add(1)
	rc.remember(cached, &state.Change{Key: 1, Before: run, After: run, Tasks: []state.TaskWrite{{Before: deleted}}})
	rc.learnClaimed(deleted, began)
	rc.learnClaimed(other, rc.clock.Add(1))

	if rc.knownTask(deleted.Address()) != nil || rc.knownTask(other.Address()) != other {
		t.Errorf("the cache has %v, want only attempt 2", cached.tasks)
	}
}
