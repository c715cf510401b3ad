package sqlstore

import (
	"context"
	"database/sql"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/pressly/goose/v3"

	"github.com/attacca-engine/attacca/internal/store"
)

// progressInterval is how often a migration that is still going says so.
const progressInterval = 5 * time.Second

// Migrator applies the migrations that one store lacks.
type Migrator struct {
	Dialect goose.Dialect
	DB      *sql.DB
	// Versions is the VersionTable, with its schema if it needs one.
	Versions string
	// Again, unless nil, reports whether to repeat a migration that has failed. It may wait first.
	Again func(error) bool

	// statement counts those of the current migration that have begun.
	statement atomic.Int64
}

// Migrate applies each in a transaction if it can, and reports progress unless the store is new.
func (m *Migrator) Migrate(ctx context.Context, migrations []Migration) error {
	steps := make([]*goose.Migration, len(migrations))
	for i, migration := range migrations {
		steps[i] = goose.NewGoMigration(migration.Format, m.runner(migration), nil)
	}
	provider, err := goose.NewProvider(m.Dialect, m.DB, nil,
		goose.WithGoMigrations(steps...), goose.WithTableName(m.Versions), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	format, err := provider.GetDBVersion(ctx)
	if err != nil {
		return err
	}
	if format == 0 {
		_, err = provider.Up(ctx)
		return err
	}
	for _, migration := range migrations[min(int(format), len(migrations)):] {
		if err := m.migrateTo(ctx, provider, migration, len(migrations)); err != nil {
			return err
		}
	}
	return nil
}

type executor interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
}

func (m *Migrator) runner(migration Migration) *goose.GoFunc {
	run := func(ctx context.Context, on executor) error {
		for _, setting := range migration.Settings {
			if _, err := on.ExecContext(ctx, setting); err != nil {
				return err
			}
		}
		for i, statement := range migration.Statements {
			m.statement.Store(int64(i + 1))
			if _, err := on.ExecContext(ctx, statement); err != nil {
				return fmt.Errorf("%s, statement %d: %w", migration.Name, i+1, err)
			}
		}
		return nil
	}
	if migration.Outside() {
		return &goose.GoFunc{RunDB: func(ctx context.Context, db *sql.DB) error { return run(ctx, db) }}
	}
	return &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error { return run(ctx, tx) }}
}

func (m *Migrator) migrateTo(ctx context.Context, provider *goose.Provider, migration Migration, latest int) error {
	logger := store.LoggerIn(ctx).With("format", migration.Format, "of", latest)
	logger.Info("migrating the store")
	began, done, ticker := time.Now(), make(chan error), time.NewTicker(progressInterval)
	defer ticker.Stop()
	go func() {
		for {
			if _, err := provider.UpTo(ctx, migration.Format); err == nil || m.Again == nil || !m.Again(err) {
				done <- err
				return
			}
		}
	}()
	for {
		select {
		case <-ticker.C:
			logger.Info("still migrating the store", "statement", m.statement.Load(), "statements", len(migration.Statements),
				"elapsed", time.Since(began).Round(time.Second))
		case err := <-done:
			if err == nil {
				logger.Info("migrated the store", "elapsed", time.Since(began).Round(time.Millisecond))
			}
			return err
		}
	}
}
