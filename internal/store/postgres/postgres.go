// Package postgres is the store that any number of nodes share. It needs PostgreSQL 15 or later,
// directly or through a pooler in transaction mode.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

const oldestServer = 150000

// Options holds the settings of a store. The zero value is right for a server.
type Options struct{}

// Store is a store.Store on PostgreSQL: one schema of a Set.
type Store struct {
	*sqlstore.Store
	db    *database
	set   *Set
	watch sync.Once
}

var _ store.Store = (*Store)(nil)

// server is a database that was reached and is fit for use.
type server struct {
	config  *pgxpool.Config
	release release
	// timelines is nil unless the URL has several hosts.
	timelines *timelines
	// pooled is true if a pooler stands between. Nothing may then outlast a transaction.
	pooled bool
	// replicated is true if it had synchronous standbys when it was reached.
	replicated bool
	// citus is true if the database has that extension.
	citus bool
	// schema is the default namespace's, which the URL leads to, unless namespaced is true.
	schema     schema
	namespaced bool
	// jobs is full while one runs alone.
	jobs chan struct{}
}

// Open returns the default namespace's store of a new Set.
func Open(ctx context.Context, url string, _ Options) (*Store, error) {
	set, err := OpenSet(ctx, url)
	if err != nil {
		return nil, err
	}
	return set.home, nil
}

// Close closes the Set if this is the default namespace's store. Any other has no connections of its own.
func (s *Store) Close() error {
	if s == s.set.home {
		return s.set.Close()
	}
	s.set.lookout.watch(s.db, false)
	return nil
}

// errBadURL quotes nothing, since any part of a malformed URL may be the password.
var errBadURL = errors.New("the PostgreSQL URL must have the form postgres://user:password@host:port/database, " +
	"with valid options, readable certificate files, and special characters percent-encoded")

func parse(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, errBadURL
	}
	// An @ that is not encoded, or that follows a / or #, puts part of the password where errors would show it.
	if _, rest, isURL := strings.Cut(url, "://"); isURL {
		credentials, after, found := strings.Cut(rest, "@")
		location, _, _ := strings.Cut(after, "?")
		if found && strings.ContainsAny(credentials, "/#") && !strings.Contains(credentials, "?") || strings.Contains(location, "@") {
			return nil, errBadURL
		}
	}
	conn := config.ConnConfig
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, connectTimeout)
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "attacca"
	}
	// This mode needs no prepared statement, and so suits every pooler.
	conn.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	conn.OnNotice = noteWarning
	config.PingTimeout = connectTimeout
	return config, nil
}

// reach finds the latest primary among the URL's hosts. Each later connection looks for it anew.
func reach(ctx context.Context, url string) (*server, error) {
	config, err := parse(url)
	if err != nil {
		return nil, err
	}
	seen := followPromotions(&config.ConnConfig.Config)
	seen.survey(ctx, &config.ConnConfig.Config)
	s, err := inspect(ctx, config)
	if err == nil {
		s.timelines = seen
	}
	return s, err
}

// reachToRead is reach, unless the URL's target_session_attrs asks for a certain kind of server.
func reachToRead(ctx context.Context, url string) (*server, error) {
	if config, err := parse(url); err == nil && config.ConnConfig.ValidateConnect != nil {
		return inspect(ctx, config)
	}
	return reach(ctx, url)
}

func inspect(ctx context.Context, config *pgxpool.Config) (*server, error) {
	s := &server{config: config, release: thisRelease, jobs: make(chan struct{}, 1)}
	conn, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer hangUp(conn)
	var version int
	var encoding, home string
	var backend uint32
	limited, cancel := context.WithTimeout(ctx, roundTripTimeout)
	defer cancel()
	err = conn.QueryRow(limited, `SELECT current_setting('server_version_num')::int, current_setting('server_encoding'), pg_backend_pid(),
		(`+selectReplicated+`) > 0, EXISTS (SELECT FROM pg_extension WHERE extname = 'citus'),
		coalesce((SELECT nspname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = to_regclass($1)), current_schema(), '')`,
		sqlstore.VersionTable).Scan(&version, &encoding, &backend, &s.replicated, &s.citus, &home)
	switch {
	case err != nil:
		return nil, classify(ctx, err)
	case version < oldestServer:
		return nil, fmt.Errorf("the server is PostgreSQL %d, and 15 or later is needed", version/10000)
	case encoding != "UTF8":
		return nil, fmt.Errorf("the database's encoding is %s: create it with ENCODING 'UTF8'", encoding)
	case home == "":
		return nil, errors.New("the PostgreSQL search_path names no schema that exists and that this user may use")
	}
	s.schema = schemaNamed(home)
	// A pooler greets its clients with a process id of its own making.
	s.pooled = backend != conn.PgConn().PID()
	return s, nil
}

func (s *server) connect(ctx context.Context) (*pgx.Conn, error) {
	conn, err := pgx.ConnectConfig(ctx, s.config.ConnConfig)
	if err != nil {
		return nil, classify(ctx, &connectError{err})
	}
	return conn, nil
}

func hangUp(conn *pgx.Conn) {
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	_ = conn.Close(ctx) // the socket is closed either way
}
