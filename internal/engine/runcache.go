package engine

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/attacca-engine/attacca/internal/base/cache"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

const (
	// maxWholeRun is the most attempts that are searched in memory; maxCachedTasks the most that one run keeps at all.
	maxWholeRun    = 64
	maxCachedTasks = 2048
	// rowBytes is about what a header or an attempt takes in memory, with its strings and its share of a map.
	rowBytes = 1200
)

// runCache holds the runs that this node has decided lately, and their large payloads.
type runCache struct {
	shared bool
	runs   *cache.Cache[state.Key, *cachedRun]
	// endings holds the headers of runs that have just ended, if no other node can reopen them.
	endings *cache.Cache[state.Key, *state.Run]
	blobs   *cache.Cache[blobKey, *jsonv.Doc]
	// clock counts the transactions that have begun.
	clock atomic.Int64
}

func newRunCache(shared bool) *runCache {
	return &runCache{
		shared: shared, runs: cache.New[state.Key, *cachedRun](48 << 20),
		endings: cache.New[state.Key, *state.Run](2 << 20), blobs: cache.New[blobKey, *jsonv.Doc](256 << 20),
	}
}

func (rc *runCache) age() {
	rc.runs.Age()
	rc.endings.Age()
	rc.blobs.Age()
}

// cachedRun is a run as of its header's revision, but for claims, which change attempts without it.
// The guards of the next Change say whether it was still true.
type cachedRun struct {
	mu     sync.Mutex
	header *state.Run
	tasks  map[int]*state.Task
	// whole is true if tasks holds every attempt.
	whole bool
	// newest remembers the newest attempt of some refs.
	newest map[string]int
	bytes  int
	// lastDeletion is the latest reading of the clock at which header may have moved past the deletion of an attempt.
	lastDeletion int64
}

func (rc *runCache) newRun(header *state.Run, whole bool) *cachedRun {
	return &cachedRun{header: header, tasks: map[int]*state.Task{}, whole: whole, lastDeletion: rc.clock.Load()}
}

func (c *cachedRun) run() *state.Run {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.header
}

func asksForNewest(s state.Select) bool {
	return len(s.Refs) == 1 && s.Newest && s.Limit > 0 && !s.InPass && !s.Under && !s.Open && !s.Pending && s.Fork == 0 && s.After == 0 && s.Statuses == nil && s.Types == nil
}

// lookUp answers from memory if it can.
func (c *cachedRun) lookUp(s state.Select) (found []*state.Task, answered bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case s.Numbers != nil:
		for _, n := range s.Numbers {
			if t := c.tasks[n]; t != nil {
				found = append(found, t)
			} else if !c.whole {
				return nil, false
			}
		}
		return found, true
	case c.whole:
		for _, t := range c.tasks {
			if s.Matches(t) {
				found = append(found, t)
			}
		}
		return s.Arrange(found), true
	case asksForNewest(s) && s.Limit == 1:
		t := c.tasks[c.newest[s.Refs[0]]]
		return []*state.Task{t}, t != nil && t.Ref == s.Refs[0] // it may have been retired
	}
	return nil, false
}

// learn remembers what the store answered about a run, which counts towards the cache's bound at once.
func (rc *runCache) learn(key state.Key, cached *cachedRun, s state.Select, tasks []*state.Task) {
	cached.learn(s, tasks)
	rc.runs.Resize(key, (*cachedRun).size)
}

// learnClaimed remembers an attempt as a transaction has claimed it, unless it may have been deleted since that began.
func (rc *runCache) learnClaimed(t *state.Task, began int64) {
	c, found := rc.runs.Get(t.Run)
	if !found {
		return
	}
	c.mu.Lock()
	if c.tasks[t.N] != nil || c.lastDeletion < began {
		c.keep(t)
	}
	c.mu.Unlock()
	rc.runs.Resize(t.Run, (*cachedRun).size)
}

func (c *cachedRun) size() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.bytes + headerSize(c.header)
}

func (c *cachedRun) learn(s state.Select, tasks []*state.Task) {
	if len(tasks) > maxCachedTasks/2 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, t := range tasks {
		c.keep(t)
	}
	if asksForNewest(s) && len(tasks) > 0 {
		if c.newest == nil {
			c.newest = map[string]int{}
		}
		c.newest[s.Refs[0]] = tasks[0].N
	}
}

