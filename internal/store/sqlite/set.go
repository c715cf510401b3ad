package sqlite

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/base/disk"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

const (
	namespacesName = "namespaces"
	// scratchPrefix starts the name of a folder that is being made or deleted, and of no namespace.
	scratchPrefix = ".scratch-"
)

// FolderOf returns the folder that has a namespace's database file.
func FolderOf(dir, namespace string) string {
	if namespace == store.DefaultNamespace {
		return dir
	}
	return filepath.Join(dir, namespacesName, namespace)
}

// Namespaces lists those in a data folder, in order and without the default one. It needs no lock.
func Namespaces(dir string) (names []string, err error) {
	found, err := os.ReadDir(filepath.Join(dir, namespacesName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range found {
		if store.CheckNamespace(entry.Name()) == nil {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// Set is the store.Set of a data folder. A namespace has a folder of its own, so that one rename makes or drops all its files.
type Set struct {
	home     *Store
	idleTime time.Duration

	mu sync.Mutex
	// slots is nil once the Set is closed.
	slots map[string]*slot
}

var _ store.Set = (*Set)(nil)

// slot is locked while its namespace is made, opened or dropped. It keeps the store that was opened last.
type slot struct {
	sync.Mutex
	opened *Store
}

// shut closes the slot's store, which then answers with the given error.
func (s *slot) shut(answer error) error {
	if s.opened == nil {
		return nil
	}
	defer func() { s.opened = nil }()
	return s.opened.db.shut(answer)
}

// endWrites refuses a store that has an open run, and otherwise sees that it gets none. A damaged file is no obstacle.
func (s *slot) endWrites(ctx context.Context, folder string) error {
	err := errClosed
	if s.opened != nil {
		err = s.opened.db.Write(ctx, func(session sqlstore.Session) error {
			err := sqlstore.RefuseOpenRuns(session)
			s.opened.db.dropped = err == nil
			return err
		})
	}
	if errors.Is(err, errClosed) && has(folder, databaseName) {
		err = visit(ctx, source(filepath.Join(folder, databaseName)), sqlstore.RefuseOpenRuns)
	}
	if errors.Is(err, errClosed) || errors.As(err, new(damageError)) {
		return nil
	}
	return err
}

// OpenSet opens the stores of a folder, which it creates if need be and holds until Close.
func OpenSet(ctx context.Context, dir string) (*Set, error) {
	home, err := Open(ctx, dir, Options{})
	if err != nil {
		return nil, err
	}
	parent := filepath.Join(home.dir, namespacesName)
	left, _ := fs.Glob(os.DirFS(parent), scratchPrefix+"*") // only a bad pattern fails
	for _, name := range left {
		if err := os.RemoveAll(filepath.Join(parent, name)); err != nil {
			return nil, errors.Join(err, home.Close())
		}
	}
	return &Set{home: home, idleTime: idleTime, slots: map[string]*slot{}}, nil
}

// Default implements store.Set.
func (s *Set) Default() store.Store { return s.home }

// Names implements store.Set.
func (s *Set) Names(context.Context) ([]string, error) { return Namespaces(s.home.dir) }

// Open implements store.Set.
func (s *Set) Open(ctx context.Context, name string) (store.Store, error) {
	return s.open(ctx, name, func(string) error { return store.ErrNoNamespace })
}

// Create implements store.Set.
func (s *Set) Create(ctx context.Context, name string) (store.Store, error) {
	return s.open(ctx, name, func(folder string) error { return createFolder(ctx, folder) })
}

func (s *Set) open(ctx context.Context, name string, ifAbsent func(folder string) error) (opened store.Store, err error) {
	err = s.with(name, func(slot *slot, folder string, exists bool) (err error) {
		if !exists {
			if err := ifAbsent(folder); err != nil {
				return err
			}
		}
		// A file has one writer, whose caches are taken for the truth.
		if err := slot.shut(errClosed); err != nil {
			return err
		}
		if _, err := databaseIn(folder); err != nil {
			return err
		}
		if err := refuseLoss(ctx, folder); err != nil {
			return err
		}
		if slot.opened, err = openFolder(ctx, folder); err == nil {
			slot.opened.db.closeWhenIdle(s.idleTime)
			opened = slot.opened
		}
		return err
	})
	return opened, err
}

// Drop implements store.Set.
func (s *Set) Drop(ctx context.Context, name string) error {
	return s.with(name, func(slot *slot, folder string, exists bool) error {
		if !exists {
			return nil
		}
		if err := slot.endWrites(ctx, folder); err != nil {
			return err
		}
		_ = slot.shut(store.ErrNoNamespace) // its files go anyway
		scratch := scratchBeside(folder)
		if err := os.Rename(folder, scratch); err != nil {
			return err
		}
		return errors.Join(disk.SyncFolder(filepath.Dir(folder)), os.RemoveAll(scratch))
	})
}

// with runs work while it holds a namespace's slot.
func (s *Set) with(name string, work func(slot *slot, folder string, exists bool) error) error {
	if err := store.CheckNamespace(name); err != nil {
		return err
	}
	s.mu.Lock()
	if s.slots != nil && s.slots[name] == nil {
		s.slots[name] = &slot{}
	}
	held := s.slots[name]
	s.mu.Unlock()
	if held == nil {
		return errClosed
	}
	held.Lock()
	defer held.Unlock()
	s.mu.Lock()
	closed := s.slots == nil
	s.mu.Unlock()
	if closed {
		return errClosed
	}
	folder := FolderOf(s.home.dir, name)
	_, err := os.Lstat(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return work(held, folder, err == nil)
}

// Close implements store.Set.
func (s *Set) Close() (err error) {
	s.mu.Lock()
	slots := s.slots
	s.slots = nil
	s.mu.Unlock()
	for _, slot := range slots {
		slot.Lock()
		err = errors.Join(err, slot.shut(errClosed))
		slot.Unlock()
	}
	return errors.Join(err, s.home.Close())
}

func scratchBeside(folder string) string {
	return filepath.Join(filepath.Dir(folder), scratchPrefix+rand.Text())
}

// createFolder makes a folder with an empty store, which appears whole or not at all.
func createFolder(ctx context.Context, folder string) error {
	draft, parent := scratchBeside(folder), filepath.Dir(folder)
	defer os.RemoveAll(draft)
	err := os.MkdirAll(draft, 0o700)
	if err == nil {
		err = disk.WriteNew(filepath.Join(draft, databaseName), func(file string) error {
			_, err := migrate(ctx, file, "off", draftPragmas...)
			return err
		})
	}
	if err == nil {
		err = markFolder(draft)
	}
	if err == nil {
		err = os.Rename(draft, folder)
	}
	if err != nil {
		return fmt.Errorf("create %s: %w", folder, err)
	}
	return errors.Join(disk.SyncFolder(parent), disk.SyncFolder(filepath.Dir(parent)))
}
