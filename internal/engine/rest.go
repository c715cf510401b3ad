package engine

import (
	"context"
	"sync"
	"sync/atomic"
)

// A node may have hundreds of namespaces, of which most are idle. So only the default one looks in its store at intervals
// whatever happens. Each loop of another takes Calm before it looks, and does not look again until that has ended.

// rest is what an engine needs in order to sleep while nobody writes to its store.
type rest struct {
	// home is the engine that stays awake, or nil if this is it.
	home *node

	mu   sync.Mutex
	calm context.Context
}

var ended = func() context.Context {
	ctx, end := context.WithCancel(context.Background())
	end()
	return ctx
}()

// RestBeside lets the engine sleep while it is idle. home, which never does, notices the node's outages for it.
// Their caches share their bounds. It must precede Launch.
func (e *Engine) RestBeside(home *Engine) {
	e.rest.home = home.node
	e.Runs.cache.runs.ShareWith(home.Runs.cache.runs)
	e.Runs.cache.endings.ShareWith(home.Runs.cache.endings)
	e.Runs.cache.blobs.ShareWith(home.Runs.cache.blobs)
	e.Plans.byHash.ShareWith(home.Plans.byHash)
	e.Plans.byName.ShareWith(home.Plans.byName)
	e.timer.age = func(since int64) {
		e.age(since)
		e.Plans.byHash.Age()
		e.Plans.byName.Age()
	}
	context.AfterFunc(e.life, func() { e.timer.age(0) }) // gives back its part
}

// Calm returns a context that ends with the next write to the store by any node, or with Drain.
// It has ended already if the engine does not rest.
func (n *node) Calm() context.Context {
	r := &n.rest
	if r.home == nil {
		return ended
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.calm == nil || r.calm.Err() != nil {
		calm, end := context.WithCancel(n.intake)
		context.AfterFunc(n.store.Calm(), end)
		r.calm = calm
	}
	return r.calm
}

// catchUp takes over the outages that the engine has slept through, and returns when the node last looked in a store.
func (n *node) catchUp() (looked int64) {
	home := &n.rest.home.outages
	looked = home.looked.Load()
	if home.away.Load() {
		n.outages.end(home.began.Load(), n.now())
	}
	raise(&n.outages.recovered, home.recovered.Load())
	raise(&n.outages.upSince, home.upSince.Load())
	return looked
}

func raise(time *atomic.Int64, to int64) {
	for was := time.Load(); was < to && !time.CompareAndSwap(was, to); {
		was = time.Load()
	}
}
