package sqlite

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
	"github.com/attacca-engine/attacca/internal/store/storetest"
)

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got the error %v, want one that says %q", err, text)
	}
}

func startLarge(ctx context.Context, s *Store, key state.Key) error {
	change := storetest.Start(key)
	change.Blobs = []state.Blob{{ID: 1, Data: []byte(storetest.Noise(1, 1<<20))}}
	_, err := s.Commit(ctx, &store.Batch{Now: 1, Node: 1, Changes: []*state.Change{change}})
	return err
}

func logSize(t *testing.T, s *Store) int64 {
	t.Helper()
	info, err := os.Stat(s.db.wal)
	must(t, err)
	return info.Size()
}

func TestFolderHasOneServerAndKeepsItsData(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "50% of #1 é")
	first := openIn(t, dir)
	storetest.Exercise(t, first)
	want := storetest.Dump(t, first.db)
	_, err := Open(t.Context(), dir, Options{})
	wantError(t, err, "in use by another Attacca process")

	must(t, first.Close())
	if _, err := first.Run(t.Context(), 10); !errors.Is(err, fault.ErrUnavailable) {
		t.Fatalf("a closed store gave %v", err)
	}
	if got := storetest.Dump(t, openIn(t, dir).db); got != want {
		t.Fatalf("reopened:\n%s\nwant\n%s", got, want)
	}
}

func TestNewerSchemaIsRefused(t *testing.T) {
	dir := t.TempDir()
	s := openIn(t, dir)
	execute(t, s, "INSERT INTO "+sqlstore.VersionTable+" (version_id, is_applied) VALUES (9999, 1)")
	must(t, s.Close())
	for range 2 {
		_, err := Open(t.Context(), dir, Options{})
		wantError(t, err, "schema is version 9999")
	}
}

func TestCommitsAreSynced(t *testing.T) {
	var level, full int64
	var mode string
	must(t, openIn(t, t.TempDir()).db.Write(t.Context(), func(session sqlstore.Session) error {
		session.Query("SELECT synchronous, journal_mode, fullfsync FROM pragma_synchronous, pragma_journal_mode, pragma_fullfsync", func(row sqlstore.Row) error {
			level, mode, full = row.Int64(0), row.Text(1), row.Int64(2)
			return nil
		})
		return nil
	}))
	if level != 2 || mode != "wal" || full != 1 {
		t.Fatalf("synchronous is %d, the journal %q and fullfsync %d, want FULL (2), wal and 1", level, mode, full)
	}
}

func TestOnlyANewFileGetsSmallPages(t *testing.T) {
	older := t.TempDir()
	c, err := connect(source(filepath.Join(older, databaseName), "journal_mode(wal)"))
	must(t, err)
	must(t, c.close())
	for dir, want := range map[string]int64{t.TempDir(): 2048, older: 4096} {
		var size, pages int64
		must(t, openIn(t, dir).db.Write(t.Context(), func(session sqlstore.Session) error {
			session.Query("PRAGMA page_size", sqlstore.Into(&size))
			session.Query("PRAGMA wal_autocheckpoint", sqlstore.Into(&pages))
			return nil
		}))
		if size != want || size*pages != 16<<20 {
			t.Errorf("pages hold %d bytes, want %d; a checkpoint comes after %d of them, want 16 MB", size, want, pages)
		}
	}
}

func TestIdleBatchLeavesTheDiskAlone(t *testing.T) {
	s := openIn(t, t.TempDir())
	must(t, startLarge(t.Context(), s, 1))
	before := logSize(t, s)
	_, err := s.Commit(t.Context(), &store.Batch{
		Now: 1, Node: 1, Changes: []*state.Change{storetest.Start(1)},
		Heartbeats: []state.TaskAddress{{Run: 1, N: 1}}, Claims: []store.Claim{{Queue: "q", Count: 1}},
	})
	must(t, err)
	_, err = s.TakeDue(t.Context(), 1, 10)
	must(t, err)
	if after := logSize(t, s); after != before {
		t.Fatalf("the log grew from %d to %d bytes", before, after)
	}
}

func TestFullDiskIsUnavailableUntilSpaceReturns(t *testing.T) {
	s := openIn(t, t.TempDir())
	execute(t, s, "PRAGMA max_page_count = 100")
	if err := startLarge(t.Context(), s, 1); !errors.Is(err, fault.ErrUnavailable) {
		t.Fatalf("a full disk gave %v", err)
	}
	if _, err := s.Run(t.Context(), 1); !errors.Is(err, fault.ErrNotFound) {
		t.Fatalf("reading the failed run gave %v", err)
	}
	execute(t, s, "PRAGMA max_page_count = 100000")
	must(t, startLarge(t.Context(), s, 1))
	_, err := s.Blob(t.Context(), 1, 1)
	must(t, err)
}

func TestEndlessReaderCannotGrowTheLog(t *testing.T) {
	s := openIn(t, t.TempDir())
	s.db.walLimit = 2 << 20
	must(t, startLarge(t.Context(), s, 1))
	reading, result := make(chan struct{}), make(chan error)
	go func() {
		result <- s.db.Read(store.LowPriority(t.Context()), sqlstore.TableScan, func(session sqlstore.Session) error {
			session.Query("SELECT count(*) FROM runs", nil)
			close(reading)
			session.Query("WITH RECURSIVE ever(i) AS (SELECT 1 UNION ALL SELECT 1 FROM ever) SELECT count(*) FROM ever", nil)
			return nil
		})
	}()
	<-reading
	readers := s.db.reading.Load()
	for key := range state.Key(3) {
		must(t, startLarge(t.Context(), s, key+2))
	}
	if readers.ctx.Err() != nil {
		t.Fatal("the reader was interrupted as soon as the log passed its limit")
	}
	for key := state.Key(10); readers.ctx.Err() == nil; key++ {
		if must(t, startLarge(t.Context(), s, key)); key > 20 {
			t.Fatal("the reader was not interrupted")
		}
	}
	if err := <-result; !errors.Is(err, fault.ErrUnavailable) {
		t.Fatalf("the reader got %v", err)
	}
	_, err := s.SearchRuns(t.Context(), store.Search[state.Run]{}) // it waits until the log has been emptied
	must(t, err)
	if size := logSize(t, s); size > 4<<20 {
		t.Fatalf("the log has %d bytes", size)
	}
}

func TestTablesListsTheSchema(t *testing.T) {
	storetest.CheckTables(t, openIn(t, t.TempDir()).db, `SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%'`)
}
