package server

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/access/namespace"
	"github.com/attacca-engine/attacca/internal/api"
	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/observe/telemetry"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

const (
	// openPatience is how long a namespace that is slow to open holds up the next, and requestPatience a request.
	openPatience    = 200 * time.Millisecond
	requestPatience = 10 * time.Second
)

var reopening = backoff.Policy{First: time.Second, Longest: 15 * time.Second}

// spaces keeps a space at work for each namespace in the directory, beside the default one.
type spaces struct {
	node *Server

	mu sync.RWMutex
	// slots are by the name of the store.
	slots    map[string]*slot
	draining bool
}

// slot is one namespace's place on this node, from the first try to open its store until that is closed.
type slot struct {
	record namespace.Record
	space  atomic.Pointer[space]
	// tried is closed after the first try, and gone once the slot is empty again.
	tried, gone chan struct{}
	end         context.CancelFunc
}

// find returns a namespace's space. Only a name that does not exist is a fault.ErrNotFound.
func (all *spaces) find(ctx context.Context, name string) (*space, error) {
	if name == model.DefaultNamespace {
		return all.node.home, nil
	}
	record, err := all.node.directory.Find(ctx, name)
	if err != nil {
		return nil, err
	}
	if held := all.slotOf(*record); held != nil {
		if held.space.Load() == nil {
			await(ctx, held.tried, requestPatience)
		}
		if found := held.space.Load(); found != nil {
			return found, nil
		}
	}
	return nil, fault.Unavailable("the store of the namespace %s is not open on this node, whose log says why", name)
}

func await(ctx context.Context, done <-chan struct{}, patience time.Duration) {
	select {
	case <-done:
	case <-ctx.Done():
	case <-time.After(patience):
	}
}

// Engine implements engine.Neighbours.
func (all *spaces) Engine(ctx context.Context, name string) (*engine.Engine, error) {
	found, err := all.find(ctx, name)
	if err != nil {
		return nil, err
	}
	return found.engine, nil
}

func (all *spaces) forRequest(ctx context.Context, name string) (*api.Namespace, error) {
	found, err := all.find(ctx, name)
	if err != nil {
		return nil, err
	}
	return found.api, nil
}

// slotOf begins to open a namespace that has no slot. It returns nil if the namespace or the node is stopping.
func (all *spaces) slotOf(record namespace.Record) *slot {
	if held := all.existing(record); held != nil {
		return held
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.slots[record.Store] == nil && !all.draining && all.node.directory.InUse(record) {
		ctx, end := context.WithCancel(context.Background())
		held := &slot{record: record, tried: make(chan struct{}), gone: make(chan struct{}), end: end}
		all.slots[record.Store] = held
		go all.keep(ctx, held)
	}
	return all.slots[record.Store]
}

func (all *spaces) existing(record namespace.Record) *slot {
	all.mu.RLock()
	defer all.mu.RUnlock()
	return all.slots[record.Store]
}

func (all *spaces) held() []*slot {
	all.mu.RLock()
	defer all.mu.RUnlock()
	return slices.Collect(maps.Values(all.slots))
}

// keep is a slot's life: it opens the store, trying again and again, and closes it when ctx ends.
func (all *spaces) keep(ctx context.Context, held *slot) {
	logger, tried := all.node.loggerOf(held.record.Name), sync.OnceFunc(func() { close(held.tried) })
	meters := all.node.telemetry.Of(held.record.Name, logger)
	for failures := 0; ctx.Err() == nil; failures++ {
		err := all.serve(ctx, held, meters, tried)
		if tried(); ctx.Err() == nil {
			logger.Error("the namespace's store cannot be opened, and will be tried again", "store", held.record.Store, "error", err)
			backoff.Sleep(ctx, reopening.Delay(failures))
		}
	}
	tried()
	meters.Close()
	all.mu.Lock()
	delete(all.slots, held.record.Store)
	all.mu.Unlock()
	close(held.gone)
}

// serve returns before ctx ends only if the store cannot be opened.
func (all *spaces) serve(ctx context.Context, held *slot, meters *telemetry.Namespace, opened func()) error {
	logger := all.node.loggerOf(held.record.Name)
	db, err := all.node.stores.Open(store.WithLogger(ctx, logger), held.record.Store)
	if err != nil {
		return err
	}
	if err := checkKey(ctx, logger, db, all.node.secretKey, true, "give the key that they were stored with, or move them with attacca rekey"); err != nil {
		return errors.Join(err, db.Close())
	}
	n := all.node.newSpace(held.record.Name, db, meters)
	n.launch()
	held.space.Store(n)
	opened()
	meters.ReadAhead(ctx)
	<-ctx.Done()
	held.space.Store(nil)
	n.stop(drainTimeout)
	if err := db.Close(); err != nil {
		logger.Error("the namespace's store was not closed cleanly", "error", err)
	}
	return nil
}

// follow opens and closes spaces as the directory changes, until ctx ends. A request does not wait for its turn here.
func (all *spaces) follow(ctx context.Context) {
	directory := all.node.directory
	for ctx.Err() == nil {
		changed := directory.Changed()
		for _, held := range all.held() {
			if !directory.InUse(held.record) {
				held.end()
			}
		}
		for _, record := range directory.All() {
			if record.Name == model.DefaultNamespace || all.existing(record) != nil {
				continue
			}
			if held := all.slotOf(record); held != nil {
				await(ctx, held.tried, openPatience)
			}
		}
		await(ctx, changed, 5*time.Second) // a slot may still have been closing when its namespace came back
	}
}

// ailing counts the namespaces whose store is away or would not open.
func (all *spaces) ailing() (count int) {
	for _, held := range all.held() {
		select {
		case <-held.tried:
			if n := held.space.Load(); n == nil || n.engine.Healthy(context.Background()) != nil {
				count++
			}
		default:
		}
	}
	return count
}

// drain opens no more, and has every engine answer the calls that are only waiting.
func (all *spaces) drain() {
	all.mu.Lock()
	all.draining = true
	all.mu.Unlock()
	for _, held := range all.held() {
		if n := held.space.Load(); n != nil {
			n.engine.Drain()
		} else {
			held.end()
		}
	}
}

// stop follows drain. The function that it returns waits until every store is closed.
func (all *spaces) stop() (wait func()) {
	slots := all.held()
	for _, held := range slots {
		held.end()
	}
	return func() {
		for _, held := range slots {
			<-held.gone
		}
	}
}

// Create implements namespace.Stores.
func (all *spaces) Create(ctx context.Context, record namespace.Record) error {
	db, err := all.node.stores.Create(ctx, record.Store)
	if err != nil {
		return err
	}
	return db.Close()
}

// HasOpenRuns implements namespace.Stores.
func (all *spaces) HasOpenRuns(ctx context.Context, record namespace.Record) bool {
	n, err := all.find(ctx, record.Name)
	if err != nil {
		return false
	}
	open, _ := n.store.OpenRuns(ctx)
	return open > 0
}

// Drop implements namespace.Stores.
func (all *spaces) Drop(ctx context.Context, record namespace.Record) error {
	if held := all.existing(record); held != nil {
		held.end()
		<-held.gone
	}
	if err := all.node.stores.Drop(ctx, record.Store); err != nil {
		return err
	}
	return all.node.dropFiles(ctx, &record.Namespace)
}
