package sqlite

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store/storetest"
)

func wantFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Name())
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the folder holds %v, want %v", got, want)
	}
}

func TestBackupIsOneInstantOfARunningServer(t *testing.T) {
	dir, backups, restored := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "new")
	s, file := openIn(t, dir), filepath.Join(backups, "backup")
	storetest.Exercise(t, s)
	want := storetest.Dump(t, s.db)
	execute(t, s, "CREATE TABLE padding AS SELECT zeroblob(12000000)")

	var steps, left int64
	must(t, Backup(t.Context(), dir, file, nil, func(done, total int64) {
		steps, left = steps+1, total-done
		must(t, startLarge(t.Context(), s, state.Key(1000+steps)))
	}))
	if steps < 2 || left != 0 {
		t.Fatalf("progress came in %d steps, and left %d", steps, left)
	}
	must(t, Restore(t.Context(), file, restored, nil))
	wantFiles(t, backups, "backup")
	if got := storetest.Dump(t, openIn(t, restored).db); got != want {
		t.Fatalf("restored:\n%.5000s\nwant\n%s", got, want)
	}
}

func TestBackupAndRestoreRefuseWhatWouldLoseData(t *testing.T) {
	ctx, dir, backups := t.Context(), t.TempDir(), t.TempDir()
	file := filepath.Join(backups, "backup")
	wantError(t, Backup(ctx, dir, file, nil, nil), "holds no Attacca data")
	s := openIn(t, dir)
	storetest.Exercise(t, s)
	canceled, cancel := context.WithCancel(ctx)
	cancel()
	if err := Backup(canceled, dir, file, nil, nil); !errors.Is(err, context.Canceled) {
		t.Fatalf("a canceled backup gave %v", err)
	}
	wantFiles(t, backups)
	must(t, Backup(ctx, dir, file, nil, nil))
	wantError(t, Backup(ctx, dir, filepath.Join(dir, databaseName), nil, nil), "already exists")
	wantError(t, Restore(ctx, file, dir, nil), "in use by another")
	must(t, s.Close())
	wantError(t, Restore(ctx, file, dir, nil), "already has data")

	whole, err := os.ReadFile(file)
	must(t, err)
	holed := slices.Clone(whole)
	clear(holed[len(holed)/2:][:8192])
	damaged := [][]byte{nil, []byte(`{"not":"a backup"}`), whole[:len(whole)/2], holed, whole[:len(whole)-trailerBytes], append(slices.Clone(whole), 0)}
	for _, at := range []int{markOffset, len(whole) / 3, len(whole) - 100, len(whole) - trailerBytes, len(whole) - 1} {
		damaged = append(damaged, slices.Clone(whole))
		damaged[len(damaged)-1][at]++
	}
	for _, content := range damaged {
		must(t, os.WriteFile(file, content, 0o600))
		empty := t.TempDir()
		wantError(t, Restore(ctx, file, empty, nil), "is damaged, or is not an Attacca backup")
		wantFiles(t, empty)
	}
}
