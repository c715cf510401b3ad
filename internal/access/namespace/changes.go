package namespace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

const (
	maxNamespaces = 1000
	// abandonedAfter is when a creation or a removal is taken to have lost its node.
	abandonedAfter = 10 * time.Second
)

// Stores is what becomes of a namespace's store on this node.
type Stores interface {
	// Create may be repeated.
	Create(ctx context.Context, record Record) error
	// HasOpenRuns is false if the store cannot say.
	HasOpenRuns(ctx context.Context, record Record) bool
	// Drop may be repeated. If there is an open run it drops nothing, and fails with fault.ErrConflict.
	Drop(ctx context.Context, record Record) error
}

// Create makes a namespace. A name that is in use is a fault.ErrConflict.
func (d *Directory) Create(ctx context.Context, settings model.Namespace) error {
	if err := check(settings); err != nil {
		return err
	}
	if err := d.Refresh(ctx); err != nil {
		return err
	}
	if old := d.known.Load().records.find(settings.Name); old != nil && old.Phase != inUse {
		_ = d.finish(ctx, *old) // if that leaves the name in use, Add says so
	}
	record := NewRecord(settings)
	record.CreateTime, record.Phase, record.Since = d.Entries.Now(), creating, d.Entries.Now()
	if err := d.Add(ctx, record, ""); err != nil {
		return err
	}
	return d.finish(ctx, record)
}

// Add lists a record, and leaves its store to the caller. A namespace of its name whose store is the lost one only gets the new store.
func (d *Directory) Add(ctx context.Context, record Record, lost string) error {
	return d.edit(ctx, func(list records) (records, error) {
		at, found := list.search(record.Name)
		switch {
		case found && lost != "" && list[at].Store == lost && list[at].Phase == inUse:
			list[at].Store = record.Store
			return list, nil
		case found:
			return nil, fault.Conflict("a namespace named %s exists", record.Name)
		case len(list) >= maxNamespaces:
			return nil, fault.Conflict("there are %d namespaces, which is the limit", maxNamespaces)
		}
		return slices.Insert(list, at, record), nil
	})
}

// Update replaces a namespace's settings, and returns once they hold on every node.
func (d *Directory) Update(ctx context.Context, settings model.Namespace) error {
	if err := check(settings); err != nil {
		return err
	}
	err := d.edit(ctx, func(list records) (records, error) {
		record := list.find(settings.Name)
		if err := usable(record, settings.Name); err != nil {
			return nil, err
		}
		settings.CreateTime, settings.CreatedBy = record.CreateTime, record.CreatedBy
		record.Namespace, record.Updated = settings, d.Entries.Now()
		return list, nil
	})
	if err == nil {
		d.outlastLeases(ctx)
	}
	return err
}

// Delete removes a namespace with all its data, unless it has an open run.
func (d *Directory) Delete(ctx context.Context, name string) error {
	if name == model.DefaultNamespace {
		return fault.Conflict("the namespace %s cannot be removed", name)
	}
	var marked Record
	err := d.edit(ctx, func(list records) (records, error) {
		record := list.find(name)
		switch {
		case record == nil || record.Phase == creating:
			return nil, usable(record, name)
		case record.Phase == inUse && d.Stores.HasOpenRuns(ctx, *record): // Drop has the last word, but stops the namespace to ask
			return nil, hasOpenRuns(name)
		}
		record.Phase, record.Since = removing, d.Entries.Now()
		marked = *record
		return list, nil
	})
	if err != nil {
		return err
	}
	return d.finish(ctx, marked)
}

func hasOpenRuns(name string) error {
	return fault.Conflict("the namespace %s has open runs: let them end, or terminate them", name)
}

// FinishAbandoned completes the creations and removals that were cut short, until ctx ends.
func (d *Directory) FinishAbandoned(ctx context.Context) {
	if !d.Entries.Shared() {
		d.finishBegunBefore(ctx, math.MaxInt64)
	}
	for backoff.Sleep(ctx, abandonedAfter/2) {
		d.finishBegunBefore(ctx, d.Entries.Now()-abandonedAfter.Milliseconds())
	}
}

