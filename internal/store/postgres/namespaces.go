package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

// The default namespace's schema lists those of the others, in a table that comes with the first of them.
// No schema's name is ever used again, so a node that still has a dropped namespace open cannot reach its successor.
const (
	namespacesTable = "namespace_schemas"

	createNamespaces = `CREATE TABLE ` + namespacesTable + ` (namespace text COLLATE "C" PRIMARY KEY, schema text NOT NULL)`
	selectSchema     = `SELECT schema FROM ` + namespacesTable + ` WHERE namespace = $1`
	selectNamespaces = `SELECT namespace FROM ` + namespacesTable + ` ORDER BY namespace`
	insertNamespace  = `INSERT INTO ` + namespacesTable + ` (namespace, schema) VALUES ($1, $2)`
	deleteNamespace  = `DELETE FROM ` + namespacesTable + ` WHERE namespace = $1`
)

// hasTable reports whether the session's schema has a table.
func (s *session) hasTable(name string) (bool, error) {
	var found int64
	s.Query(`SELECT count(*) FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE nspname = $1 AND relname = $2`,
		sqlstore.Into(&found), s.schema.name, name)
	err := s.Flush()
	return found > 0, err
}

// readList runs a query of the list of namespaces, and returns its first column.
func readList(home *session, sql string, args ...any) (found []string, err error) {
	if listed, err := home.hasTable(namespacesTable); err != nil || !listed {
		return nil, err
	}
	home.Query(sql, func(row sqlstore.Row) error {
		found = append(found, row.Text(0))
		return nil
	}, args...)
	err = home.Flush()
	return found, err
}

func findSchema(home *session, namespace string) (schema, error) {
	switch found, err := readList(home, selectSchema, namespace); {
	case err != nil:
		return schema{}, err
	case found == nil:
		return schema{}, store.ErrNoNamespace
	default:
		return schemaNamed(found[0]), nil
	}
}

// editList runs a transaction in which no other node creates or drops this namespace.
func (s *server) editList(ctx context.Context, namespace string, edit func(home *session) error) error {
	return s.alone(ctx, func() error {
		return classify(ctx, s.transact(ctx, "BEGIN ISOLATION LEVEL READ COMMITTED", func(home *session) error {
			home.Lock([]string{namespacesTable + " " + namespace})
			return edit(home)
		}))
	})
}

// createSchema returns a namespace's schema, which it creates without tables if there is none.
func (s *server) createSchema(ctx context.Context, namespace string) (made schema, err error) {
	err = s.editList(ctx, namespace, func(home *session) error {
		if made, err = findSchema(home, namespace); !errors.Is(err, store.ErrNoNamespace) {
			return err
		}
		if err := createList(home); err != nil {
			return err
		}
		made = schemaNamed("attacca_" + strings.ReplaceAll(namespace[:min(len(namespace), 40)], "-", "_") + "_" + strings.ToLower(rand.Text()[:12]))
		if s.citus {
			home.Query(settings("citus.enable_schema_based_sharding=on"), nil)
		}
		home.Query("CREATE SCHEMA "+made.quoted, nil)
		home.Query(insertNamespace, nil, namespace, made.name)
		return nil
	})
	if failedWith(err, insufficientPrivilege) {
		err = fault.Conflict("a namespace is a schema, and the server's database user may not create one: grant it CREATE on the database (%w)", err)
	}
	return made, err
}

func createList(home *session) error {
	listed, err := home.hasTable(namespacesTable)
	if err == nil && !listed {
		home.Lock([]string{namespacesTable})
		listed, err = home.hasTable(namespacesTable)
	}
	if err != nil || listed {
		return err
	}
	home.Query(createNamespaces, nil)
	return home.Flush()
}

// dropSchema tries again if it deadlocks with a node that still writes, since each locks the tables in its own order.
func (s *server) dropSchema(ctx context.Context, namespace string) error {
	for {
		err := s.editList(ctx, namespace, func(home *session) error {
			found, err := findSchema(home, namespace)
			if err != nil {
				return err
			}
			if err := refuseOpenRuns(&session{ctx: ctx, conn: home.conn, schema: found, timeout: home.timeout}); err != nil {
				return err
			}
			home.Query(deleteNamespace, nil, namespace)
			home.Query("DROP SCHEMA IF EXISTS "+found.quoted+" CASCADE", nil)
			return nil
		})
		switch {
		case err == nil || errors.Is(err, store.ErrNoNamespace):
			return nil
		case !lostRace(err):
			return err
		}
	}
}

// refuseOpenRuns also keeps migrations and new runs out of a schema, until the transaction ends.
func refuseOpenRuns(s *session) error {
	s.Lock([]string{migrationLock})
	if exists, err := s.hasTable("runs"); err != nil || !exists {
		return err
	}
	// It looks before it locks, so that a refusal holds up no run.
	if err := sqlstore.RefuseOpenRuns(s); err != nil {
		return err
	}
	s.Query("LOCK TABLE runs", nil)
	return sqlstore.RefuseOpenRuns(s)
}

// in returns the server with a namespace's schema in place of the default one's, for a migration or a copy.
// If asked, it creates a schema that is absent.
func (s *server) in(ctx context.Context, namespace string, create bool) (*server, error) {
	if namespace == store.DefaultNamespace {
		return s, nil
	}
	err := store.CheckNamespace(namespace)
	if err != nil {
		return nil, err
	}
	var found schema
	if create {
		found, err = s.createSchema(ctx, namespace)
	} else {
		err = s.transact(ctx, "BEGIN READ ONLY", func(home *session) (err error) {
			found, err = findSchema(home, namespace)
			return err
		})
	}
	return s.at(found), err
}

func (s server) at(other schema) *server {
	s.schema, s.namespaced = other, true
	return &s
}

// Namespaces lists those in a database, in order and without the default one.
func Namespaces(ctx context.Context, url string) (names []string, err error) {
	server, err := reachToRead(ctx, url)
	if err != nil {
		return nil, err
	}
	err = server.transact(ctx, "BEGIN READ ONLY", func(home *session) (err error) {
		names, err = readList(home, selectNamespaces)
		return err
	})
	return names, err
}
