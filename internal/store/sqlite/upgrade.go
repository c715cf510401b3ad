package sqlite

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

// Format returns the one that this release writes, on either store.
func Format() int64 { return sqlstore.LatestVersion(migrations) }

// PlanUpgrade says what Migrate would do, and changes nothing. A server may be using the folder.
func PlanUpgrade(ctx context.Context, dir string) (plan store.Upgrade, err error) {
	names, err := Namespaces(dir)
	if err != nil {
		return plan, err
	}
	for _, name := range append([]string{store.DefaultNamespace}, names...) {
		path, err := databaseIn(FolderOf(dir, name))
		if err != nil {
			return plan, err
		}
		var format int64
		if err := visit(ctx, source(path)+readOnly, only(sqlstore.SelectVersion, sqlstore.Into(&format))); err != nil {
			return plan, fmt.Errorf("read %s: %w", path, err)
		}
		plan.Stores = sqlstore.AppendOutdated(plan.Stores, name, format, migrations)
		plan.Obstacle = cmp.Or(plan.Obstacle, sqlstore.RefuseNewer(format, migrations))
	}
	return plan, nil
}

// Migrate brings every store of a folder up to date. No server may be using it.
func Migrate(ctx context.Context, dir string) (err error) {
	logged := func(name string) context.Context {
		return store.WithLogger(ctx, store.LoggerIn(ctx).With("store", name))
	}
	set, err := OpenSet(logged(store.DefaultNamespace), dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, set.Close()) }()
	names, err := set.Names(ctx)
	if err != nil {
		return err
	}
	for _, name := range names {
		opened, err := set.Open(logged(name), name)
		if err == nil {
			err = opened.Close()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// OlderNodes implements store.Cluster. A folder has one server.
func (s *Store) OlderNodes() (format int64, some bool) { return 0, false }

// Outdated implements store.Set. No other release can open the folder meanwhile.
func (s *Set) Outdated() context.Context { return context.Background() }
