package sqlite

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/storetest"
)

func setIn(t *testing.T, dir string) *Set {
	t.Helper()
	set, err := OpenSet(t.Context(), dir)
	must(t, err)
	t.Cleanup(func() { must(t, set.Close()) })
	return set
}

func TestSetContract(t *testing.T) {
	storetest.RunSet(t, func(t *testing.T) func() store.Set {
		set := setIn(t, t.TempDir())
		return func() store.Set { return set }
	})
}

func TestAnIdleNamespaceClosesItsFileAndLosesNothing(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	set := setIn(t, dir)
	set.idleTime = time.Millisecond
	s, err := set.Create(ctx, "a")
	must(t, err)
	var users sync.WaitGroup
	for user := range 3 {
		users.Go(func() {
			for i := range 10 {
				time.Sleep(time.Duration(i) * time.Millisecond)
				key := state.Key(1 + 10*user + i)
				_, err := s.Commit(ctx, &store.Batch{Now: 1, Node: 1, Changes: []*state.Change{storetest.Start(key, storetest.Ready("q"))}})
				if err == nil {
					_, err = s.Run(ctx, key)
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	users.Wait()
	// Only the last connection to close deletes the log.
	for deadline := time.Now().Add(time.Minute); has(FolderOf(dir, "a"), databaseName+"-wal"); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the file is still open")
		}
	}
	if sizes, err := s.QueueSizes(ctx); err != nil || sizes["q"].Waiting != 30 {
		t.Errorf("the queues are %v, %v", sizes, err)
	}
}

func TestALostNamespaceIsNotMadeAgainAndAHalfDroppedOneGoes(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	set := setIn(t, dir)
	for _, name := range []string{"lost", "dropped"} {
		_, err := set.Create(ctx, name)
		must(t, err)
	}
	must(t, set.Close())
	must(t, os.Remove(filepath.Join(FolderOf(dir, "lost"), databaseName)))
	scratch := scratchBeside(FolderOf(dir, "dropped"))
	must(t, os.Rename(FolderOf(dir, "dropped"), scratch))
	set = setIn(t, dir)
	if _, err := set.Create(ctx, "lost"); err == nil || has(scratch, "") {
		t.Errorf("the lost one opens with %v, and the dropped one's files are there: %t", err, has(scratch, ""))
	}
	must(t, set.Drop(ctx, "lost"))
}
