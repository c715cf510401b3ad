package sqlite

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

// conn is one connection, used below database/sql by one goroutine at a time. It is the sqlstore.Session of its user.
type conn struct {
	raw        driver.Conn
	statements map[string]*statement
	// recent holds the last few ad hoc statements.
	recent map[string]*statement
	// ctx interrupts statements. Watching one costs time, so short statements run under the background context.
	ctx context.Context
	// adHoc is true while statements are made up for the call, and so are not kept for good.
	adHoc bool
	err   error
	// changes is how many rows it had changed when last asked.
	changes int64
}

type preparedStatement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

type statement struct {
	preparedStatement
	// sources holds the index of the argument for each parameter.
	sources []int
	values  []driver.NamedValue
	row     []driver.Value
}

const (
	busyMillis = "1000"
	// readOnly is added to a source.
	readOnly = "&mode=ro"
	// A connection keeps up to maxRecent ad hoc statements, of up to maxRecentBytes. Features repeat a few short ones all the time.
	maxRecent, maxRecentBytes = 64, 1024
)

// source names a database file for the driver. The path must be absolute.
// On macOS only fullfsync gets a write past the drive's cache; elsewhere it has no meaning.
func source(path string, pragmas ...string) string {
	path = filepath.ToSlash(path)
	if !strings.HasPrefix(path, "/") {
		path = "/" + path
	}
	options := url.Values{"_pragma": append([]string{"busy_timeout(" + busyMillis + ")", "fullfsync(on)"}, pragmas...)}
	return (&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String()
}

func connect(source string) (*conn, error) {
	raw, err := new(sqlite.Driver).Open(source)
	if err != nil {
		return nil, classify(err)
	}
	return &conn{raw: raw, statements: map[string]*statement{}, recent: map[string]*statement{}, ctx: context.Background()}, nil
}

func (c *conn) close() error {
	return errors.Join(closeStatements(c.statements), closeStatements(c.recent), c.raw.Close())
}

func closeStatements(kept map[string]*statement) (err error) {
	for _, s := range kept {
		err = errors.Join(err, s.Close())
	}
	clear(kept)
	return err
}

var parameter = regexp.MustCompile(`\$\d+`)

// prepare drops the row locks, which a single writer does not need, and makes the parameters anonymous,
// which the driver binds fastest.
func (c *conn) prepare(sql string) (*statement, error) {
	s := &statement{}
	sql = strings.TrimSuffix(strings.TrimSuffix(sql, " SKIP LOCKED"), " FOR UPDATE")
	// A search repeats its parameters in every arm, and numbers keep it within SQLite's limit.
	numbered := strings.Contains(sql, " UNION ALL ")
	sql = parameter.ReplaceAllStringFunc(sql, func(name string) string {
		number, _ := strconv.Atoi(name[1:])
		if !numbered {
			s.sources = append(s.sources, number-1)
			return "?"
		}
		for len(s.sources) < number {
			s.sources = append(s.sources, len(s.sources))
		}
		return "?" + name[1:]
	})
	prepared, err := c.raw.Prepare(sql)
	if err != nil {
		return nil, err
	}
	s.preparedStatement, s.values = prepared.(preparedStatement), make([]driver.NamedValue, len(s.sources))
	return s, nil
}

func (c *conn) Query(sql string, scan sqlstore.Scan, args ...any) { c.Each(sql, scan, [][]any{args}) }

func (c *conn) Each(sql string, scan sqlstore.Scan, args [][]any) {
	if c.err != nil || len(args) == 0 {
		return
	}
	kept := c.statements
	if c.adHoc {
		kept = c.recent
	}
	s := kept[sql]
	if s == nil {
		if c.adHoc && len(kept) == maxRecent {
			if c.err = closeStatements(kept); c.err != nil {
				return
			}
		}
		if s, c.err = c.prepare(sql); c.err != nil {
			return
		}
		if c.adHoc && len(sql) > maxRecentBytes {
			defer s.Close()
		} else {
			kept[sql] = s
		}
	}
	defer clear(s.values)
	for _, list := range args {
		if c.err = s.run(c.ctx, scan, list); c.err != nil {
			return
		}
	}
}

func (s *statement) run(ctx context.Context, scan sqlstore.Scan, args []any) error {
	for i, source := range s.sources {
		s.values[i] = driver.NamedValue{Ordinal: i + 1, Value: args[source]}
	}
	if scan == nil {
		_, err := s.ExecContext(ctx, s.values)
		return err
	}
	rows, err := s.QueryContext(ctx, s.values)
	if err != nil {
		return err
	}
	defer rows.Close()
	if s.row == nil {
		s.row = make([]driver.Value, len(rows.Columns()))
	}
	defer clear(s.row)
	for {
		if err := rows.Next(s.row); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := scan(s.row); err != nil {
			return err
		}
	}
}

// Lock implements sqlstore.Session. The one writer has nobody to exclude.
func (c *conn) Lock([]string) {}

func (c *conn) Flush() error { return c.err }

// within runs work, and in a transaction unless begin is empty. It leaves the connection ready for its next user.
func (c *conn) within(ctx context.Context, begin string, adHoc bool, work func(sqlstore.Session) error) error {
	committed := false
	defer func() {
		c.ctx, c.adHoc, c.err = context.Background(), false, nil
		if begin != "" && !committed {
			// This fails if the error has rolled back already.
			c.Query("ROLLBACK", nil)
			c.err = nil
		}
	}()
	if begin != "" {
		c.Query(begin, nil)
	}
	c.ctx, c.adHoc = ctx, adHoc
	if err := work(c); err != nil {
		return classify(err)
	}
	c.ctx, c.adHoc = context.Background(), false
	if begin != "" {
		c.Query("COMMIT", nil)
	}
	committed = c.err == nil
	return classify(c.err)
}

// only returns work that is one statement.
func only(sql string, scan sqlstore.Scan, args ...any) func(sqlstore.Session) error {
	return func(session sqlstore.Session) error {
		session.Query(sql, scan, args...)
		return nil
	}
}

// classify marks the errors that pass when the disk or another process lets go.
func classify(err error) error {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	switch failure.Code() & 0xff {
	case codes.SQLITE_FULL, codes.SQLITE_IOERR, codes.SQLITE_BUSY, codes.SQLITE_LOCKED, codes.SQLITE_NOMEM,
		codes.SQLITE_CANTOPEN, codes.SQLITE_READONLY, codes.SQLITE_INTERRUPT, codes.SQLITE_PROTOCOL:
		return fault.Unavailable("the database is unavailable: %w", err)
	}
	return fmt.Errorf("SQLite: %w", explainDamage(err))
}

type damageError struct{ error }

func (e damageError) Error() string {
	return e.error.Error() + "; the file is damaged: " + restoreAdvice
}

// explainDamage adds the way out to an error that means a damaged file.
func explainDamage(err error) error {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok && slices.Contains([]int{codes.SQLITE_CORRUPT, codes.SQLITE_NOTADB}, failure.Code()&0xff) {
		return damageError{err}
	}
	return err
}
