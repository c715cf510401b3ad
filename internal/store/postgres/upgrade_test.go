package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

const (
	addColumn = "ALTER TABLE runs ADD COLUMN colour text NOT NULL DEFAULT '';\n"
	addIndex  = "DROP INDEX CONCURRENTLY IF EXISTS ${schema}.runs_by_colour;\nCREATE INDEX CONCURRENTLY runs_by_colour ON ${schema}.runs (colour);\n"
)

var (
	quickLease = leaseTimes{20 * time.Millisecond, 2 * time.Second, 3 * time.Second}
	present    = release{migrations, store.OldestPeerFormat, quickLease}
	next       = present.followedBy(addColumn, addIndex)
)

func (r release) followedBy(scripts ...string) release {
	folder := fstest.MapFS{}
	names, _ := fs.Glob(r.migrations, "*.sql")
	for _, name := range names {
		script, _ := fs.ReadFile(r.migrations, name)
		folder[name] = &fstest.MapFile{Data: script}
	}
	for _, script := range scripts {
		folder[fmt.Sprintf("%04d_next.sql", len(folder)+1)] = &fstest.MapFile{Data: []byte(script)}
	}
	return release{folder, r.format(), r.lease}
}

func (r release) tryOpen(t *testing.T, url string) (*Set, error) {
	server, err := reach(t.Context(), url)
	if err != nil {
		return nil, err
	}
	server.release = r
	set, err := server.openSet(t.Context())
	if err == nil {
		t.Cleanup(func() { _ = set.Close() })
	}
	return set, err
}

func (r release) open(t *testing.T, url string) *Set {
	t.Helper()
	set, err := r.tryOpen(t, url)
	must(t, err)
	return set
}

func until(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came about that", what)
		}
	}
}

func alone(set *Set) func() bool {
	return func() bool {
		_, older := set.home.OlderNodes()
		return !older
	}
}

func TestTwoReleasesShareADatabaseUntilTheOlderHasGone(t *testing.T) {
	t.Parallel()
	bothWays(t, shareADatabase)
}

func TestTwoReleasesOnCitus(t *testing.T) { shareADatabase(t, pgtest.CitusURL) }

func shareADatabase(t *testing.T, create func(testing.TB) string) {
	url := create(t)
	old := present.open(t, url)
	team := namespaceIn(t, old, "team")
	must(t, start(t.Context(), team, 1))
	young := next.open(t, url)
	must(t, start(t.Context(), namespaceIn(t, young, "team"), 2))
	namespaceIn(t, young, "later")
	if built := pgtest.Strings(t, url, `SELECT indisvalid::text FROM pg_index JOIN pg_class c ON c.oid = indexrelid WHERE relname = 'runs_by_colour'`); len(built) < 3 || slices.Contains(built, "false") {
		t.Errorf("the validity of the three schemas' new index is %v", built)
	}

	restarted := present.open(t, url)
	for _, s := range []*Store{old.home, team, namespaceIn(t, old, "later")} {
		must(t, start(t.Context(), s, 3))
	}
	wantError(t, Backup(t.Context(), url, filepath.Join(t.TempDir(), "backup"), nil, nil), "use a newer release")
	must(t, old.Close())
	must(t, young.home.db.member.renew(t.Context(), true))
	if format, older := young.home.OlderNodes(); !older || format != present.format() {
		t.Errorf("beside an older node, got %d and %t", format, older)
	}

	must(t, restarted.Close())
	until(t, "the newer node is alone", alone(young))
	_, err := present.tryOpen(t, url)
	wantError(t, err, "use a newer release")
}

func TestANodeThatWasAwayTooLongWritesNothing(t *testing.T) {
	t.Parallel()
	url, silent := pgtest.URL(t), present
	silent.lease.renewal = time.Hour
	old := silent.open(t, url)
	young := next.open(t, url)
	until(t, "the silent node is taken for gone", alone(young))
	wantKind(t, start(t.Context(), old.home, 1), fault.ErrUnavailable)
	wantError(t, context.Cause(old.Outdated()), "use a newer release")
	must(t, start(t.Context(), young.home, 1))
}

