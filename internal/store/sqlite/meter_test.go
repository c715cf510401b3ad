package sqlite_test

import (
	"context"
	"strings"

	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

type cost struct{ RowsRead, BytesRead, RowsWritten, BytesWritten int64 }

// meter is a driver that counts what passes through it. A store in memory has one connection, which guards the counts.
type meter struct {
	sqlstore.Driver
	cost
}

func (m *meter) Read(ctx context.Context, mode sqlstore.ReadMode, work func(sqlstore.Session) error) error {
	return m.Driver.Read(ctx, mode, func(session sqlstore.Session) error { return work(meteredSession{session, &m.cost}) })
}

// Write asks SQLite how many rows changed, since one statement may change any number.
func (m *meter) Write(ctx context.Context, work func(sqlstore.Session) error) error {
	return m.Driver.Write(ctx, func(session sqlstore.Session) error {
		var before, after int64
		session.Query("SELECT total_changes()", sqlstore.Into(&before))
		err := work(meteredSession{session, &m.cost})
		session.Query("SELECT total_changes()", sqlstore.Into(&after))
		m.RowsWritten += after - before
		return err
	})
}

type meteredSession struct {
	sqlstore.Session
	*cost
}

func (s meteredSession) Query(sql string, scan sqlstore.Scan, args ...any) {
	s.Each(sql, scan, [][]any{args})
}

func (s meteredSession) Each(sql string, scan sqlstore.Scan, args [][]any) {
	if !strings.HasPrefix(strings.TrimSpace(sql), "SELECT") {
		for _, list := range args {
			s.BytesWritten += size(list)
		}
	}
	if scan == nil {
		s.Session.Each(sql, nil, args)
		return
	}
	s.Session.Each(sql, func(row sqlstore.Row) error {
		s.RowsRead++
		s.BytesRead += size(row)
		return scan(row)
	}, args)
}

func size[T any](values []T) (bytes int64) {
	for _, value := range values {
		switch value := any(value).(type) {
		case string:
			bytes += int64(len(value))
		case []byte:
			bytes += int64(len(value))
		default:
			bytes += 8
		}
	}
	return bytes
}
