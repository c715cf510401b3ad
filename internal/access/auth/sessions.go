package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/attacca-engine/attacca/internal/access/provider"
	"github.com/attacca-engine/attacca/internal/base/cache"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
)

const (
	sessionKind       state.EntryKind = "session"
	sessionCacheBytes                 = 4 << 20
	// maxStrangeReads keeps made-up cookies from taking the store's connections.
	maxStrangeReads = 2
)

// SessionExpiry has sessions pruned once they are over: an entry's time is its session's end.
var SessionExpiry = feature.Expiry{Kind: sessionKind, Age: time.Hour}

var errNoSession = fault.New(ErrNoKey, "the session has ended: sign in again")

// Sessions keeps who is signed in to the console, each in an entry under the hash of their cookie. It is safe for concurrent use.
type Sessions struct {
	table    entries.Table[sessionRow]
	now      func() int64
	lifetime time.Duration
	recent   *cache.Cache[string, seenSession]
	strange  *semaphore.Weighted
}

type sessionRow struct {
	entries.Row
	provider.Person
}

type seenSession struct {
	person provider.Person
	at     time.Time
}

// NewSessions returns sessions that each last for a lifetime.
func NewSessions(entryStore store.EntryStore, lifetime time.Duration) *Sessions {
	return &Sessions{
		table: entries.Table[sessionRow]{Kind: sessionKind, Store: entryStore, Commit: entryStore.CommitEntries},
		now:   entryStore.Now, lifetime: lifetime,
		recent: cache.New[string, seenSession](sessionCacheBytes), strange: semaphore.NewWeighted(maxStrangeReads),
	}
}

func (s *Sessions) begin(person provider.Person) (secret string, err error) {
	secret, person.Expires = rand.Text(), s.now()+s.lifetime.Milliseconds()
	entry := state.Entry{EntryRef: s.table.Ref(hashOf(secret)), Time: person.Expires, Body: entries.Encode(person)}
	if err := s.table.Commit(state.EntryWrite{Entry: entry, Labels: state.Labels{Subject: person.Name}}); err != nil {
		return "", fmt.Errorf("write the session: %w", err)
	}
	return secret, nil
}

// find trusts what it has read for as long as the keyring does.
func (s *Sessions) find(ctx context.Context, secret string) (person provider.Person, err error) {
	ref := s.table.Ref(hashOf(secret))
	seen, known := s.recent.Get(ref.ID)
	if !known {
		if err := s.strange.Acquire(ctx, 1); err != nil {
			return person, err
		}
		defer s.strange.Release(1)
	}
	if time.Since(seen.at) >= refreshInterval {
		seen.at = time.Now()
		row, err := s.table.Load(ctx, ref)
		if err != nil {
			return person, fmt.Errorf("read the session: %w", err)
		}
		if !row.Stored() {
			s.recent.Drop(ref.ID)
			return person, errNoSession
		}
		seen.person = row.Person
		s.recent.Put(ref.ID, seen, len(ref.ID)+2*len(row.Entry.Body))
	}
	if seen.person.Expires <= s.now() {
		return person, errNoSession
	}
	return seen.person, nil
}

// end may be repeated.
func (s *Sessions) end(ctx context.Context, secret string) error {
	if _, err := s.find(ctx, secret); errors.Is(err, errNoSession) {
		return nil
	}
	return s.delete(ctx, s.table.Ref(hashOf(secret)))
}

// endAllOf ends a person's sessions. If they have none, it fails with fault.ErrNotFound, which shows up a mistyped name.
func (s *Sessions) endAllOf(ctx context.Context, name string) error {
	page, err := s.table.Store.FindEntries(ctx, store.EntryFilter{Kind: sessionKind, Labels: state.Labels{Subject: name}, From: s.now(), Size: math.MaxInt32})
	if err != nil {
		return fmt.Errorf("read the sessions: %w", err)
	}
	if len(page.Hits) == 0 {
		return fault.NotFound("%.200s has no session", name)
	}
	for _, entry := range page.Hits {
		if err := s.delete(ctx, entry.EntryRef); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sessions) delete(ctx context.Context, ref state.EntryRef) error {
	defer s.recent.Drop(ref.ID)
	return entries.Edit(ctx, s.table.Store, ref, func(entry *state.Entry) error {
		if entry.Version == 0 {
			return nil
		}
		return s.table.Commit(state.EntryWrite{Entry: *entry, Delete: true})
	})
}
