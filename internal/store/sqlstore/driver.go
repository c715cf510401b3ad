// Package sqlstore is the logic and the SQL that the SQLite and PostgreSQL stores share.
//
// It speaks to a database through a Session, which may hold statements back until Flush. The code here therefore
// queues all that it can before it needs an answer, and PostgreSQL gets a whole batch in a few round trips.
//
// The secondary indexes of tasks hold "run + 0" and "n + 0", and most indexes are partial. Each statement can thus use only
// the index meant for it, and no plan depends on statistics, which are stale when a table fills quickly.
package sqlstore

import (
	"context"
	"database/sql/driver"
	"time"

	"golang.org/x/sync/semaphore"
)

// Driver is what differs between databases. It reports an outage as fault.ErrUnavailable.
type Driver interface {
	// Write runs work in a transaction and commits it durably. It may roll back and run work again.
	Write(ctx context.Context, work func(Session) error) error
	// Read runs work, which writes nothing, and flushes what it leaves queued.
	Read(ctx context.Context, mode ReadMode, work func(Session) error) error
	Dialect() Dialect
}

// ReadMode says what a read needs from the database.
type ReadMode int

const (
	// Lookup follows indexes. Each flush may see another instant.
	Lookup ReadMode = iota
	// Snapshot follows indexes, and sees one instant however often it flushes.
	Snapshot
	// TableScan is a Snapshot that may scan tables, with statements that are planned anew.
	TableScan
	// ShortTableScan is a TableScan that a write may wait for, and that never waits for a search. A Driver gets it as a TableScan.
	ShortTableScan
)

// ReadTimeout bounds one read, since an old snapshot slows the writers of both databases.
const ReadTimeout = 10 * time.Second

// Dialect holds the differences that show in the shared SQL.
type Dialect struct {
	// RowLocks is true if writers run side by side, and so must lock what they will change.
	RowLocks bool
	// Guesses is true if round trips are dear, and a writing Session is a Guesser.
	Guesses bool
	// IndexHints is true if a search must choose its own index, and name it with INDEXED BY.
	IndexHints bool
	// CastsBytes is true if a column of bytes is cast to be compared with text. Otherwise the text is bound as bytes.
	CastsBytes bool
	// Match is the case-sensitive pattern operator, and Any its wildcard. Literal quotes text for it.
	Match, Any string
	Literal    func(string) string
}

// Session runs statements in order, at once or at the next Flush. After an error it runs no more.
// Parameters are written $1, $2, and are of type int64, string or []byte, never nil.
type Session interface {
	// Query runs a statement and calls scan, unless nil, with each row. Scan does not use the Session.
	Query(sql string, scan Scan, args ...any)
	// Each runs a statement for each list of arguments, as one statement if the database gains by that. It must be a
	// SELECT, an INSERT of VALUES that are all the parameters in order, or an UPDATE or DELETE without a subquery
	// whose WHERE starts by comparing the first column of the primary key with $1.
	Each(sql string, scan Scan, args [][]any)
	// Lock excludes other writers that lock any of these names, until the transaction ends.
	Lock(names []string)
	// Flush waits for the statements so far and returns the first error.
	Flush() error
}

// Scan receives a row, which is valid only during the call. The values in it may be kept.
type Scan func(Row) error

// Row is one row of a result. NULL reads as the zero value.
type Row []driver.Value

// Int64 returns column i.
func (r Row) Int64(i int) int64 {
	value, _ := r[i].(int64)
	return value
}

// Int returns column i.
func (r Row) Int(i int) int { return int(r.Int64(i)) }

// Text returns column i.
func (r Row) Text(i int) string {
	value, _ := r[i].(string)
	return value
}

// Bytes returns column i.
func (r Row) Bytes(i int) []byte {
	value, _ := r[i].([]byte)
	return value
}

// Into returns a Scan that keeps the first column.
func Into(number *int64) Scan {
	return func(row Row) error {
		*number = row.Int64(0)
		return nil
	}
}

// collect returns a Scan that appends what read makes of each row.
func collect[T any](list *[]T, read func(Row) T) Scan {
	return func(row Row) error {
		*list = append(*list, read(row))
		return nil
	}
}

// Store is all of store.Store that is the same on every database.
type Store struct {
	db      Driver
	dialect Dialect
	guesses guesses
	sifting *semaphore.Weighted
	// chunkWriter is held for each write of a file's chunks.
	chunkWriter *semaphore.Weighted

	// sweeps are those of sweepTurns, and looksPast those of TakeDue past a backlog of entries.
	sweeps, looksPast throttle
}

// New returns a Store on a database whose schema is current.
func New(db Driver) *Store {
	return &Store{db: prioritize(db), dialect: db.Dialect(), sifting: semaphore.NewWeighted(1), chunkWriter: semaphore.NewWeighted(1)}
}

func (s *Store) query(ctx context.Context, mode ReadMode, sql string, scan Scan, args ...any) error {
	return s.db.Read(ctx, mode, func(session Session) error {
		session.Query(sql, scan, args...)
		return nil
	})
}
