package partition

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
)

// No transaction spans two namespaces. So one that awaits another's partition keeps a mirror of its row, on which waits and
// consumptions work as on any row. The owner's row stays due until the mirror of each of its subscribers is up to date.

// subscriptionRow says that a namespace has a mirror of the row whose id is its Subject.
type subscriptionRow struct {
	entries.Row
	Namespace string `json:"namespace"`
}

// upstreamOf returns the owner of a partition, and its row or else the mirror of that, as of now.
func (s *Service) upstreamOf(ctx context.Context, p state.Partition) (owner *Service, c *currentRow, err error) {
	owner = s
	if p.Namespace != "" {
		if owner, err = feature.Twin[*Service](s.host.Sharer(ctx, p.Namespace, p.Workflow)); err != nil {
			return nil, nil, err
		}
		original := p.SeenFrom(p.Namespace).Ref()
		if err = owner.subscribe(ctx, original, s.host.Namespace()); err == nil {
			err = s.updateMirror(ctx, owner, original)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	c, err = s.currents.Load(ctx, p.Ref())
	return owner, c, err
}

// subscribe writes even a subscription that is there, so that one who has just found it idle fails to delete it.
// Whoever wins a race has done as much.
func (s *Service) subscribe(ctx context.Context, row state.EntryRef, namespace string) error {
	raced := false
	return entries.Edit(ctx, s.host.Store, s.subscriptions.Ref(row.ID, namespace), func(entry *state.Entry) error {
		if raced && entry.Version != 0 {
			return nil
		}
		raced, entry.Body = true, entries.Encode(subscriptionRow{Namespace: namespace})
		return s.host.CommitEntries(state.EntryWrite{Entry: *entry, Labels: state.Labels{Subject: row.ID}})
	})
}

// updateMirror reads the mirror before the original, so that an older copy never replaces a newer one.
func (s *Service) updateMirror(ctx context.Context, owner *Service, ref state.EntryRef) error {
	return s.currents.Edit(ctx, state.MirrorOf(owner.host.Namespace(), ref), func(mirror *currentRow) error {
		original, err := owner.currents.Load(ctx, ref)
		if err != nil {
			return err
		}
		original.Namespace = owner.host.Namespace()
		if original.Current == mirror.Current {
			return nil
		}
		mirror.Current = original.Current
		return s.host.CommitEntries(mirror.write(s.host.Now()))
	})
}

type subscriber struct {
	*Service
	subscription *subscriptionRow
}

// subscribersOf deletes the subscriptions of namespaces that are gone.
func (s *Service) subscribersOf(ctx context.Context, ref state.EntryRef) (subscribers []subscriber, err error) {
	rows, err := all(ctx, s.subscriptions, state.Labels{Subject: ref.ID})
	for _, row := range rows {
		twin, err := feature.Twin[*Service](s.host.Neighbour(ctx, row.Namespace))
		if errors.Is(err, fault.ErrNotFound) {
			err = entries.IgnoreRace(s.host.CommitEntries(row.Deletion()))
		} else if err == nil {
			subscribers = append(subscribers, subscriber{twin, row})
		}
		if err != nil {
			return nil, err
		}
	}
	return subscribers, err
}

func (s *Service) tellSubscribers(ctx context.Context, c *currentRow) error {
	subscribers, err := s.subscribersOf(ctx, c.Entry.EntryRef)
	if err != nil {
		return err
	}
	return s.host.Each(len(subscribers), func(i int) error { return subscribers[i].updateMirror(ctx, s, c.Entry.EntryRef) })
}

// dropIdleSubscribers deletes the subscriptions and mirrors of a row that no wait or consumption refers to, and reports whether any is left.
func (s *Service) dropIdleSubscribers(ctx context.Context, c *currentRow) (left bool, err error) {
	subscribers, err := s.subscribersOf(ctx, c.Entry.EntryRef)
	for _, other := range subscribers {
		dropped, err := other.dropIdleMirror(ctx, state.MirrorOf(s.host.Namespace(), c.Entry.EntryRef))
		if dropped && err == nil {
			err = s.host.CommitEntries(other.subscription.Deletion())
		}
		if err != nil {
			return false, err
		}
		left = left || !dropped
	}
	return left, err
}

func (s *Service) dropIdleMirror(ctx context.Context, ref state.EntryRef) (dropped bool, err error) {
	mirror, err := s.currents.Load(ctx, ref)
	if err != nil {
		return false, err
	}
	// In this order, since a wait becomes a consumption.
	for _, kind := range []state.EntryKind{s.waits.Kind, s.consumptions.Kind} {
		page, err := s.host.Store.FindEntries(ctx, store.EntryFilter{Kind: kind, Labels: state.Labels{Subject: ref.ID}, Size: 1})
		if err != nil || len(page.Hits) > 0 {
			return false, err
		}
	}
	return true, s.host.CommitEntries(mirror.Deletion())
}
