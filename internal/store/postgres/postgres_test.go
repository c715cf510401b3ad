package postgres

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
	"github.com/attacca-engine/attacca/internal/store/storetest"
)

func start(ctx context.Context, s *Store, key state.Key) error {
	outcome, err := s.Commit(ctx, &store.Batch{Now: 1, Node: 1, Changes: []*state.Change{storetest.Start(key, storetest.Ready("q"))}})
	if err != nil {
		return err
	}
	return outcome.Refusals[0]
}

func wantKind(t *testing.T, err, kind error) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Fatalf("got the error %v, want %v", err, kind)
	}
}

func TestNodesStartTogetherAndRefuseANewerSchema(t *testing.T) {
	bothWays(t, func(t *testing.T, create func(testing.TB) string) {
		url := create(t)
		var nodes sync.WaitGroup
		for key := range state.Key(5) {
			nodes.Go(func() {
				s, err := Open(t.Context(), url, Options{})
				if err == nil {
					err = errors.Join(start(t.Context(), s, key+1), s.Close())
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		nodes.Wait()
		pgtest.Exec(t, url, "INSERT INTO "+sqlstore.VersionTable+" (version_id, is_applied) VALUES (9999, true); UPDATE oldest_format SET format = 9998")
		_, err := Open(t.Context(), url, Options{})
		wantError(t, err, "needs a release of format 9998")
	})
}

func TestMalformedURLDoesNotShowThePassword(t *testing.T) {
	for _, url := range []string{
		"postgres://u:sesame@127.0.0.1:port/d", "postgres://u:sesame%zz@127.0.0.1/d", "postgres://u:12/sesame@127.0.0.1/d",
		"postgres://u:x@sesame@127.0.0.1/d", "postgres://127.0.0.1/d?password=sesame&sslmode=odd", "password = 'sesame",
	} {
		if _, err := parse(url); err == nil || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%s gave the error %v", url, err)
		}
	}
	_, err := parse("postgres://u:se%40same@127.0.0.1/d?user=ada@example")
	must(t, err)
}

// openThrough opens a store whose statements the proxy can recognise, since they are not prepared.
func openThrough(t *testing.T, p *proxy) *Store {
	server, err := reach(t.Context(), p.url)
	must(t, err)
	server.pooled = true
	set, err := server.openSet(t.Context())
	must(t, err)
	t.Cleanup(func() { must(t, set.Close()) })
	return set.home
}

func TestLostCommitIsResolved(t *testing.T) {
	bothWays(t, func(t *testing.T, create func(testing.TB) string) {
		ctx, p := t.Context(), newProxy(t, create(t))
		s := openThrough(t, p)
		for i, trouble := range []mishap{loseReply, loseRequest} {
			key := state.Key(i + 1)
			p.next.Store(int32(trouble))
			outcome, err := s.Commit(ctx, &store.Batch{
				Now: 1, Node: 1, Changes: []*state.Change{storetest.Start(key, storetest.Ready("q"))},
				Claims: []store.Claim{{Queue: "q", Count: 1}},
			})
			_, readErr := s.Run(ctx, key)
			if trouble == loseRequest {
				wantKind(t, err, fault.ErrUnavailable)
				wantKind(t, readErr, fault.ErrNotFound)
			} else if err != nil || readErr != nil || len(outcome.Claims[0].Tasks) != 1 {
				t.Fatalf("mishap %d gave %v, %v, and the run reads as %v", trouble, outcome, err, readErr)
			}
			if p.next.Load() != 0 {
				t.Fatalf("mishap %d did not happen", trouble)
			}
		}
		p.next.Store(int32(loseReply))
		must(t, s.WriteDocuments(ctx, 1, []store.Document{{Kind: store.TaskDefs, Name: "a"}}, nil))
		if revision, err := s.MetaRevision(ctx); err != nil || revision != 2 || p.next.Load() != 0 {
			t.Fatalf("the revision is %d, %v", revision, err)
		}
	})
}

func TestACommitThatArrivesAfterItWasGivenUpIsNotStored(t *testing.T) {
	bothWays(t, func(t *testing.T, create func(testing.TB) string) {
		ctx, p := t.Context(), newProxy(t, create(t))
		s := openThrough(t, p)
		p.next.Store(int32(delayRequest))
		wantKind(t, start(ctx, s, 1), fault.ErrUnavailable)
		p.deliver <- struct{}{}
		<-p.delivered
		_, err := s.Run(ctx, 1)
		wantKind(t, err, fault.ErrNotFound)
		must(t, start(ctx, s, 1))
	})
}

func TestACommitOfUnknownOutcomeCannotLandAfterTheNextWrite(t *testing.T) {
	t.Parallel()
	ctx, p := t.Context(), newProxy(t, pgtest.URL(t))
	s := openThrough(t, p)
	p.next.Store(int32(delayRequestAndGoDown))
	if err := start(ctx, s, 1); !errors.As(err, new(*store.UncertainError)) {
		t.Fatalf("got %v, want an unknown outcome", err)
	}
	p.down.Store(false)
	for start(ctx, s, 2) != nil && ctx.Err() == nil {
		time.Sleep(50 * time.Millisecond)
	}
	p.deliver <- struct{}{}
	<-p.delivered
	_, err := s.Run(ctx, 1)
	wantKind(t, err, fault.ErrNotFound)
}

func TestAStepWithItsClaimIsOneRoundTripUnlessAnotherNodeWasFirst(t *testing.T) {
	ctx, p := t.Context(), newProxy(t, pgtest.URL(t))
	s, other := openThrough(t, p), openAt(t, p.url)
	// startAndClaim returns the run whose task it got, and the round trips that it took.
	startAndClaim := func(key state.Key) (state.Key, int32) {
		p.requests.Store(0)
		outcome, err := s.Commit(ctx, &store.Batch{
			Now: 1, Node: 1, Changes: []*state.Change{storetest.Start(key, storetest.Ready("q"))},
			Claims: []store.Claim{{Queue: "q", TaskType: "q", Count: 1}},
		})
		must(t, err)
		must(t, outcome.Refusals[0])
		return outcome.Claims[0].Tasks[0].Run, p.requests.Load()
	}
	// Each connection first has its statements described.
	for key := range state.Key(4 * writeConns) {
		startAndClaim(key + 1)
	}
	if run, trips := startAndClaim(100); run != 100 || trips != 1 {
		t.Errorf("the claim got the task of run %d, in %d round trips", run, trips)
	}
	must(t, start(ctx, other, 101))
	if run, trips := startAndClaim(102); run != 101 || trips < 2 {
		t.Errorf("with an older task waiting, the claim got that of run %d, in %d round trips", run, trips)
	}
}

func TestOutageIsUnavailableAndPasses(t *testing.T) {
	ctx, p := t.Context(), newProxy(t, pgtest.URL(t))
	s := openAt(t, p.url)
	must(t, start(ctx, s, 1))
	p.down.Store(true)
	for range 2 {
		wantKind(t, start(ctx, s, 2), fault.ErrUnavailable)
		_, err := s.Run(ctx, 1)
		wantKind(t, err, fault.ErrUnavailable)
		_, err = s.QueueSizes(ctx)
		wantKind(t, err, fault.ErrUnavailable)
	}
	_, err := Open(ctx, p.url, Options{})
	wantKind(t, err, fault.ErrUnavailable)
	p.down.Store(false)
	must(t, start(ctx, s, 2))
	_, err = s.Run(ctx, 2)
	must(t, err)
}

func TestOneCutConnectionRenewsEveryPool(t *testing.T) {
	ctx, url := t.Context(), pgtest.URL(t)
	db := openAt(t, url).db
	nothing := func(sqlstore.Session) error { return nil }
	must(t, db.Read(ctx, sqlstore.TableScan, nothing))
	_ = db.Read(ctx, sqlstore.Lookup, func(s sqlstore.Session) error {
		pgtest.Exec(t, url, "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()")
		s.Query("SELECT 1", nil)
		return nil
	})
	must(t, db.Read(ctx, sqlstore.TableScan, nothing))
}

func TestFrozenNodeLosesItsLocks(t *testing.T) {
	const update = "UPDATE runs SET revision = 99"
	for name, freeze := range map[string]func(*session) error{
		"BetweenRequests": func(s *session) error {
			s.Query(update, nil)
			return s.Flush()
		},
		"HalfwayThroughARequest": func(s *session) error {
			s.Query(update, nil)
			if err := s.Flush(); err != nil {
				return err
			}
			wire := s.conn.PgConn().Frontend()
			wire.SendParse(&pgproto3.Parse{Query: s.schema.qualify(update)})
			wire.SendBind(&pgproto3.Bind{})
			wire.SendExecute(&pgproto3.Execute{})
			return wire.Flush()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, url := t.Context(), pgtest.URL(t)
			frozen, other := openAt(t, url), openAt(t, url)
			must(t, start(ctx, frozen, 1))
			err := frozen.db.Write(ctx, func(s sqlstore.Session) error {
				must(t, freeze(s.(*session)))
				if taken, err := other.LeaseRun(ctx, 1, 2, 1, 2); err != nil || !taken {
					t.Errorf("the other node got %v, %v", taken, err)
				}
				return nil
			})
			wantKind(t, err, fault.ErrUnavailable)
			if run, err := other.Run(ctx, 1); err != nil || run.Revision != 1 {
				t.Fatalf("the run reads as %v, %v", run, err)
			}
		})
	}
}

func TestCommitsAreSyncedWhateverTheDefault(t *testing.T) {
	url := pgtest.URL(t)
	pgtest.Exec(t, url, `DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET synchronous_commit = off', current_database()); END $$`)
	must(t, openAt(t, url).db.Write(t.Context(), func(session sqlstore.Session) error {
		session.Query("SELECT current_setting('synchronous_commit')", func(row sqlstore.Row) error {
			if row.Text(0) != "on" {
				t.Errorf("synchronous_commit is %s", row.Text(0))
			}
			return nil
		})
		return nil
	}))
}

func TestEachKindOfUseHasItsSettings(t *testing.T) {
	bothWays(t, func(t *testing.T, create func(testing.TB) string) {
		db := openAt(t, create(t)).db
		var got []string
		show := func(session sqlstore.Session) error {
			session.Query("SELECT current_setting('statement_timeout') || ' ' || current_setting('enable_seqscan')", func(row sqlstore.Row) error {
				got = append(got, row.Text(0))
				return nil
			})
			return nil
		}
		must(t, errors.Join(db.Write(t.Context(), show), db.Read(t.Context(), sqlstore.Lookup, show), db.Read(t.Context(), sqlstore.TableScan, show)))
		if want := "8s off, 10s off, 10s on"; strings.Join(got, ", ") != want {
			t.Errorf("a write, a lookup and a survey have %q, want %q", got, want)
		}
	})
}

func TestOtherNodesHearAnnouncementsAcrossReconnections(t *testing.T) {
	url := pgtest.URL(t)
	sender, listener := openAt(t, url), openAt(t, url)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	var listening sync.WaitGroup
	defer listening.Wait()
	defer cancel()
	var heard sync.Map
	listening.Go(func() { listener.Listen(ctx, func(topic string) { heard.Store(topic, true) }) })
	listening.Go(func() { sender.Listen(ctx, func(topic string) { t.Errorf("a node heard its own %q", topic) }) })
	for _, topic := range []string{"line\nbreak \x00", "after the cut"} {
		for _, ok := heard.Load(topic); !ok; _, ok = heard.Load(topic) {
			sender.Announce([]string{strings.Repeat("a", 5000), strings.Repeat("b", 5000), strings.Repeat("c", 9000), topic})
			if !backoff.Sleep(ctx, 20*time.Millisecond) {
				t.Fatalf("%q was never heard", topic)
			}
		}
		if !listener.Hears() {
			t.Error("a node that has just heard says that it cannot")
		}
		pgtest.Exec(t, url, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%'")
	}
}

func TestNowIsTheDatabasesTime(t *testing.T) {
	s := openAt(t, pgtest.URL(t))
	var database int64
	must(t, s.db.Read(t.Context(), sqlstore.Lookup, func(session sqlstore.Session) error {
		session.Query("SELECT (extract(epoch FROM now()) * 1000)::bigint", sqlstore.Into(&database))
		return nil
	}))
	if gap := s.Now() - database; max(gap, -gap) > time.Minute.Milliseconds() {
		t.Fatalf("Now is %d ms from the database's time", gap)
	}
}

// Behind a pooler the node's own connections last, and each transaction may meet another server.
func TestAReadOnlyServerIsNotUsed(t *testing.T) {
	bothWays(t, func(t *testing.T, create func(testing.TB) string) {
		ctx, url := t.Context(), create(t)
		s := openAt(t, url)
		must(t, start(ctx, s, 1))
		name, admin := s.set.server.config.ConnConfig.Database, pgtest.URL(t)
		pgtest.Exec(t, admin, "ALTER DATABASE "+name+" SET default_transaction_read_only = on")
		pgtest.Exec(t, admin, "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = '"+name+"'")
		for range 3 {
			_, err := s.Run(ctx, 1)
			wantKind(t, err, fault.ErrUnavailable)
			wantKind(t, start(ctx, s, 2), fault.ErrUnavailable)
		}
		_, err := Open(ctx, url, Options{})
		wantError(t, err, "read only")
	})
}
