// Package pgtest gives a test an empty PostgreSQL database of its own.
//
// ATTACCA_TEST_POSTGRES holds the URL of a server, as a user who may create databases. ATTACCA_TEST_PGBOUNCER holds
// that of a PgBouncer in transaction mode which passes every database on to that server.
// Without them tests are skipped, or fail if ATTACCA_TEST_STRICT is 1.
package pgtest

import (
	"context"
	"crypto/rand"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/attacca-engine/attacca/internal/base/testenv"
)

const (
	directVariable = "ATTACCA_TEST_POSTGRES"
	pooledVariable = "ATTACCA_TEST_PGBOUNCER"
)

// URL creates a database that is dropped when the test ends, and returns its URL.
func URL(t testing.TB) string {
	t.Helper()
	return create(t, testenv.Need(t, directVariable))
}

// PooledURL is URL through PgBouncer.
func PooledURL(t testing.TB) string {
	t.Helper()
	return create(t, testenv.Need(t, pooledVariable))
}

func create(t testing.TB, through string) string {
	t.Helper()
	address, err := url.Parse(through)
	if err != nil {
		t.Fatalf("%s and %s must be postgres:// URLs", directVariable, pooledVariable)
	}
	server, name := testenv.Need(t, directVariable), "attacca_test_"+strings.ToLower(rand.Text())
	Exec(t, server, "CREATE DATABASE "+name+" TEMPLATE template0 ENCODING 'UTF8'")
	t.Cleanup(func() { Exec(t, server, "DROP DATABASE "+name+" WITH (FORCE)") })
	address.Path = "/" + name
	return address.String()
}

// Exec runs SQL in the database of a URL.
func Exec(t testing.TB, url, sql string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, sql); err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
}
