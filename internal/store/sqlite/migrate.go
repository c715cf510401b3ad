package sqlite

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"strings"

	"github.com/pressly/goose/v3"

	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

//go:embed migrations/*.sql
var embedded embed.FS

var migrations, _ = fs.Sub(embedded, "migrations") // only a bad path fails

// newPageBytes applies to a new file. A step changes a dozen pages, and flushes them sooner if they are small.
const newPageBytes = 2048

// migrate creates a database file's schema or brings it up to date, and leaves the file in a journal mode.
// It returns the size of the file's pages.
func migrate(ctx context.Context, path, journal string, pragmas ...string) (pageBytes int, err error) {
	db, err := sql.Open("sqlite", source(path, pragmas...))
	if err != nil {
		return 0, err
	}
	defer db.Close()
	// The driver sorts a connection's pragmas, and the log would fix the page size before that is set.
	if _, err := db.ExecContext(ctx, fmt.Sprintf("PRAGMA page_size = %d; PRAGMA journal_mode = %s", newPageBytes, journal)); err != nil {
		return 0, err
	}
	if err := applyMigrations(ctx, db); err != nil {
		return 0, err
	}
	err = db.QueryRowContext(ctx, "PRAGMA page_size").Scan(&pageBytes)
	return pageBytes, err
}

func applyMigrations(ctx context.Context, db *sql.DB) error {
	migrator := sqlstore.Migrator{Dialect: goose.DialectSQLite3, DB: db, Versions: sqlstore.VersionTable}
	if err := migrator.Migrate(ctx, sqlstore.ReadMigrations(migrations)); err != nil {
		return err
	}
	var format int64
	if err := db.QueryRowContext(ctx, sqlstore.SelectVersion).Scan(&format); err != nil {
		return err
	}
	return sqlstore.RefuseNewer(format, migrations)
}

// createSchema runs every migration without recording any, for a database that will never be opened again.
func createSchema(session sqlstore.Session) error {
	for _, migration := range sqlstore.ReadMigrations(migrations) {
		session.Query(strings.Join(migration.Statements, ""), nil)
	}
	return nil
}