func TestATransactionThatOutlastsItsNodesLeaseIsNotCommitted(t *testing.T) {
	t.Parallel()
	url, silent := pgtest.URL(t), present
	silent.lease.renewal = time.Hour
	s := silent.open(t, url).home
	wantKind(t, s.db.Write(t.Context(), func(session sqlstore.Session) error {
		session.Query(`DELETE FROM nodes`, nil)
		s.db.member.renewed.Store(new(time.Now().Add(-time.Minute)))
		return session.Flush()
	}), fault.ErrUnavailable)
	if left := pgtest.Strings(t, url, `SELECT host FROM nodes`); len(left) != 1 {
		t.Errorf("the nodes are %v", left)
	}
	must(t, start(t.Context(), s, 1))
}

func TestAnOutageDropsNoNode(t *testing.T) {
	t.Parallel()
	url, silent, quiet := pgtest.URL(t), present, next
	silent.lease.renewal, quiet.lease.renewal = time.Hour, time.Hour
	old, young := silent.open(t, url), quiet.open(t, url)
	pgtest.Exec(t, url, `UPDATE nodes SET seen = seen - interval '1 hour'`)
	for key, set := range []*Set{young, old} {
		set.home.db.member.renewed.Store(new(time.Now().Add(-time.Hour)))
		must(t, start(t.Context(), set.home, state.Key(key+1)))
	}
}

func TestAReleaseIsSkippedOnlyWithAStop(t *testing.T) {
	t.Parallel()
	url, later := pgtest.URL(t), next.followedBy("CREATE TABLE colours (name text PRIMARY KEY);\n")
	old := present.open(t, url)
	_, err := later.tryOpen(t, url)
	wantError(t, err, "upgrade one release at a time")
	wantError(t, later.obstacleIn(t, url), "upgrade one release at a time")
	must(t, next.obstacleIn(t, url))
	must(t, present.open(t, url).Close())
	must(t, old.Close())
	must(t, start(t.Context(), later.open(t, url).home, 1))
	if err := present.obstacleIn(t, url); !errors.Is(err, fault.ErrConflict) {
		t.Errorf("a dry run of the release that is shut out: %v", err)
	}
}

// Such a node sees the old format until the first migration has committed, and so may start after the look for it.
func TestAnUnlistedNodeCommitsNothingBetweenMigrations(t *testing.T) {
	t.Parallel()
	const released = 3
	url := pgtest.URL(t)
	server, err := reach(t.Context(), url)
	must(t, err)
	names, _ := fs.Glob(migrations, "*.sql")
	migrate := func(from, to int64) {
		folder := fstest.MapFS{}
		for _, name := range names[:to] {
			script, _ := fs.ReadFile(migrations, name)
			folder[name] = &fstest.MapFile{Data: script}
		}
		server.release.migrations = folder
		must(t, server.applyMigrations(t.Context(), from))
	}
	commit := func() error {
		return server.transact(t.Context(), "BEGIN", func(old *session) error {
			old.Query(`INSERT INTO receipts (writer, serial, written) VALUES (1, 1, now()) ON CONFLICT (writer) DO UPDATE SET serial = 2`, nil)
			return nil
		})
	}
	migrate(0, released)
	must(t, commit())
	for format := int64(released + 1); format <= store.FirstListedFormat; format++ {
		if migrate(format-1, format); commit() == nil {
			t.Errorf("it has committed to format %04d", format)
		}
	}
	must(t, start(t.Context(), present.open(t, url).home, 1))
}

// obstacleIn is what a dry run would say of a database that has a list of nodes.
func (r release) obstacleIn(t *testing.T, url string) error {
	server, err := reach(t.Context(), url)
	must(t, err)
	server.release = r
	_, err = server.obstacle(t.Context(), store.FirstListedFormat)
	return err
}

