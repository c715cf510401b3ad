package postgres

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

// Set is the store.Set of a database: a schema for each namespace, and one node's connections, clock and listener for them all.
type Set struct {
	server *server
	// home is the default namespace's store. The Set's own statements use its share of the connections.
	home    *Store
	clock   atomic.Pointer[clockReading]
	news    *news
	lookout *lookout

	stop       context.CancelFunc
	background sync.WaitGroup
}

var _ store.Set = (*Set)(nil)

// OpenSet connects to a database, and creates the default namespace's tables or brings them up to date.
func OpenSet(ctx context.Context, url string) (*Set, error) {
	server, err := reach(ctx, url)
	if err != nil {
		return nil, err
	}
	return server.openSet(ctx)
}

func (s *server) openSet(ctx context.Context) (*Set, error) {
	if err := s.migrate(ctx); err != nil {
		return nil, fmt.Errorf("open the PostgreSQL database: %w", err)
	}
	db, err := s.openPools()
	if err != nil {
		return nil, err
	}
	if err := db.member.ensure(ctx); err != nil {
		db.close()
		return nil, err
	}
	set := &Set{server: s, news: newNews(s.schema)}
	set.lookout = &lookout{db: db.beside(s.schema), joined: make(chan struct{}, 1), watched: map[*database]bool{}}
	set.home = set.storeOn(db)
	for range firstClockReadings {
		if err := set.readClock(ctx); err != nil {
			db.close()
			return nil, err
		}
	}
	ctx, set.stop = context.WithCancel(context.WithoutCancel(ctx))
	set.background.Go(func() { db.member.stay(ctx) })
	set.background.Go(func() { set.keepToLatestPrimary(ctx) })
	set.background.Go(func() { set.keepClock(ctx) })
	set.background.Go(func() { set.sendNews(ctx) })
	set.background.Go(func() { set.keepListening(ctx) })
	set.background.Go(func() { set.keepLookout(ctx) })
	return set, nil
}

func (s *Set) storeOn(db *database) *Store {
	return &Store{Store: sqlstore.New(db), db: db, set: s}
}

// Default implements store.Set.
func (s *Set) Default() store.Store { return s.home }

// Names implements store.Set.
func (s *Set) Names(ctx context.Context) (names []string, err error) {
	err = s.home.db.look(ctx, func(home *session) (err error) {
		names, err = readList(home, selectNamespaces)
		return err
	})
	return names, err
}

// Open implements store.Set.
func (s *Set) Open(ctx context.Context, name string) (store.Store, error) {
	if err := store.CheckNamespace(name); err != nil {
		return nil, err
	}
	var found schema
	err := s.home.db.look(ctx, func(home *session) (err error) {
		found, err = findSchema(home, name)
		return err
	})
	if err != nil {
		return nil, err
	}
	db, format := s.home.db.beside(found), int64(0)
	// Most opens find nothing to migrate, and so need no connection of their own.
	err = db.look(ctx, func(session *session) (err error) {
		if format, err = s.server.release.tidy(session); format < s.server.release.format() || err != nil {
			return err
		}
		return db.readPulse(session)
	})
	switch own := s.server.release.format(); {
	case err == nil && format < own:
		err = db.explain(ctx, s.server.at(found).migrate(ctx))
	case err == nil && format > own:
		err = s.refuseAheadOfHome(ctx, format)
	}
	if errors.Is(err, store.ErrNoNamespace) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("open the namespace %s: %w", name, err)
	}
	return s.storeOn(db), nil
}

// refuseAheadOfHome is for a later format. The list of nodes vouches for it only if the default namespace has it too.
func (s *Set) refuseAheadOfHome(ctx context.Context, format int64) error {
	return s.home.db.look(ctx, func(home *session) error {
		if homeFormat, err := schemaVersion(home); err != nil || format <= homeFormat {
			return err
		}
		return sqlstore.RefuseNewer(format, s.server.release.migrations)
	})
}

// Create implements store.Set.
func (s *Set) Create(ctx context.Context, name string) (store.Store, error) {
	opened, err := s.Open(ctx, name)
	if !errors.Is(err, store.ErrNoNamespace) {
		return opened, err
	}
	if _, err := s.server.createSchema(ctx, name); err != nil {
		return nil, err
	}
	return s.Open(ctx, name)
}

// Drop implements store.Set.
func (s *Set) Drop(ctx context.Context, name string) error {
	if err := store.CheckNamespace(name); err != nil {
		return err
	}
	return s.server.dropSchema(ctx, name)
}

// Close implements store.Set.
func (s *Set) Close() error {
	s.stop()
	s.background.Wait()
	s.home.db.close()
	return nil
}
