// Package database holds the server's named connections to users' databases, and runs transactions on them.
// No transaction sees what an earlier one did to its session.
package database

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/core/grant"
)

const (
	connectTimeout = 10 * time.Second
	largeResult    = 256 << 10
	maxUnstored    = 2
)

// ErrInDoubt is the kind of a failure after which a transaction may have committed.
var ErrInDoubt = errors.New("the change may have been made")

// Mode says whether a transaction may write.
type Mode bool

// The modes.
const (
	ReadOnly  Mode = false
	ReadWrite Mode = true
)

// Connections are a node's. None is opened before its first use.
type Connections struct{ byName map[string]*Connection }

// Connection is one named database. It is safe for concurrent use.
// An error of its methods that is a fault.ErrInvalid will not pass with time.
type Connection struct {
	name, password string
	limits         limit.Limits
	// One of these is nil.
	postgres *postgresPool
	mysql    *mysqlServer

	// sessions has an element for each transaction under way.
	sessions chan struct{}
	waiting  atomic.Int64
	// unstored has an element for each large result that has left its session and is not stored yet.
	unstored chan struct{}
}

var namePattern = regexp.MustCompile(`^[\w.-]{1,100}$`)

// New reads the values of --connection. Its errors quote no part of a URL.
func New(urls map[string]string, limits limit.Limits) (*Connections, error) {
	all := &Connections{byName: map[string]*Connection{}}
	for _, name := range slices.Sorted(maps.Keys(urls)) {
		if !namePattern.MatchString(name) {
			return nil, errors.New("--connection: a name must be 1 to 100 letters, digits, '_', '.' or '-'")
		}
		c := &Connection{name: name, limits: limits.OrDefaults(), unstored: make(chan struct{}, maxUnstored)}
		if err := c.configure(urls[name]); err != nil {
			return nil, fmt.Errorf("--connection %s: %w", name, err)
		}
		all.byName[name] = c
	}
	return all, nil
}

// Get returns a connection that a namespace is granted. A refusal does not say whether the connection exists.
func (all *Connections) Get(grants grant.Set, name string) (*Connection, error) {
	if err := grants.Connection(name); err != nil {
		return nil, err
	}
	if c := all.byName[name]; c != nil {
		return c, nil
	}
	granted := slices.DeleteFunc(slices.Sorted(maps.Keys(all.byName)), func(other string) bool { return grants.Connection(other) != nil })
	if len(granted) == 0 {
		return nil, fault.Invalid("there is no connection %.100q: give the server --connection NAME=URL", name)
	}
	return nil, fault.Invalid("there is no connection %.100q; the connections are %.500s", name, strings.Join(granted, ", "))
}

// Usage counts a connection's transactions.
type Usage struct{ Active, Waiting int }

// Usage yields that of each connection, by name.
func (all *Connections) Usage() iter.Seq2[string, Usage] {
	return func(yield func(string, Usage) bool) {
		for name, c := range all.byName {
			if !yield(name, Usage{Active: len(c.sessions), Waiting: int(c.waiting.Load())}) {
				return
			}
		}
	}
}

// Close closes the idle sessions, and waits for the others.
func (all *Connections) Close() {
	for _, c := range all.byName {
		if c.postgres != nil {
			c.postgres.close()
		}
	}
}

// IsPostgres reports whether the database is PostgreSQL, and not MySQL.
func (c *Connection) IsPostgres() bool { return c.postgres != nil }

// inTurn waits for room among the sessions. That wait is no part of a transaction's time.
func (c *Connection) inTurn(ctx context.Context, transact func() error) error {
	c.waiting.Add(1)
	select {
	case c.sessions <- struct{}{}:
		c.waiting.Add(-1)
	case <-ctx.Done():
		c.waiting.Add(-1)
		return ctx.Err()
	}
	defer func() { <-c.sessions }()
	return transact()
}

// Reserve waits until a result of so many bytes may stay in memory, as it does until release is called.
// A transaction calls it before it ends, so that results are read no faster than they are stored.
func (c *Connection) Reserve(ctx context.Context, bytes int) (release func(), err error) {
	if bytes < largeResult {
		return nil, nil
	}
	select {
	case c.unstored <- struct{}{}:
		return func() { <-c.unstored }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// cannotConnect drops the cause's chain, in which a driver keeps its settings.
// Only here is the password hidden: in the error of a user's statement, that would confirm a guess at it.
func (c *Connection) cannotConnect(cause error) error {
	text := strings.Join(strings.Fields(cause.Error()), " ")
	if c.password != "" {
		text = strings.ReplaceAll(text, c.password, "***")
	}
	return fmt.Errorf("cannot connect to %s: %s", c.name, text)
}

func (c *Connection) tooSlow() error {
	return fmt.Errorf("it took longer than the limit of %v (--max-sql-time)", c.limits.SQLTime)
}

// TooLarge is the error for a result that is past the limit on bytes.
func (c *Connection) TooLarge() error {
	return fault.Invalid("its result is larger than the limit of %s (--max-sql-result)", limit.Size(c.limits.SQLResult))
}

// wireBytes is more than any result within the limit takes on the wire. It bounds what a driver holds for one row.
func (c *Connection) wireBytes() int64 { return 3*c.limits.SQLResult + 1<<20 }

func inDoubt(what string, cause error) error {
	return fmt.Errorf("%s, so %w: %w", what, ErrInDoubt, cause)
}

const commitLost = "the reply to COMMIT was lost"
