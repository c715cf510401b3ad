package formats

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	_ "modernc.org/sqlite"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
)

// firstFixture is from before backups had checksums, and runs plans of their own. Its file is what a backup then was.
const firstFixture = "testdata/0003"

func command(t *testing.T, store harness.Options, args ...string) {
	t.Helper()
	if store.DB != "" {
		args = append(args, "--db", store.DB)
	} else {
		args = append(args, "--data", store.Data)
	}
	if output, err := harness.Command(t, args...).CombinedOutput(); err != nil {
		t.Fatalf("attacca %q: %v\n%s", args, err, output)
	}
}

func TestAnOldBackupRestoresIntoPostgreSQL(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "ATTACCA_TEST_POSTGRES")
	file, store := filepath.Join(t.TempDir(), "backup"), harness.Options{DB: pgtest.URL(t)}
	check(t, os.WriteFile(file, unpack(t, firstFixture, sqliteFile), 0o400))
	command(t, store, "restore", file)
	finish(t, store, unpack(t, firstFixture, sqliteFlights))
}

func TestOldPlansGoWithTheirLastRun(t *testing.T) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) {
		file, store := filepath.Join(t.TempDir(), "backup"), harness.Options{Data: t.TempDir(), Args: []string{"--secret-key", harness.SecretKey}}
		check(t, os.WriteFile(file, unpack(t, firstFixture, sqliteFile), 0o400))
		command(t, store, "restore", file)
		removeAll(t, store)
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		testenv.Need(t, "ATTACCA_TEST_POSTGRES")
		store := harness.Options{DB: pgtest.URL(t)}
		pgtest.Exec(t, store.DB, string(unpack(t, firstFixture, postgresDump)))
		removeAll(t, store)
	})
}

func removeAll(t *testing.T, store harness.Options) {
	store.Args = append(store.Args, "--outbound-deny", "*")
	node := harness.Start(t, store)
	harness.Eventually(t, func() error {
		for _, run := range search(node.Client, "") {
			_ = node.Call("DELETE", "/workflow/"+run.WorkflowID+"/remove?archiveWorkflow=false", nil, nil) // the count tells
		}
		file := filepath.Join(t.TempDir(), "backup")
		command(t, store, "backup", file)
		db, err := sql.Open("sqlite", file)
		check(t, err)
		defer db.Close()
		var left int
		check(t, db.QueryRow(`SELECT (SELECT count(*) FROM plans WHERE shared = 0) + (SELECT count(*) FROM own_plans)`).Scan(&left))
		if left > 0 {
			return fmt.Errorf("%d plans are left", left)
		}
		return nil
	})
}
