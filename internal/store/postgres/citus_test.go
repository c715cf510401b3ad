package postgres

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
	"github.com/attacca-engine/attacca/internal/store/storetest"
)

func TestCitusContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T) func() store.Store {
		url := pgtest.CitusURL(t)
		return func() store.Store { return namespaceIn(t, setAt(t, url), "a") }
	})
}

func TestCitusSetContract(t *testing.T) { runSetContract(t, pgtest.CitusURL) }

func TestCitusNamespacesAreBackedUpAndRestored(t *testing.T) {
	ctx, url, file := t.Context(), pgtest.CitusURL(t), filepath.Join(t.TempDir(), "backup")
	set := setAt(t, url)
	original := namespaceIn(t, set, "original")
	storetest.Exercise(t, original)
	lines := &store.Batch{Now: 1, Node: 1, Logs: make([]state.Log, 10)}
	_, err := original.Commit(ctx, lines)
	must(t, err)
	must(t, Snapshot(ctx, url, func(s sqlstore.Instant) error {
		return errors.Join(s.Backup("original", file+"-first", nil, nil), s.Backup("original", file, nil, nil))
	}))
	must(t, sqlite.ReadBackup(ctx, file, func(from sqlstore.Session) error { return Load(ctx, from, url, "restored", nil) }))
	restored := namespaceIn(t, set, "restored")
	if got, want := storetest.Dump(t, restored.db), storetest.Dump(t, original.db); got != want {
		t.Fatalf("restored:\n%s\nwant\n%s", got, want)
	}
	for range 5 {
		_, err = restored.Commit(ctx, lines)
		must(t, err)
	}
}

func TestCitusMovesANamespaceWhileItIsWritten(t *testing.T) {
	url := pgtest.CitusURL(t)
	s := namespaceIn(t, setAt(t, url), "a")
	moving, moved := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	defer writer.Wait()
	defer moved()
	started := 0
	writer.Go(func() {
		for ctx := t.Context(); moving.Err() == nil; started++ {
			key := state.Key(started + 1)
			outcome, err := s.Commit(ctx, &store.Batch{
				Now: 1, Node: 1, Changes: []*state.Change{storetest.Start(key, storetest.Ready("q"))},
				Logs: []state.Log{{Run: key, TaskID: "task", Text: "line"}},
			})
			if err == nil {
				_, err = s.Run(ctx, key)
				err = errors.Join(err, outcome.Refusals[0])
			}
			if err != nil {
				t.Errorf("run %d: %v", key, err)
				return
			}
		}
	})
	pgtest.MoveSchema(t, url)
	pgtest.MoveSchema(t, url)
	moved()
	writer.Wait()
	sizes, err := s.QueueSizes(t.Context())
	must(t, err)
	lines, _, err := s.LogSize(t.Context(), "task")
	if err != nil || started == 0 || sizes["q"].Waiting != started || lines != started {
		t.Errorf("%d runs were started, and there are %v tasks and %d lines of log (%v)", started, sizes, lines, err)
	}
}
