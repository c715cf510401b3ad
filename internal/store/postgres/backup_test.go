package postgres

import (
	"context"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
	"github.com/attacca-engine/attacca/internal/store/storetest"
)

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got the error %v, want one that says %q", err, text)
	}
}

func TestTablesListsTheSchema(t *testing.T) {
	storetest.CheckTables(t, openAt(t, pgtest.URL(t)).db, `SELECT table_name::text, column_name::text FROM information_schema.columns
		WHERE table_schema = 'public' AND table_name NOT IN ('receipts', 'nodes', 'oldest_format')`)
}

// The data goes to a file, to a folder, to another database, and from the file to a third.
func TestDataSurvivesEveryMove(t *testing.T) {
	bothWays(t, func(t *testing.T, create func(testing.TB) string) {
		ctx, original, dir, file := t.Context(), create(t), t.TempDir(), filepath.Join(t.TempDir(), "backup")
		wantError(t, Backup(ctx, original, file, nil, nil), "holds no Attacca data")
		s := openAt(t, original)
		storetest.Exercise(t, s)
		want, key, left := storetest.Dump(t, s.db), state.Key(1000), int64(-1)
		must(t, Backup(ctx, original, file, nil, func(done, total int64) {
			key, left = key+1, total-done
			must(t, start(ctx, s, key))
		}))
		if left != 0 {
			t.Fatalf("progress left %d rows", left)
		}
		must(t, sqlite.Restore(ctx, file, dir, nil))

		imported, restored := create(t), create(t)
		server, err := sqlite.Open(ctx, dir, sqlite.Options{})
		must(t, err)
		wantError(t, importFolder(ctx, dir, imported, nil), "in use by another")
		must(t, server.Close())
		must(t, importFolder(ctx, dir, imported, nil))
		wantError(t, restore(ctx, file, imported, nil), "already has Attacca data")

		interrupted, cancel := context.WithCancel(ctx)
		defer cancel()
		wantError(t, restore(interrupted, file, restored, func(done, total int64) {
			if done > total/2 {
				cancel()
			}
		}), "canceled")
		must(t, restore(ctx, file, restored, nil))

		for _, url := range []string{imported, restored} {
			moved := openAt(t, url)
			if got := storetest.Dump(t, moved.db); got != want {
				t.Fatalf("moved:\n%s\nwant\n%s", got, want)
			}
			outcome, err := moved.Commit(ctx, &store.Batch{
				Now: 1, Node: 1, Logs: make([]state.Log, 10), Claims: []store.Claim{{Queue: "left", Count: 1}},
			})
			if err != nil || len(outcome.Claims[0].Tasks) != 1 {
				t.Fatalf("claiming the work in flight gave %v, %v", outcome, err)
			}
		}
	})
}

// transaction_timeout is tried where the server has it: from PostgreSQL 17 on.
func TestACopyOutlastsTheServersTimeouts(t *testing.T) {
	ctx, original, restored, file := t.Context(), pgtest.URL(t), pgtest.URL(t), filepath.Join(t.TempDir(), "backup")
	must(t, start(ctx, openAt(t, original), 1))
	for _, url := range []string{original, restored} {
		pgtest.Exec(t, url, `DO $$ DECLARE n text; BEGIN
			FOR n IN SELECT name FROM pg_settings WHERE name ~ '^(statement|transaction|idle_in_transaction_session)_timeout$' LOOP
				EXECUTE format('ALTER DATABASE %I SET %s = 1500', current_database(), n);
			END LOOP; END $$`)
	}
	dawdle := func(done, _ int64) {
		if done == 0 {
			time.Sleep(1600 * time.Millisecond)
		}
	}
	must(t, Backup(ctx, original, file, nil, dawdle))
	must(t, restore(ctx, file, restored, dawdle))
}

func restore(ctx context.Context, file, url string, progress sqlstore.Progress) error {
	return sqlite.ReadBackup(ctx, file, func(from sqlstore.Session) error { return Load(ctx, from, url, store.DefaultNamespace, progress) })
}

func importFolder(ctx context.Context, dir, url string, progress sqlstore.Progress) error {
	return sqlite.ReadFolder(ctx, dir, func(from sqlstore.Session) error { return Load(ctx, from, url, store.DefaultNamespace, progress) })
}
