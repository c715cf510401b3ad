package backup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/access/namespace"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/postgres"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
	"github.com/attacca-engine/attacca/model"
)

// fill copies a namespace's data into the store of a name.
type fill func(record namespace.Record, storeName string, progress sqlstore.Progress) error

// Restore fills the store from a backup, and returns the namespaces that it took.
func (j Job) Restore(ctx context.Context, file string) ([]namespace.Record, error) {
	if !isBundle(file) {
		records, _ := namespace.InUseIn(nil)
		records, err := namespace.Pick(records, j.Only)
		if err != nil {
			return nil, err
		}
		return records, j.load(ctx, "restoring", records, func(_ namespace.Record, storeName string, progress sqlstore.Progress) error {
			return j.restoreOne(ctx, file, storeName, progress)
		})
	}
	bundle, err := openBundle(file, j.Only)
	if err != nil {
		return nil, err
	}
	defer bundle.Close()
	var scratch string
	if j.Store.DB == "" { // the data folder's disk is the one that must have room anyway
		scratch = j.Store.Data
		if err := os.MkdirAll(scratch, 0o700); err != nil {
			return nil, err
		}
	}
	return bundle.records, j.load(ctx, "restoring", bundle.records, func(record namespace.Record, storeName string, progress sqlstore.Progress) error {
		return bundle.extract(record, scratch, func(part string) error { return j.restoreOne(ctx, part, storeName, progress) })
	})
}

func (j Job) restoreOne(ctx context.Context, file, storeName string, progress sqlstore.Progress) error {
	if j.Store.DB == "" {
		return sqlite.Restore(ctx, file, sqlite.FolderOf(j.Store.Data, storeName), progress)
	}
	return sqlite.ReadBackup(ctx, file, func(from sqlstore.Session) error { return postgres.Load(ctx, from, j.Store.DB, storeName, progress) })
}

// Migrate copies from a data folder that no server is using into the database, and returns the namespaces that it took.
func (j Job) Migrate(ctx context.Context) (records []namespace.Record, err error) {
	err = sqlite.ReadFolder(ctx, j.Store.Data, func(home sqlstore.Session) error {
		if records, err = recordsIn(home); err == nil {
			records, err = namespace.Pick(records, j.Only)
		}
		if err != nil {
			return err
		}
		return j.load(ctx, "copying", records, func(record namespace.Record, storeName string, progress sqlstore.Progress) error {
			load := func(from sqlstore.Session) error { return postgres.Load(ctx, from, j.Store.DB, storeName, progress) }
			if record.Name == model.DefaultNamespace {
				return load(home)
			}
			return sqlite.ReadFolder(ctx, sqlite.FolderOf(j.Store.Data, record.Store), load)
		})
	})
	return records, err
}

// load fills the default namespace first, which refuses a target that has data. Each of the others is then all or nothing by itself.
func (j Job) load(ctx context.Context, doing string, records []namespace.Record, fill fill) error {
	if records[0].Name == model.DefaultNamespace {
		err := j.step(doing, records[0], func(progress sqlstore.Progress) error { return fill(records[0], store.DefaultNamespace, progress) })
		if err != nil {
			return err
		}
		records = records[1:]
	}
	if len(records) == 0 { // opening the store would migrate it, and so keep an earlier release out
		return j.snapshot(ctx, func(stores sqlstore.Instant) error {
			listed, err := recordsIn(stores.Home())
			j.noteEmpty(slices.DeleteFunc(namespace.Names(listed), func(name string) bool { return name == model.DefaultNamespace }))
			return err
		})
	}
	to, err := j.openTarget(ctx)
	if err != nil {
		return err
	}
	defer to.close() //nolint:errcheck // each change has been committed
	var failures []error
	for _, record := range records {
		err := j.step(doing, record, func(progress sqlstore.Progress) error {
			return to.add(ctx, record, func(storeName string) error { return fill(record, storeName, progress) })
		})
		if err != nil {
			failures = append(failures, fmt.Errorf("the namespace %s: %w", record.Name, err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	empty, err := to.withoutStore(context.WithoutCancel(ctx))
	j.noteEmpty(empty)
	return errors.Join(append(failures, err)...)
}

func (j Job) noteEmpty(names []string) {
	if len(names) > 0 {
		j.Out.Note("Some namespaces are listed but have no data yet, and answer 503. Add them with --namespace %s, or delete them.", strings.Join(names, ","))
	}
}

// target is a server's stores, on which nodes may be running.
type target struct {
	directory *namespace.Directory
	stores    func(context.Context) ([]string, error)
	discard   func(ctx context.Context, storeName string) error
	close     func() error
}

func (j Job) openTarget(ctx context.Context) (*target, error) {
	var home store.Store
	to, data := new(target), j.Store.Data
	if j.Store.DB != "" {
		set, err := postgres.OpenSet(ctx, j.Store.DB)
		if err != nil {
			return nil, err
		}
		home, to.stores, to.discard, to.close = set.Default(), set.Names, set.Drop, set.Close
	} else {
		opened, err := sqlite.OpenBeside(ctx, data, true)
		if err != nil {
			return nil, err
		}
		home, to.close = opened, opened.Close
		to.stores = func(context.Context) ([]string, error) { return sqlite.Namespaces(data) }
		to.discard = func(_ context.Context, storeName string) error { return os.RemoveAll(sqlite.FolderOf(data, storeName)) }
	}
	to.directory = namespace.NewDirectory(namespace.Options{Entries: store.DirectEntryStore(ctx, home)})
	return to, nil
}

// add fills a new store, and only then lists it, so no node sees it half done. The name must be free, or have lost its store.
func (t *target) add(ctx context.Context, record namespace.Record, fill func(storeName string) error) error {
	empty, err := t.withoutStore(ctx)
	if err != nil {
		return err
	}
	listed := t.directory.All()
	var lost string
	if at := slices.IndexFunc(listed, func(other namespace.Record) bool { return other.Name == record.Name }); at >= 0 {
		if lost = listed[at].Store; !slices.Contains(empty, record.Name) {
			return errors.New("it exists there already: delete it first, or choose another server")
		}
	}
	record = namespace.NewRecord(record.Namespace)
	if err := fill(record.Store); err != nil {
		return errors.Join(err, t.discard(context.WithoutCancel(ctx), record.Store))
	}
	return t.directory.Add(ctx, record, lost)
}

// withoutStore names the namespaces that are listed, but have no store.
func (t *target) withoutStore(ctx context.Context) (names []string, err error) {
	if err := t.directory.Refresh(ctx); err != nil {
		return nil, err
	}
	stores, err := t.stores(ctx)
	for _, record := range t.directory.All() {
		if err == nil && record.Name != model.DefaultNamespace && !slices.Contains(stores, record.Store) {
			names = append(names, record.Name)
		}
	}
	return names, err
}