func (c *cachedRun) keep(t *state.Task) {
	known := c.tasks[t.N]
	if known != nil && known.Version > t.Version {
		return
	}
	if known == nil && len(c.tasks) >= maxCachedTasks {
		c.tasks, c.newest, c.bytes = map[int]*state.Task{}, nil, 0
	}
	c.bytes += sizeOf(t) - sizeOf(known)
	c.tasks[t.N] = t
	c.whole = c.whole && len(c.tasks) <= maxWholeRun
}

func sizeOf(t *state.Task) int {
	if t == nil {
		return 0
	}
	return rowBytes + len(t.Input.Data) + len(t.Output.Data) + len(t.Params.Data) + len(t.Reason) + len(t.Checkpoint)
}

// apply brings the cache up to a committed Change, and returns its size.
func (c *cachedRun) apply(change *state.Change, clock int64) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	header := *change.After
	state.Unload(header.Payloads()) // the blob cache bounds large payloads
	c.header = &header
	for _, write := range change.Tasks {
		if write.After == nil {
			c.bytes -= sizeOf(c.tasks[write.Before.N])
			delete(c.tasks, write.Before.N)
			c.lastDeletion = clock
			continue
		}
		t := write.After
		if payloads := t.Payloads(); slices.ContainsFunc(payloads[:], holdsBlob) {
			light := *t
			state.Unload(light.Payloads())
			t = &light
		}
		if write.Before == nil {
			if known := c.tasks[c.newest[t.Ref]]; known != nil && known.Ref == t.Ref && known.Pass <= t.Pass {
				c.newest[t.Ref] = t.N
			} else {
				delete(c.newest, t.Ref)
			}
		}
		c.keep(t)
	}
	return c.bytes + headerSize(&header)
}

func headerSize(run *state.Run) int {
	return rowBytes + len(run.Input.Data) + len(run.Output.Data) + len(run.Variables.Data) + len(run.Reason)
}

func holdsBlob(payload *state.Payload) bool { return payload.Blob != 0 && payload.Data != nil }

// remember caches a committed Change. cached is nil for a new run.
func (rc *runCache) remember(cached *cachedRun, change *state.Change) {
	if change.After == nil && !change.Erase {
		return
	}
	if change.Erase || change.After.Over() && !change.After.Busy() {
		rc.forget(change.Key)
		if run := change.After; !change.Erase && !rc.shared && !run.HasBlobs() {
			// Whoever started a run is likely to ask how it ended.
			rc.endings.Put(change.Key, run, headerSize(run))
		}
		return
	}
	rc.endings.Drop(change.Key)
	for _, blob := range change.Blobs {
		if blob.Pieces == nil {
			rc.keepBlob(blobKey{change.Key, blob.ID}, blob.Data)
		}
	}
	if cached == nil {
		cached = rc.newRun(nil, true)
	}
	rc.runs.Put(change.Key, cached, cached.apply(change, rc.clock.Load()))
}

func (rc *runCache) forget(key state.Key) {
	rc.runs.Drop(key)
	rc.endings.Drop(key)
}

// hasOpen reports whether a run was open when this node last saw it.
func (rc *runCache) hasOpen(key state.Key, id string) bool {
	cached, found := rc.runs.Get(key)
	if !found {
		return false
	}
	run := cached.run()
	return run.ID == id && run.Removal == state.Present && !run.Status.Terminal()
}

// knownTask returns an attempt from the cache, where it may be out of date.
func (rc *runCache) knownTask(address state.TaskAddress) *state.Task {
	cached, found := rc.runs.Get(address.Run)
	if !found {
		return nil
	}
	cached.mu.Lock()
	defer cached.mu.Unlock()
	return cached.tasks[address.N]
}

type blobKey struct {
	run state.Key
	id  int64
}

func (rc *runCache) keepBlob(key blobKey, data []byte) *jsonv.Doc {
	const decodedFactor = 4
	doc := jsonv.NewDoc(data)
	rc.blobs.Put(key, doc, decodedFactor*len(data))
	return doc
}