func (d *Directory) finishBegunBefore(ctx context.Context, time int64) {
	for _, record := range d.known.Load().records {
		if record.Phase == inUse || record.Since >= time {
			continue
		}
		if err := d.finish(ctx, record); err != nil && ctx.Err() == nil {
			d.Logger.Warn("a change that was cut short could not be finished", "namespace", record.Name, "phase", record.Phase, "error", err)
		}
	}
}

// finish takes a record out of its phase. Several nodes may do so at once.
func (d *Directory) finish(ctx context.Context, record Record) error {
	_, err, _ := d.finishing.Do(record.Store+" "+string(record.Phase), func() (any, error) {
		if record.Phase == creating {
			return nil, d.finishCreating(ctx, record)
		}
		d.outlastLeases(ctx)
		return nil, d.finishRemoving(ctx, record)
	})
	return err
}

func (d *Directory) finishCreating(ctx context.Context, record Record) error {
	if d.InUse(record) {
		return nil
	}
	failure, next := d.Stores.Create(ctx, record), inUse
	if failure != nil {
		next = removing
	}
	now, err := d.move(ctx, record, next)
	switch {
	case err != nil:
		return errors.Join(failure, err)
	case now == inUse:
		return nil
	case failure == nil:
		failure = fault.Conflict("it was removed meanwhile")
	}
	record.Phase = removing
	_ = d.finishRemoving(ctx, record) // FinishAbandoned tries again
	return fmt.Errorf("make the namespace %s: %w", record.Name, failure)
}

func (d *Directory) finishRemoving(ctx context.Context, record Record) error {
	// Another node may have found an open run, and put the namespace back in use.
	if err := d.Refresh(ctx); err != nil {
		return err
	}
	if d.InUse(record) {
		return hasOpenRuns(record.Name)
	}
	if err := d.Stores.Drop(ctx, record); errors.Is(err, fault.ErrConflict) {
		if _, err := d.move(ctx, record, inUse); err != nil {
			return err
		}
		return hasOpenRuns(record.Name)
	} else if err != nil {
		return fmt.Errorf("remove the namespace %s: %w", record.Name, err)
	}
	return d.edit(ctx, func(list records) (records, error) {
		at, found := list.search(record.Name)
		if !found || list[at].Store != record.Store {
			return nil, nil
		}
		return slices.Delete(list, at, at+1), d.Forget(ctx, record.Name)
	})
}

// move changes a record's phase, unless another node has. It returns the phase, which is removing for a record that is gone.
func (d *Directory) move(ctx context.Context, from Record, to phase) (now phase, err error) {
	err = d.edit(ctx, func(list records) (records, error) {
		record := list.find(from.Name)
		switch {
		case record == nil || record.Store != from.Store:
			now, list = removing, nil
		case record.Phase != from.Phase:
			now, list = record.Phase, nil
		default:
			now, record.Phase, record.Since = to, to, d.Entries.Now()
		}
		return list, nil
	})
	return now, err
}

func (d *Directory) outlastLeases(ctx context.Context) {
	if d.Entries.Shared() {
		backoff.Sleep(ctx, lease)
	}
}

// edit stores the list that change returns, unless that is nil. It begins again if another writer came first.
func (d *Directory) edit(ctx context.Context, change func(records) (records, error)) error {
	err := entries.Edit(ctx, d.Entries, ListEntry, func(entry *state.Entry) error {
		list, err := recordsIn(entry.Body)
		if err != nil {
			return err
		}
		if list, err = change(list); err != nil || list == nil {
			return err
		}
		if entry.Body, err = json.Marshal(list); err != nil {
			return err
		}
		entry.Time = d.Entries.Now()
		if err := d.Entries.CommitEntries(state.EntryWrite{Entry: *entry}); err != nil {
			return fmt.Errorf("write the namespaces: %w", err)
		}
		return nil
	})
	if fault.IsRefusal(err) {
		return err
	}
	// A write may have been stored though it failed, and on SQLite nothing else would find it.
	return errors.Join(err, d.Refresh(context.WithoutCancel(ctx)))
}
