package postgres

import (
	"context"

	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

// Only a writer of this store has its user, application name and database, and holds an advisory lock while active.
const endFrozenWriters = `SELECT count(*) FILTER (WHERE pg_terminate_backend(a.pid)) FROM pg_stat_activity a
	WHERE datname = current_database() AND usename = current_user AND application_name = current_setting('application_name')
	AND state = 'active' AND wait_event_type = 'Client' AND query_start < now() - $1::bigint * interval '1 millisecond'
	AND EXISTS (SELECT FROM pg_locks l WHERE l.pid = a.pid AND l.locktype = 'advisory' AND l.granted)`

// evictFrozen ends the transactions of nodes that stopped halfway through a large request or reply,
// where none of the server's timeouts applies. It reports whether there were any.
func (d *database) evictFrozen(ctx context.Context) bool {
	var ended int64
	err := d.use(ctx, d.lookups, connectTimeout, func(s *session) error {
		s.Query(endFrozenWriters, sqlstore.Into(&ended), idleTimeout.Milliseconds())
		return s.Flush()
	})
	return err == nil && ended > 0
}
