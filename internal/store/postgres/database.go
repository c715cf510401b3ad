package postgres

import (
	"context"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

// A frozen node's transaction is ended before those that wait for its locks give up.
const (
	connectTimeout   = 3 * time.Second
	idleTimeout      = 4 * time.Second
	lockTimeout      = 6 * time.Second
	statementTimeout = 8 * time.Second
	roundTripTimeout = 9 * time.Second

	maxAttempts = 5
)

// database is the sqlstore.Driver of one namespace. Each kind of use has a pool, so that none starves another.
type database struct {
	writes, lookups, scans pool
	schema                 schema
	// writers holds one for each connection of the write pool's share.
	writers chan writer
	// unfenced has a key for each writer whose last transaction may still be on its way.
	unfenced sync.Map

	calm sqlstore.Calm
	// pulse is the last that the lookout has read.
	pulse string

	// The default namespace's database probes for all, and closes the pools.
	confirmations *confirmations
	member        *member
	stopProbing   context.CancelFunc
	probing       sync.WaitGroup
}

// beside returns the database of another namespace, on the same connections.
func (d *database) beside(other schema) *database {
	return &database{
		writes: d.writes.another(), lookups: d.lookups.another(), scans: d.scans.another(),
		schema: other, writers: newWriters(), confirmations: d.confirmations, member: d.member,
	}
}

func (d *database) close() {
	d.stopProbing()
	d.probing.Wait()
	d.scans.Close()
	d.lookups.Close()
	d.writes.Close()
}

var likeLiteral = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`)

// Dialect implements sqlstore.Driver.
func (d *database) Dialect() sqlstore.Dialect {
	return sqlstore.Dialect{RowLocks: true, Guesses: true, Match: "LIKE", Any: "%", Literal: likeLiteral.Replace}
}

// use runs work on a connection of a pool, and gives that back outside any transaction.
func (d *database) use(ctx context.Context, pool pool, timeout time.Duration, work func(*session) error) error {
	conn, err := pool.acquire(ctx, timeout)
	if err != nil {
		return &connectError{err}
	}
	defer pool.release(conn)
	s := &session{ctx: ctx, conn: conn.Conn(), schema: d.schema, timeout: timeout, prelude: pool.prelude, citus: pool.citus}
	if err = work(s); err != nil {
		if s.conn.IsClosed() && ctx.Err() == nil {
			// The other connections have most likely been cut too, and a pool that is seldom used would not know.
			d.reset()
			return &connectError{err}
		}
		s.abandon()
		if readOnly(err) {
			// The server is no longer the primary, and its other connections would serve old data.
			d.reset()
		}
	}
	return err
}

// look runs statements that are seldom needed, and so are not prepared.
func (d *database) look(ctx context.Context, work func(*session) error) error {
	return d.explain(ctx, d.use(ctx, d.scans, roundTripTimeout, work))
}

// explain classifies an error, and finds out whether a missing table means a dropped namespace.
func (d *database) explain(ctx context.Context, err error) error {
	if !failedWith(err, undefinedTable, undefinedSchema) {
		return classify(ctx, err)
	}
	var schemas int64
	failure := d.use(ctx, d.lookups, roundTripTimeout, func(s *session) error {
		s.Query(`SELECT count(*) FROM pg_namespace WHERE nspname = $1`, sqlstore.Into(&schemas), d.schema.name)
		return s.Flush()
	})
	switch {
	case failure != nil:
		return classify(ctx, failure)
	case schemas == 0:
		return store.ErrNoNamespace
	}
	return err
}

func (d *database) reset() {
	d.writes.Reset()
	d.lookups.Reset()
	d.scans.Reset()
}

// Read implements sqlstore.Driver.
func (d *database) Read(ctx context.Context, mode sqlstore.ReadMode, work func(sqlstore.Session) error) error {
	pool := d.lookups
	if mode == sqlstore.TableScan {
		pool = d.scans
	}
	var seen receipts
	err := d.use(ctx, pool, sqlstore.ReadTimeout, func(s *session) error {
		// The statements of one round trip are a transaction by themselves.
		if mode != sqlstore.Lookup {
			s.batch.Queue("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
		}
		s.configure()
		if err := work(s); err != nil {
			return err
		}
		seen = d.confirmations.readReceipts(s)
		if mode != sqlstore.Lookup {
			s.batch.Queue("COMMIT")
		}
		return s.Flush()
	})
	if err == nil {
		err = d.confirmations.await(ctx, seen)
	}
	return d.explain(ctx, err)
}

// Write implements sqlstore.Driver. While commits stall it begins nothing, so its caller knows that nothing was stored.
func (d *database) Write(ctx context.Context, work func(sqlstore.Session) error) error {
	if err := d.confirmations.stalled(); err != nil {
		return fault.Unavailable("the database is unavailable: %w", err)
	}
	if err := d.member.ensure(ctx); err != nil {
		return err
	}
	if err := d.fence(ctx); err != nil {
		return d.explain(ctx, err)
	}
	var w writer
	select {
	case w = <-d.writers:
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(roundTripTimeout):
		return classify(ctx, context.DeadlineExceeded)
	}
	defer func() { d.writers <- w }()
	for attempt := 1; ; attempt++ {
		err := d.attempt(ctx, &w, work)
		if guessedWrong(err) { // work guesses only once
			err = d.attempt(ctx, &w, work)
		}
		if attempt == 1 && waitedTooLong(err) && d.evictFrozen(ctx) {
			continue
		}
		if attempt == maxAttempts || !lostRace(err) {
			return d.explain(ctx, err)
		}
		time.Sleep(rand.N(time.Duration(attempt) * 2 * time.Millisecond))
	}
}

func (d *database) attempt(ctx context.Context, w *writer, work func(sqlstore.Session) error) error {
	committing, aborted := false, false
	var seen receipts
	err := d.use(ctx, d.writes, roundTripTimeout, func(s *session) error {
		s.beginWrite(*w)
		if err := work(s); err != nil {
			return err
		}
		if !s.wrote {
			if ctx.Value(idleIsSilent{}) == nil {
				seen = d.confirmations.readReceipts(s)
			}
			// Committing mere row locks would wait for the disk.
			s.batch.Queue("ROLLBACK")
			return s.Flush()
		}
		if s.err != nil {
			return s.err
		}
		if !d.member.listed() {
			return errUnlisted
		}
		w.serial++
		s.Query(putReceipt, nil, w.id, w.serial)
		s.ctx, committing = context.WithoutCancel(ctx), true
		err := s.commit()
		// Only this shows that COMMIT was not reached: it can itself report an error after it has taken effect.
		aborted = s.conn.PgConn().TxStatus() == 'E'
		return err
	})
	if committing {
		defer d.calm.End()
	}
	switch {
	case err == nil && committing:
		d.confirmations.learn(receipts{w.id: w.serial})
	case err == nil:
		return d.confirmations.await(ctx, seen)
	case committing && !aborted:
		return d.resolve(w, err)
	}
	return err
}
