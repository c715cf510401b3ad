package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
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
	if err := s.table.Commit(state.EntryWrite{Entry: entry}); err != nil {
		return "", fmt.Errorf("write the session: %w", err)
	}
	return secret, nil
}

// find trusts what it has read for as long as the keyring does.
func (s *Sessions) find(ctx context.Context, secret string) (person provider.Person, err error) {
	hash := hashOf(secret)
	seen, known := s.recent.Get(hash)
	if !known {
		if err := s.strange.Acquire(ctx, 1); err != nil {
			return person, err
		}
		defer s.strange.Release(1)
	}
	if time.Since(seen.at) >= refreshInterval {
		seen.at = time.Now()
		row, err := s.table.Load(ctx, s.table.Ref(hash))
		if err != nil {
			return person, fmt.Errorf("read the session: %w", err)
		}
		if !row.Stored() {
			s.recent.Drop(hash)
			return person, errNoSession
		}
		seen.person = row.Person
		s.recent.Put(hash, seen, len(hash)+2*len(row.Entry.Body))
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
	hash := hashOf(secret)
	defer s.recent.Drop(hash)
	return s.table.Edit(ctx, s.table.Ref(hash), func(row *sessionRow) error {
		if !row.Stored() {
			return nil
		}
		return s.table.Commit(row.Deletion())
	})
}
