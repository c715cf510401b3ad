// Package pgtest gives a test an empty PostgreSQL database of its own.
//
// ATTACCA_TEST_POSTGRES holds the URL of a server, as a user who may create databases. ATTACCA_TEST_PGBOUNCER holds
// that of a PgBouncer in transaction mode which passes every database on to that server.
// Without them tests are skipped, or fail if ATTACCA_TEST_STRICT is 1. ATTACCA_TEST_CITUS holds the URL of a Citus
// coordinator with two workers, as a superuser. Without it tests are only ever skipped.
package pgtest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/attacca-engine/attacca/internal/base/testenv"
)

const (
	directVariable = "ATTACCA_TEST_POSTGRES"
	pooledVariable = "ATTACCA_TEST_PGBOUNCER"
	citusVariable  = "ATTACCA_TEST_CITUS"
	vectorVariable = "ATTACCA_TEST_PGVECTOR"
)

// URL creates a database that is dropped when the test ends, and returns its URL.
func URL(t testing.TB) string {
	t.Helper()
	return create(t, directVariable, directVariable)
}

// PooledURL is URL through PgBouncer.
func PooledURL(t testing.TB) string {
	t.Helper()
	return create(t, directVariable, pooledVariable)
}

// VectorURL is URL on the server that has pgvector.
func VectorURL(t testing.TB) string {
	t.Helper()
	return create(t, vectorVariable, vectorVariable)
}

// CitusURL returns the URL of an empty schema on Citus, where a new database would have no workers.
func CitusURL(t testing.TB) string {
	t.Helper()
	server := os.Getenv(citusVariable)
	if server == "" {
		testenv.Skip(t, "set "+citusVariable+" to the URL of a Citus coordinator with two workers")
	}
	return SchemaURL(t, server)
}

// SchemaURL creates a schema in the database of a URL, and returns a URL that leads to it.
// It is dropped when the test ends, and so are the schemas of its namespaces.
func SchemaURL(t testing.TB, database string) string {
	t.Helper()
	address, err := url.Parse(database)
	if err != nil {
		t.Fatalf("%s must be a postgres:// URL", citusVariable)
	}
	name := "attacca_test_" + strings.ToLower(rand.Text())
	Exec(t, database, "CREATE SCHEMA "+name)
	t.Cleanup(func() {
		if Strings(t, database, "SELECT tablename::text FROM pg_tables WHERE schemaname = $1 AND tablename = 'namespace_schemas'", name) != nil {
			for _, schema := range Strings(t, database, "SELECT schema FROM "+name+".namespace_schemas") {
				Exec(t, database, "DROP SCHEMA "+schema+" CASCADE")
			}
		}
		Exec(t, database, "DROP SCHEMA "+name+" CASCADE")
	})
	options := address.Query()
	options.Set("search_path", name)
	address.RawQuery = options.Encode()
	return address.String()
}

// create takes the variables of the server, and of the way to it that the test is to take.
func create(t testing.TB, direct, through string) string {
	t.Helper()
	address, err := url.Parse(testenv.Need(t, through))
	if err != nil {
		t.Fatalf("%s must be a postgres:// URL", through)
	}
	server, name := testenv.Need(t, direct), "attacca_test_"+strings.ToLower(rand.Text())
	Exec(t, server, "CREATE DATABASE "+name+" TEMPLATE template0 ENCODING 'UTF8'")
	t.Cleanup(func() { Exec(t, server, "DROP DATABASE "+name+" WITH (FORCE)") })
	address.Path = "/" + name
	return address.String()
}

// Exec runs SQL in the database of a URL.
func Exec(t testing.TB, url, sql string) {
	t.Helper()
	use(t, url, sql, func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sql)
		return err
	})
}

// Strings runs a query of one text column in the database of a URL.
func Strings(t testing.TB, url, sql string, args ...any) (found []string) {
	t.Helper()
	use(t, url, sql, func(ctx context.Context, conn *pgx.Conn) (err error) {
		rows, _ := conn.Query(ctx, sql, append([]any{pgx.QueryExecModeExec}, args...)...) // reading them reports its error
		found, err = pgx.AppendRows(found, rows, pgx.RowTo[string])
		return err
	})
	return found
}

// MoveSchema has Citus move the schema of the only namespace behind a CitusURL to another worker.
func MoveSchema(t testing.TB, url string) {
	t.Helper()
	schema := Strings(t, url, "SELECT schema FROM namespace_schemas")[0]
	worker := func() []string {
		return Strings(t, url, `SELECT groupid::text FROM pg_dist_shard JOIN pg_dist_placement USING (shardid)
			WHERE logicalrelid = $1::regclass AND groupid <> 0`, schema+".runs")
	}
	before := worker()
	if len(before) != 1 {
		t.Fatalf("the namespace is on the workers %v, want one", before)
	}
	other := Strings(t, url, `SELECT format('%L, %s', nodename, nodeport) FROM pg_dist_node WHERE groupid NOT IN (0, $1)`, before[0])
	Exec(t, url, "SELECT citus_schema_move('"+schema+"', "+other[0]+")")
	if worker()[0] == before[0] {
		t.Fatalf("the namespace is still on the worker %s", before[0])
	}
}

func use(t testing.TB, url, what string, work func(context.Context, *pgx.Conn) error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx)
	if err := work(ctx, conn); err != nil {
		t.Fatalf("%s: %v", what, err)
	}
}
