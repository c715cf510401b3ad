package backup

import (
	"context"
	"io"
	"path/filepath"
	"sync"
	"testing"

	"github.com/attacca-engine/attacca/internal/access/namespace"
	"github.com/attacca-engine/attacca/internal/cli/settings"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/internal/store/postgres"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/model"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestABackupIsOfOneInstant(t *testing.T) {
	t.Run("SQLite", func(t *testing.T) {
		data := t.TempDir()
		set, err := sqlite.OpenSet(t.Context(), data)
		must(t, err)
		backUpWhileWriting(t, set, settings.Store{Data: data})
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		db := pgtest.URL(t)
		set, err := postgres.OpenSet(t.Context(), db)
		must(t, err)
		backUpWhileWriting(t, set, settings.Store{DB: db})
	})
}

// backUpWhileWriting counts up in default and then in another namespace, so at any instant the first is level or one ahead.
func backUpWhileWriting(t *testing.T, set store.Set, where settings.Store) {
	defer set.Close()
	ctx, counter := t.Context(), state.EntryRef{Kind: "test", ID: "counter"}
	record := namespace.NewRecord(model.Namespace{Name: "a"})
	other, err := set.Create(ctx, record.Store)
	must(t, err)
	must(t, namespace.NewDirectory(namespace.Options{Entries: store.DirectEntryStore(ctx, set.Default())}).Add(ctx, record, ""))

	writing, stop := context.WithCancel(ctx)
	var writer sync.WaitGroup
	writer.Go(func() {
		for version := int64(0); writing.Err() == nil; version++ {
			for _, to := range []store.Store{set.Default(), other} {
				write := state.EntryWrite{Entry: state.Entry{EntryRef: counter, Version: version, Body: []byte("{}")}}
				if err := store.DirectEntryStore(ctx, to).CommitEntries(write); err != nil {
					t.Errorf("a write during the backup failed: %v", err)
					return
				}
			}
		}
	})
	out, file, restored := terminal.New(io.Discard, io.Discard), filepath.Join(t.TempDir(), "backup"), t.TempDir()
	_, err = Job{Store: where, Out: out}.Write(ctx, file)
	stop()
	writer.Wait()
	must(t, err)
	_, err = Job{Store: settings.Store{Data: restored}, Out: out}.Restore(ctx, file)
	must(t, err)

	copied, err := sqlite.OpenSet(ctx, restored)
	must(t, err)
	defer copied.Close()
	names, err := copied.Names(ctx)
	must(t, err)
	other, err = copied.Open(ctx, names[0])
	must(t, err)
	first, err := copied.Default().Entry(ctx, counter)
	must(t, err)
	second, err := other.Entry(ctx, counter)
	must(t, err)
	if ahead := first.Version - second.Version; ahead != 0 && ahead != 1 {
		t.Errorf("the backup has the counts %d and %d", first.Version, second.Version)
	}
}
