package postgres

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
	"github.com/attacca-engine/attacca/internal/store/storetest"
)

func setAt(t testing.TB, url string) *Set { return openAt(t, url).set }

func namespaceIn(t testing.TB, set *Set, name string) *Store {
	t.Helper()
	s, err := set.Create(t.Context(), name)
	must(t, err)
	return s.(*Store)
}

func runSetContract(t *testing.T, create func(testing.TB) string) {
	storetest.RunSet(t, func(t *testing.T) func() store.Set {
		url := create(t)
		return func() store.Set { return setAt(t, url) }
	})
}

func TestSetContract(t *testing.T) { bothWays(t, runSetContract) }

func TestQualify(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT work.n FROM\n\twork JOIN tasks t USING (run) FOR UPDATE": "SELECT work.n FROM\n\t\"a b\".work JOIN \"a b\".tasks t USING (run) FOR UPDATE",
		"INSERT INTO runs SELECT * FROM runs_by_name":                    `INSERT INTO "a b".runs SELECT * FROM runs_by_name`,
		"SELECT parts FROM unnest($1) tags":                              "SELECT parts FROM unnest($1) tags",
	} {
		if got := schemaNamed("a b").qualify(sql); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestATableWithoutItsSchemaIsNotTheDefaultNamespaces(t *testing.T) {
	bothWays(t, func(t *testing.T, create func(testing.TB) string) {
		err := namespaceIn(t, setAt(t, create(t)), "a").db.Read(t.Context(), sqlstore.Lookup, func(s sqlstore.Session) error {
			s.Query("SELECT key FROM metadata, runs", nil)
			return nil
		})
		wantError(t, err, `"runs" does not exist`)
	})
}

func TestClustersAndNamespacesInOneDatabaseDoNotMeet(t *testing.T) {
	url := pgtest.URL(t)
	ours, theirs := pgtest.SchemaURL(t, url), setAt(t, url)
	here, there := setAt(t, ours), setAt(t, ours)
	sender, listener := namespaceIn(t, here, "a"), namespaceIn(t, there, "a")
	if _, err := theirs.Open(t.Context(), "a"); !errors.Is(err, store.ErrNoNamespace) {
		t.Fatalf("the other cluster opened the namespace with %v", err)
	}
	strangers := []*Store{there.home, namespaceIn(t, there, "b"), theirs.home, namespaceIn(t, theirs, "a")}
	lock := func(s sqlstore.Session) error {
		s.Lock([]string{"limit"})
		return s.Flush()
	}
	for _, stranger := range strangers {
		must(t, sender.db.Write(t.Context(), func(s sqlstore.Session) error { return errors.Join(lock(s), stranger.db.Write(t.Context(), lock)) }))
	}

	ctx, heard := context.WithTimeout(t.Context(), time.Minute)
	var listening sync.WaitGroup
	defer listening.Wait()
	defer heard()
	for _, stranger := range strangers {
		listening.Go(func() {
			stranger.Listen(ctx, func(string) { t.Errorf("%s heard another's news", stranger.db.schema.name) })
		})
		for !stranger.Hears() && backoff.Sleep(ctx, 5*time.Millisecond) {
			continue
		}
	}
	listening.Go(func() { listener.Listen(ctx, func(string) { heard() }) })
	for backoff.Sleep(ctx, 20*time.Millisecond) {
		sender.Announce([]string{"q"})
	}
	wantKind(t, ctx.Err(), context.Canceled)
	const listeners = "SELECT query FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%'"
	if found := pgtest.Strings(t, url, listeners); len(found) != 2 || found[0] == found[1] {
		t.Errorf("two clusters' nodes listen with %q", found)
	}
}

func TestASaturatedNamespaceLeavesConnections(t *testing.T) {
	ctx, set := t.Context(), setAt(t, pgtest.URL(t))
	hog, other := namespaceIn(t, set, "hog").db, namespaceIn(t, set, "other")
	release := make(chan struct{})
	hold := func(sqlstore.Session) error {
		<-release
		return ctx.Err()
	}
	var holders sync.WaitGroup
	defer holders.Wait()
	defer close(release)
	for range 30 {
		holders.Go(func() { _ = hog.Write(ctx, hold) })
		holders.Go(func() { _ = hog.Read(ctx, sqlstore.Lookup, hold) })
		holders.Go(func() { _ = hog.Read(ctx, sqlstore.TableScan, hold) })
	}
	for _, p := range []pool{hog.writes, hog.lookups, hog.scans} {
		for int(p.Stat().AcquiredConns()) < cap(p.share) {
			time.Sleep(5 * time.Millisecond)
		}
	}
	must(t, start(ctx, other, 1))
	_, err := other.Run(ctx, 1)
	must(t, err)
	_, err = other.QueueSizes(ctx)
	must(t, err)
}

func TestACommitInANamespaceIsOneRoundTripAndIsResolvedIfLost(t *testing.T) {
	ctx, p := t.Context(), newProxy(t, pgtest.URL(t))
	set := openThrough(t, p).set
	a, b := namespaceIn(t, set, "a"), namespaceIn(t, set, "b")
	fewest := int32(100) // a connection first has its statements described, and the node has errands of its own
	for key := range state.Key(5) {
		p.requests.Store(0)
		must(t, errors.Join(start(ctx, a, key+1), start(ctx, b, key+1)))
		fewest = min(fewest, p.requests.Load())
	}
	if fewest != 2 {
		t.Errorf("a commit in each of two namespaces took %d round trips", fewest)
	}
	p.next.Store(int32(loseReply))
	must(t, start(ctx, a, 100))
	p.next.Store(int32(loseRequest))
	wantKind(t, start(ctx, a, 101), fault.ErrUnavailable)
}

func TestANamespaceIsMigratedWhenItIsOpened(t *testing.T) {
	bothWays(t, func(t *testing.T, create func(testing.TB) string) {
		ctx, url := t.Context(), create(t)
		set := setAt(t, url)
		made, err := set.server.createSchema(ctx, "a") // as a node leaves it that dies before the first migration
		must(t, err)
		s, err := set.Open(ctx, "a")
		must(t, err)
		must(t, start(ctx, s.(*Store), 1))
		pgtest.Exec(t, url, "INSERT INTO "+made.quoted+"."+sqlstore.VersionTable+" (version_id, is_applied) VALUES (9999, true)")
		_, err = setAt(t, url).Open(ctx, "a")
		wantError(t, err, "schema is version 9999")
	})
}
