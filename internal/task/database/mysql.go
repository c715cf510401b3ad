package database

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"sync/atomic"

	"github.com/go-sql-driver/mysql"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

// mysqlServer has no pool. The driver cannot reset a session, so each transaction gets a new one.
type mysqlServer struct{ config *mysql.Config }

// MySQLSession is the driver's own connection. With no pool, database/sql would add nothing.
type MySQLSession interface {
	driver.Conn
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
}

// meteredConn ends a connection that brings more than so many bytes.
type meteredConn struct {
	net.Conn
	left   atomic.Int64
	failed atomic.Bool
}

func (m *meteredConn) Read(data []byte) (int, error) {
	n, err := m.Conn.Read(data)
	if m.left.Add(-int64(n)) < 0 {
		return 0, io.ErrShortBuffer
	}
	m.failed.CompareAndSwap(false, err != nil)
	return n, err
}

func (s *mysqlServer) connect(ctx context.Context, maxBytes int64) (MySQLSession, *meteredConn, error) {
	ctx, cancel := context.WithTimeout(ctx, s.config.Timeout)
	defer cancel()
	config, wire := s.config.Clone(), new(meteredConn)
	wire.left.Store(maxBytes)
	config.DialFunc = func(ctx context.Context, network, address string) (_ net.Conn, err error) {
		wire.Conn, err = new(net.Dialer).DialContext(ctx, network, address)
		return wire, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, nil, err
	}
	conn, err := connector.Connect(ctx)
	if err != nil {
		return nil, nil, err
	}
	return conn.(MySQLSession), wire, nil
}

// kill ends a session whose statement would otherwise go on, and keep its locks, with no client.
func (s *mysqlServer) kill(id int64) {
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	if session, _, err := s.connect(ctx, 1<<20); err == nil {
		_, _ = session.ExecContext(ctx, fmt.Sprint("KILL ", id), nil) // it may have ended by now
		_ = session.Close()
	}
}

// MySQL runs a transaction, as Postgres does.
func (c *Connection) MySQL(ctx context.Context, mode Mode, use func(context.Context, MySQLSession) error) error {
	if c.mysql == nil {
		return fault.Invalid("the connection %s is not to MySQL", c.name)
	}
	return c.inTurn(ctx, func() error {
		session, wire, err := c.mysql.connect(ctx, c.wireBytes())
		if err != nil {
			return c.cannotConnect(err)
		}
		defer session.Close() // which rolls back what has not committed
		working, cancel := context.WithTimeoutCause(ctx, c.limits.SQLTime, c.tooSlow())
		defer cancel()
		id, err := beginMySQL(working, session, mode)
		if err != nil {
			return c.cannotConnect(err)
		}
		stop := context.AfterFunc(working, func() { _ = wire.Close() }) // the driver does not watch a context while it skips rows
		err = use(working, session)
		switch {
		case !stop():
			c.mysql.kill(id)
			err = context.Cause(working)
		case wire.left.Load() < 0:
			return c.TooLarge()
		case err == nil && mode == ReadWrite:
			return c.commitMySQL(ctx, session)
		case !wire.failed.Load():
			return err
		}
		if mode == ReadWrite { // DDL, a procedure and a table without transactions do not wait for COMMIT
			return inDoubt("the statement was broken off", err)
		}
		return err
	})
}

// beginMySQL returns the session's id.
func beginMySQL(ctx context.Context, session MySQLSession, mode Mode) (int64, error) {
	commands := []string{"START TRANSACTION"}
	if mode == ReadOnly { // for the session, so that it outlasts an implicit commit
		commands = []string{"SET SESSION TRANSACTION READ ONLY", "START TRANSACTION"}
	}
	for _, command := range commands {
		if _, err := session.ExecContext(ctx, command, nil); err != nil {
			return 0, err
		}
	}
	return QueryInt(ctx, session, "SELECT CAST(CONNECTION_ID() AS SIGNED)")
}

// QueryInt returns the one value of a query, which is a signed integer.
func QueryInt(ctx context.Context, session MySQLSession, query string) (int64, error) {
	rows, err := session.QueryContext(ctx, query, nil)
	if err != nil {
		return 0, err
	}
	row := make([]driver.Value, 1)
	err = errors.Join(rows.Next(row), rows.Close())
	number, _ := row[0].(int64)
	return number, err
}

func (c *Connection) commitMySQL(ctx context.Context, session MySQLSession) error {
	ctx, cancel := context.WithTimeout(ctx, c.limits.SQLTime)
	defer cancel()
	_, err := session.ExecContext(ctx, "COMMIT", nil)
	// Class 40 says that it was rolled back. Any other error may come from a proxy, or a server that is going down.
	if refusal, answered := errors.AsType[*mysql.MySQLError](err); err == nil || answered && string(refusal.SQLState[:2]) == "40" {
		return err
	}
	return inDoubt(commitLost, err)
}
