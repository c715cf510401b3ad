package postgres

import (
	"context"
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

// session is a sqlstore.Session that sends its statements together, one round trip for each Flush.
type session struct {
	ctx    context.Context
	conn   *pgx.Conn
	schema schema
	// timeout bounds each round trip.
	timeout time.Duration
	prelude string
	citus   bool
	batch   pgx.Batch
	err     error

	wrote bool
}

// configure sees that the transaction has its pool's settings. A pooler may give each transaction another server.
func (s *session) configure() {
	if s.prelude != "" {
		s.Query(s.prelude+", "+isReadOnly, refuseReadOnly)
	}
}

const isReadOnly = `pg_is_in_recovery() OR current_setting('default_transaction_read_only')::boolean`

func refuseReadOnly(row sqlstore.Row) error {
	if row[len(row)-1] == true {
		return errReadOnly
	}
	return nil
}

func (s *session) beginWrite(w writer) {
	s.batch.Queue("BEGIN ISOLATION LEVEL READ COMMITTED")
	s.configure()
	s.batch.Queue(`SELECT `+durableCommit+`, pg_advisory_xact_lock($1)`, w.id)
}

// Query implements sqlstore.Session.
func (s *session) Query(sql string, scan sqlstore.Scan, args ...any) {
	s.wrote = s.wrote || !strings.HasPrefix(sql, "SELECT")
	s.queue(s.schema.qualify(sql), scan, args...)
}

// queue takes a statement that names the schemas of its tables.
func (s *session) queue(sql string, scan sqlstore.Scan, args ...any) {
	queued := s.batch.Queue(sql, args...)
	if scan != nil {
		queued.Query(func(rows pgx.Rows) error { return scanRows(rows, scan) })
	}
}

func scanRows(rows pgx.Rows, scan sqlstore.Scan) error {
	var row []driver.Value
	for rows.Next() {
		values, err := rows.Values()
		if err != nil {
			return err
		}
		row = row[:0]
		for _, value := range values {
			row = append(row, value)
		}
		if err := scan(row); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Each implements sqlstore.Session.
func (s *session) Each(sql string, scan sqlstore.Scan, args [][]any) {
	if len(args) > 0 {
		sql, values := forAll(sql, args)
		if s.citus {
			sql = onTheWorker(sql)
		}
		s.Query(sql, scan, values...)
	}
}

// forAll returns one statement that stands for running sql with each list of arguments.
func forAll(sql string, args [][]any) (string, []any) {
	if len(args) == 1 {
		return sql, args[0]
	}
	return overArrays(sql, args[0]), columnsOf(args)
}

// wrongGuess is what a failed check tries to read as a number. SQL has no plainer way to raise an error.
const wrongGuess = "attacca: a row has changed since it was read, so the transaction will be repeated"

// expectations remembers the statements that check a guess, of which there is a fixed number.
var expectations sync.Map

// Expect implements sqlstore.Guesser.
func (s *session) Expect(sql string, args [][]any, rows int) {
	if len(args) == 0 {
		return
	}
	sql, values := forAll(sql, args)
	check, known := expectations.Load(sql)
	if !known {
		check = fmt.Sprintf(`SELECT CAST(CASE WHEN count(*) = $%d THEN '0' ELSE '%s' END AS int) FROM (%s) found`, len(values)+1, wrongGuess, sql)
		expectations.Store(sql, check)
	}
	s.Query(check.(string), nil, append(slices.Clip(values), int64(rows))...)
}

// Lock implements sqlstore.Session.
func (s *session) Lock(names []string) {
	if len(names) == 0 {
		return
	}
	ids := slice.Map(names, s.schema.lockID)
	slices.Sort(ids)
	s.batch.Queue(`SELECT pg_advisory_xact_lock(id) FROM unnest($1::bigint[]) id`, slices.Compact(ids))
}

// Flush implements sqlstore.Session.
func (s *session) Flush() error {
	if s.err == nil && s.batch.Len() > 0 {
		ctx, cancel := context.WithTimeout(s.ctx, s.timeout)
		defer cancel()
		s.err = s.conn.SendBatch(ctx, &s.batch).Close()
	}
	s.batch = pgx.Batch{}
	return s.err
}

// warned is the key in a connection's data that says that the server has sent a warning.
const warned = "warned"

func noteWarning(conn *pgconn.PgConn, notice *pgconn.Notice) {
	if notice.SeverityUnlocalized == "WARNING" {
		conn.CustomData()[warned] = true
	}
}

// commit ends the transaction. If someone cancels its wait for a standby, the server only warns, and reports success.
func (s *session) commit() error {
	data := s.conn.PgConn().CustomData()
	delete(data, warned)
	s.batch.Queue("COMMIT")
	if err := s.Flush(); err != nil {
		return err
	}
	if data[warned] != nil {
		return errUnconfirmed
	}
	return nil
}

// abandon rolls back what an error left open. If that fails, the pool closes the connection.
func (s *session) abandon() {
	if !s.conn.IsClosed() && s.conn.PgConn().TxStatus() != 'I' {
		ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
		defer cancel()
		_, _ = s.conn.Exec(ctx, "ROLLBACK")
	}
}