// A long read, such as a backup, holds up a new column and a new index. Writes must not queue behind either.
func TestAMigrationThatWaitsHoldsUpNoWrite(t *testing.T) {
	t.Parallel()
	for waiting, from := range map[string]release{"ALTER TABLE": present, "CREATE INDEX": present.followedBy(addColumn)} {
		url := pgtest.URL(t)
		old, opened := from.open(t, url), make(chan error, 1)
		must(t, old.server.transact(t.Context(), "BEGIN ISOLATION LEVEL REPEATABLE READ", func(reader *session) error {
			reader.Query(`SELECT count(*) FROM runs`, nil)
			must(t, reader.Flush())
			go func() {
				_, err := next.tryOpen(t, url)
				opened <- err
			}()
			until(t, "the migration waits", func() bool {
				return pgtest.Strings(t, url, `SELECT query FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock' AND query LIKE $1`, "%"+waiting+"%") != nil
			})
			return start(t.Context(), old.home, 1)
		}))
		must(t, <-opened)
	}
}

func TestAnIndexThatWasLeftHalfBuiltIsBuiltAgain(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	present.followedBy(addColumn).open(t, url)
	pgtest.Exec(t, url, `CREATE INDEX runs_by_colour ON runs (colour); UPDATE pg_index SET indisvalid = false WHERE indexrelid = 'runs_by_colour'::regclass`)
	next.open(t, url)
	if valid := pgtest.Strings(t, url, `SELECT indisvalid::text FROM pg_index WHERE indexrelid = 'runs_by_colour'::regclass`); valid[0] != "true" {
		t.Error("the index is not valid")
	}
}

var (
	newTable  = regexp.MustCompile(`^CREATE TABLE (\w+)`)
	onTable   = regexp.MustCompile(`^(?:CREATE (?:UNIQUE )?INDEX \w+ ON|INSERT INTO|ALTER TABLE) (\w+)`)
	newColumn = regexp.MustCompile(`^ALTER TABLE (\w+) ADD COLUMN \w+ \w+( COLLATE "C")?( NOT NULL DEFAULT (\d+|'[^']*'))?;\s*$`)
	newIndex  = regexp.MustCompile(`^DROP INDEX CONCURRENTLY IF EXISTS \$\{schema\}\.(\w+);\s*CREATE INDEX CONCURRENTLY (\w+) ON \$\{schema\}\.[^;]+;\s*$`)
)

// onlyAdds follows the rules in docs/internals/formats.md.
func onlyAdds(m sqlstore.Migration) bool {
	if m.Outside() {
		names := newIndex.FindStringSubmatch(strings.Join(m.Statements, ""))
		return names != nil && names[1] == names[2]
	}
	made, altered := map[string]bool{}, map[string]bool{}
	for _, statement := range m.Statements {
		table, target, column := newTable.FindStringSubmatch(statement), onTable.FindStringSubmatch(statement), newColumn.FindStringSubmatch(statement)
		switch {
		case strings.Contains(statement, "REFERENCES") || strings.Contains(statement, "SELECT"):
			return false
		case table != nil:
			made[table[1]] = true
		case target != nil && made[target[1]]:
		case column != nil:
			altered[column[1]] = true
		default:
			return false
		}
	}
	return len(altered) <= 1
}

func TestLaterMigrationsOnlyAdd(t *testing.T) {
	for _, m := range sqlstore.ReadMigrations(next.migrations)[store.FirstListedFormat:] {
		if !onlyAdds(m) {
			t.Errorf("%s could hold up or break the nodes of the last release", m.Name)
		}
	}
	for _, script := range []string{
		"CREATE INDEX x ON runs (name);", "UPDATE runs SET name = '';", "ALTER TABLE runs DROP COLUMN name;", "DROP INDEX work_ready;",
		"ALTER TABLE runs ADD COLUMN x bigint NOT NULL;", addColumn + "ALTER TABLE tasks ADD COLUMN x text;",
		"CREATE INDEX CONCURRENTLY x ON ${schema}.runs (name);", addColumn + addIndex,
	} {
		if onlyAdds(sqlstore.ReadMigrations(fstest.MapFS{"1.sql": {Data: []byte(script)}})[0]) {
			t.Errorf("allowed: %s", script)
		}
	}
}
