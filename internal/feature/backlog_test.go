package feature_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
)

// endlessBacklog never gets to the entries that it has.
type endlessBacklog struct{ store.Store }

func (endlessBacklog) TakeDue(_ context.Context, _ int64, limit int) (*store.Due, error) {
	return &store.Due{Entries: make([]state.EntryRef, limit)}, nil
}

func TestANewEntryDoesNotWaitBehindABacklog(t *testing.T) {
	db, err := sqlite.Open(t.Context(), t.TempDir(), sqlite.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	parts := engine.Options{Store: endlessBacklog{db}, Catalog: catalog.New(db, catalog.Options{Now: db.Now}), Logger: slog.New(slog.DiscardHandler)}
	e := engine.New(parts)
	behind, end := context.WithCancel(t.Context())
	handled := make(chan string, 2)
	host := feature.NewHost(e, parts)
	host.OnDue("", func(state.EntryRef) { end() })
	host.OnDue("test", func(ref state.EntryRef) { handled <- ref.ID })
	e.Launch()
	defer e.Stop(0)
	<-behind.Done()
	due := func(id string, at int64) state.EntryWrite {
		return state.EntryWrite{Entry: state.Entry{EntryRef: state.EntryRef{Kind: "test", ID: id}, Due: at}}
	}
	if err := e.CommitEntries(due("later", db.Now()+time.Hour.Milliseconds()), due("now", 1)); err != nil {
		t.Fatal(err)
	}
	if len(handled) != 1 || <-handled != "now" {
		t.Error("want only the entry that is due handled at its commit")
	}
}
