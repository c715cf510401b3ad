// Package namespace keeps the list of namespaces and their settings, and makes and removes their stores.
//
// The list is one entry in the store of the default namespace. A namespace is written down as begun before its store is
// made or dropped, so any node can finish what a crash cut short: see changes.go.
package namespace

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

const (
	// lease is how long a node trusts its copy of the list. So a change that has waited this long holds on every node.
	lease           = time.Second
	refreshInterval = lease / 2
	// restoreInterval is for a server that is alone, whose list only a restore changes behind its back.
	restoreInterval = 5 * time.Second
)

// Options are a Directory's parts. One that only reads needs no more than Entries.
type Options struct {
	// Entries is the store of the default namespace.
	Entries store.EntryStore
	Stores  Stores
	// Forget takes a removed namespace from the keys.
	Forget func(ctx context.Context, name string) error
	Logger *slog.Logger
}

// Directory answers from memory. It is safe for concurrent use, and nothing may change what it returns.
type Directory struct {
	Options
	known atomic.Pointer[snapshot]
	// reading lets one read of the store be under way. failing is true if the last one failed.
	reading   chan struct{}
	failing   atomic.Bool
	finishing singleflight.Group
}

type snapshot struct {
	version int64
	records records
	// read is when the read began that last found it current.
	read    time.Time
	changed chan struct{}
}

// NewDirectory returns one that knows only the default namespace until Refresh.
func NewDirectory(options Options) *Directory {
	d := &Directory{Options: options, reading: make(chan struct{}, 1)}
	list, _ := recordsIn(nil)
	d.known.Store(&snapshot{records: list, changed: make(chan struct{})})
	return d
}

// Settings returns a namespace's settings as last seen, with no I/O or lock. One that is gone has no quota and no grant.
func (d *Directory) Settings(name string) *model.Namespace {
	if record := d.known.Load().records.find(name); record != nil {
		return &record.Namespace
	}
	return &model.Namespace{Name: name}
}

// Quota returns a namespace's quota as last seen, with no I/O or lock.
func (d *Directory) Quota(name string) (quota state.Quota) {
	if record := d.known.Load().records.find(name); record != nil {
		quota = state.Quota{MaxOpenRuns: record.MaxOpenRuns, StartsPerSecond: record.StartsPerSecond}
		if quota.MaxOpenRuns > 0 {
			quota.Since = record.Updated + 2*lease.Milliseconds()
		}
	}
	return quota
}

// All returns the namespaces in use as last seen, by name.
func (d *Directory) All() []Record {
	return d.known.Load().records.inUse()
}

// InUse reports whether a record is still that of its name, as last seen.
func (d *Directory) InUse(record Record) bool {
	now := d.known.Load().records.find(record.Name)
	return now != nil && now.Store == record.Store && now.Phase == inUse
}

// Changed returns a channel that is closed at the next change that this node sees.
func (d *Directory) Changed() <-chan struct{} { return d.known.Load().changed }

// Find returns a namespace. It asks the store before it says fault.ErrNotFound, so a new one works at once on every node.
func (d *Directory) Find(ctx context.Context, name string) (*Record, error) {
	known := d.known.Load()
	record := known.records.find(name)
	switch {
	case !ValidName(name):
	case record == nil || record.Phase != inUse:
		if err := d.Refresh(ctx); err != nil {
			return nil, err
		}
	case d.Entries.Shared() && time.Since(known.read) > lease && !d.failing.Load():
		d.tryRefresh(ctx)
	}
	record = d.known.Load().records.find(name)
	return record, usable(record, name)
}

func usable(record *Record, name string) error {
	switch {
	case record == nil || record.Phase == creating:
		return fault.NotFound("no such namespace: %.100s", name)
	case record.Phase == removing: // a run that has just begun may yet keep it
		return fault.Unavailable("the namespace %s is being removed", name)
	}
	return nil
}

// Refresh learns of every change made before the call. Those who wait together share one read.
func (d *Directory) Refresh(ctx context.Context) error {
	arrived := time.Now()
	select {
	case d.reading <- struct{}{}:
		defer func() { <-d.reading }()
	case <-ctx.Done():
		return fmt.Errorf("read the namespaces: %w", ctx.Err())
	}
	known := *d.known.Load()
	if known.read.After(arrived) {
		return nil
	}
	known.read = time.Now()
	entry, err := d.Entries.Entry(ctx, ListEntry)
	if err != nil {
		return fmt.Errorf("read the namespaces: %w", err)
	}
	if entry.Version != known.version {
		if known.records, err = recordsIn(entry.Body); err != nil {
			return err
		}
		defer close(known.changed)
		known.version, known.changed = entry.Version, make(chan struct{})
	}
	d.known.Store(&known)
	return nil
}

// tryRefresh lets the list last seen hold while its store is away, since the others may be well.
func (d *Directory) tryRefresh(ctx context.Context) {
	limited, cancel := context.WithTimeout(ctx, 5*lease)
	defer cancel()
	if err := d.Refresh(limited); ctx.Err() == nil {
		d.failing.Store(err != nil) // the engine reports an outage
	}
}

// Watch follows the changes of other processes until ctx ends.
func (d *Directory) Watch(ctx context.Context) {
	interval := refreshInterval
	if !d.Entries.Shared() {
		interval = restoreInterval
	}
	for backoff.Sleep(ctx, interval) {
		d.tryRefresh(ctx)
	}
}
