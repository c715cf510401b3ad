package sqlstore

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/store"
)

// VersionTable is where goose lists the migrations that were applied.
const VersionTable = "attacca_schema"

// SelectVersion reads a database's format: the number of its last migration.
const SelectVersion = `SELECT coalesce(max(version_id), 0) FROM ` + VersionTable

// Migration leads from one format to the next.
type Migration struct {
	Format int64
	// Name is its file's, without the ending.
	Name       string
	Statements []string
	// Settings are statements that come first in its transaction.
	Settings []string
}

// Outside reports whether its statements must run outside a transaction.
func (m Migration) Outside() bool {
	return len(m.Statements) > 0 && strings.Contains(m.Statements[0], " CONCURRENTLY ")
}

// ReadMigrations reads an embedded folder, whose files are numbered from 1. A statement ends with a semicolon at the end of a line.
func ReadMigrations(folder fs.FS) (all []Migration) {
	names, _ := fs.Glob(folder, "*.sql") // only a bad pattern fails
	for i, name := range names {
		script, _ := fs.ReadFile(folder, name) // it is embedded
		m, statement := Migration{Format: int64(i + 1), Name: strings.TrimSuffix(name, ".sql")}, ""
		for line := range strings.Lines(string(script)) {
			switch code := strings.TrimSpace(line); {
			case code == "" || strings.HasPrefix(code, "--"):
			case strings.HasSuffix(code, ";"):
				m.Statements, statement = append(m.Statements, statement+line), ""
			default:
				statement += line
			}
		}
		if statement != "" {
			m.Statements = append(m.Statements, statement)
		}
		all = append(all, m)
	}
	return all
}

// LatestVersion returns the format that a folder of migrations leads to.
func LatestVersion(migrations fs.FS) int64 {
	files, _ := fs.Glob(migrations, "*.sql") // only a bad pattern fails
	return int64(len(files))
}

// AppendOutdated adds a store to a list if its format lacks some of the migrations.
func AppendOutdated(list []store.Outdated, name string, format int64, migrations fs.FS) []store.Outdated {
	all := ReadMigrations(migrations)
	if int(format) >= len(all) {
		return list
	}
	return append(list, store.Outdated{Name: name, Format: format, Migrations: slice.Map(all[format:], func(m Migration) string { return m.Name })})
}

// RefuseNewer fails if a later release has changed the database, since this one could damage it.
func RefuseNewer(version int64, migrations fs.FS) error {
	if latest := LatestVersion(migrations); version > latest {
		return fmt.Errorf("its schema is version %d, but this release of Attacca knows only up to version %d: use a newer release",
			version, latest)
	}
	return nil
}
