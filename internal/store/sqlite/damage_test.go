package sqlite

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/attacca-engine/attacca/internal/store/storetest"
)

// usedFolder returns a folder with data and no server, and the path of its database.
func usedFolder(t *testing.T) (dir, path string) {
	dir = t.TempDir()
	s := openIn(t, dir)
	storetest.Exercise(t, s)
	must(t, s.Close())
	return dir, filepath.Join(dir, databaseName)
}

func TestAFolderThatLostItsStoreIsRefused(t *testing.T) {
	for name, lose := range map[string]func(dir, path string) error{
		"Deleted": func(_, path string) error { return os.Remove(path) },
		"Emptied": func(_, path string) error { return os.Truncate(path, 0) },
		"Replaced": func(_, path string) error {
			return errors.Join(os.Remove(path), run(t.Context(), source(path), "PRAGMA user_version = 1"))
		},
		"DeletedBeforeThereWereMarkers": func(dir, path string) error {
			return errors.Join(os.Remove(path), os.Rename(filepath.Join(dir, markerName), filepath.Join(dir, KeyName)))
		},
		"OnlyItsLogIsLeft": func(dir, path string) error {
			return errors.Join(os.Rename(path, path+"-wal"), os.Remove(filepath.Join(dir, markerName)))
		},
		"Halved":      func(_, path string) error { return os.Truncate(path, 3*newPageBytes) },
		"Overwritten": func(_, path string) error { return os.WriteFile(path, bytes.Repeat([]byte("x"), 9000), 0o600) },
	} {
		t.Run(name, func(t *testing.T) {
			dir, path := usedFolder(t)
			must(t, lose(dir, path))
			for range 2 {
				_, err := Open(t.Context(), dir, Options{})
				wantError(t, err, restoreAdvice)
				_, err = OpenBeside(t.Context(), dir, true)
				wantError(t, err, restoreAdvice)
			}
			if Backup(t.Context(), dir, filepath.Join(t.TempDir(), "backup"), nil, nil) == nil {
				t.Error("it was backed up")
			}
		})
	}
}

func TestANewFolderMayHoldItsKey(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, KeyName), []byte("key"), 0o600))
	storetest.Exercise(t, openIn(t, dir))
}

func TestADamagedStoreIsNotBackedUp(t *testing.T) {
	dir, path := usedFolder(t)
	must(t, run(t.Context(), source(path), "VACUUM")) // so that every page is in use
	whole, err := os.ReadFile(path)
	must(t, err)
	for page := 1; page < len(whole)/newPageBytes; page += 7 {
		damaged, backups := bytes.Clone(whole), t.TempDir()
		copy(damaged[page*newPageBytes:], bytes.Repeat([]byte{0xff}, newPageBytes))
		must(t, os.WriteFile(path, damaged, 0o600))
		wantError(t, Backup(t.Context(), dir, filepath.Join(backups, "backup"), nil, nil), "is damaged")
		wantFiles(t, backups)
	}
}
