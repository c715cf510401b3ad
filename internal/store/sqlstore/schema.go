package sqlstore

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"time"

	"github.com/pressly/goose/v3"

	"github.com/attacca-engine/attacca/internal/store"
)

// VersionTable is where goose lists the migrations that were applied.
const VersionTable = "attacca_schema"

// SelectVersion reads a database's schema version.
const SelectVersion = `SELECT coalesce(max(version_id), 0) FROM ` + VersionTable

// LatestVersion returns the schema version that a folder of migrations, numbered from 1, leads to.
func LatestVersion(migrations fs.FS) int64 {
	files, _ := fs.Glob(migrations, "*.sql") // only a bad pattern fails
	return int64(len(files))
}

// RefuseNewer fails if a later release has changed the database, since this one could damage it.
func RefuseNewer(version int64, migrations fs.FS) error {
	if latest := LatestVersion(migrations); version > latest {
		return fmt.Errorf("its schema is version %d, but this release of Attacca knows only up to version %d: use a newer release",
			version, latest)
	}
	return nil
}

// progressInterval is how often a migration that is still going says so.
const progressInterval = 5 * time.Second

// Migrate applies the migrations that a database lacks, each in a transaction. It reports progress unless the database is new.
func Migrate(ctx context.Context, provider *goose.Provider, migrations fs.FS) error {
	version, err := provider.GetDBVersion(ctx)
	if err != nil {
		return err
	}
	if err := RefuseNewer(version, migrations); err != nil {
		return err
	}
	if version == 0 {
		_, err = provider.Up(ctx)
		return err
	}
	latest := LatestVersion(migrations)
	for next := version + 1; next <= latest; next++ {
		if err := migrateTo(ctx, provider, next, store.LoggerIn(ctx).With("format", next, "of", latest)); err != nil {
			return err
		}
	}
	return nil
}

func migrateTo(ctx context.Context, provider *goose.Provider, version int64, logger *slog.Logger) error {
	logger.Info("migrating the store")
	began, done, ticker := time.Now(), make(chan error), time.NewTicker(progressInterval)
	defer ticker.Stop()
	go func() {
		_, err := provider.UpTo(ctx, version)
		done <- err
	}()
	for {
		select {
		case <-ticker.C:
			logger.Info("still migrating the store", "elapsed", time.Since(began).Round(time.Second))
		case err := <-done:
			if err == nil {
				logger.Info("migrated the store", "elapsed", time.Since(began).Round(time.Millisecond))
			}
			return err
		}
	}
}
