package sqlstore

import (
	"fmt"
	"io/fs"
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
