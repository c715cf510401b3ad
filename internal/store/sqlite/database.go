package sqlite

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

const (
	lookupConns = 4

	// checkpointBytes is how much the write-ahead log gathers before it is folded into the file.
	checkpointBytes = 16 << 20
	// walLimit is the size of the write-ahead log at which long reads are held back in order to empty it.
	walLimit = 64 << 20

	overwriteDeleted = "secure_delete(on)"
)

var errClosed = fault.Unavailable("the database is closed")

// pool lends connections, which it opens when they are first needed.
type pool struct {
	source string
	idle   chan *conn
	// closed is closed once answer is set, which is what callers get from then on.
	closed chan struct{}
	answer error
	// closer is nil if connections stay open.
	closer *idleCloser
}

func newPool(size int, source string) *pool {
	p := &pool{source: source, idle: make(chan *conn, size), closed: make(chan struct{})}
	for range size {
		p.idle <- nil
	}
	return p
}

func (p *pool) use(ctx context.Context, work func(*conn) error) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	var c *conn
	select {
	case c = <-p.idle:
	case <-p.closed:
		return p.answer
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { p.idle <- c }()
	p.closer.noteUse()
	if c == nil {
		if c, err = connect(p.source); err != nil {
			return err
		}
	}
	return work(c)
}

// close waits for the connections that are in use.
func (p *pool) close(answer error) (err error) {
	p.answer = answer
	close(p.closed)
	for range cap(p.idle) {
		if c := <-p.idle; c != nil {
			err = errors.Join(err, c.close())
		}
	}
	return err
}

// database is the sqlstore.Driver. In memory, its three pools are one connection.
type database struct {
	writer, lookups, scans *pool
	closing                sync.Once
	// dropped ends all writes. Only the writer uses it.
	dropped bool
	calm    sqlstore.Calm

	// wal is the path of the write-ahead log, or empty in memory. Only the writer uses the sizes.
	wal               string
	walLimit, forceAt int64
	// interruptAt is set while emptyLog waits for the long reads, each of which holds one of longReads.
	interruptAt int64
	longReads   *semaphore.Weighted
	reading     atomic.Pointer[readers]
}

// readers is the long reads that began since the last were interrupted.
type readers struct {
	ctx       context.Context
	interrupt context.CancelFunc
}

func newReaders() *readers {
	ctx, interrupt := context.WithCancel(context.Background())
	return &readers{ctx, interrupt}
}

func openFile(path string, pageBytes int) *database {
	reader := source(path, "query_only(1)", "cache_size(-8192)", "temp_store(memory)")
	d := &database{
		writer: newPool(1, source(path, "synchronous(full)", "cache_size(-32768)", "temp_store(memory)",
			overwriteDeleted, fmt.Sprintf("wal_autocheckpoint(%d)", checkpointBytes/pageBytes), "journal_size_limit(33554432)")),
		lookups: newPool(lookupConns, reader), scans: newPool(sqlstore.ScanConns, reader),
		wal: path + "-wal", walLimit: walLimit, longReads: semaphore.NewWeighted(math.MaxInt64),
	}
	d.reading.Store(newReaders())
	return d
}

// shut waits for the calls under way. Later ones fail with answer.
func (d *database) shut(answer error) (err error) {
	d.closing.Do(func() {
		defer d.calm.End()
		if d.wal != "" {
			d.reading.Load().interrupt()
			err = errors.Join(d.scans.close(answer), d.lookups.close(answer))
		}
		// The writer closes last, and so folds the log into the file.
		err = errors.Join(err, d.writer.close(answer))
	})
	return err
}

func openMemory() *database {
	one := newPool(1, ":memory:")
	return &database{writer: one, lookups: one, scans: one}
}

var globLiteral = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

func (d *database) Dialect() sqlstore.Dialect {
	return sqlstore.Dialect{IndexHints: true, CastsBytes: true, Match: "GLOB", Any: "*", Literal: globLiteral.Replace}
}

// Write implements sqlstore.Driver. A transaction that changes no page does not touch the disk.
func (d *database) Write(ctx context.Context, work func(sqlstore.Session) error) error {
	return d.writer.use(ctx, func(c *conn) error {
		if d.dropped {
			return store.ErrNoNamespace
		}
		d.boundLog()
		err := c.within(context.Background(), "BEGIN IMMEDIATE", false, work)
		d.noteChanges(c)
		if errors.Is(err, fault.ErrUnavailable) && d.wal != "" {
			// If the disk is full, an emptied log is room for the next try.
			checkpoint(c, "PASSIVE")
		}
		return err
	})
}

// boundLog sees that a log is emptied which overlapping readers have kept from starting over. Writes go on meanwhile,
// and interrupt the long reads if the log grows much further. Another process, such as a backup, cannot be interrupted,
// and the log grows until it is done.
func (d *database) boundLog() {
	if d.wal == "" {
		return
	}
	info, err := os.Stat(d.wal)
	switch {
	case err != nil || info.Size() < d.walLimit:
		d.forceAt = 0
	case d.interruptAt == 0 && info.Size() >= d.forceAt:
		d.interruptAt = info.Size() + 2*d.walLimit
		go d.emptyLog(info.Size())
	case d.interruptAt != 0 && info.Size() >= d.interruptAt:
		d.reading.Swap(newReaders()).interrupt()
	}
}

// emptyLog waits for the long reads under way, and holds back new ones. It fails only once the database is closed.
func (d *database) emptyLog(size int64) {
	_ = d.longReads.Acquire(context.Background(), math.MaxInt64)
	defer d.longReads.Release(math.MaxInt64)
	_ = d.writer.use(context.Background(), func(c *conn) error {
		d.interruptAt = 0
		if !checkpoint(c, "TRUNCATE") {
			d.forceAt = 2 * size
		}
		return nil
	})
}

func checkpoint(c *conn, mode string) (done bool) {
	busy := int64(1)
	err := c.within(context.Background(), "", false, only("PRAGMA wal_checkpoint("+mode+")", sqlstore.Into(&busy)))
	return err == nil && busy == 0
}

func (d *database) Read(ctx context.Context, mode sqlstore.ReadMode, work func(sqlstore.Session) error) error {
	if d.wal == "" { // nothing writes while the one connection reads, so that needs no transaction
		return d.lookups.use(ctx, func(c *conn) error { return c.within(context.Background(), "", mode == sqlstore.TableScan, work) })
	}
	if mode != sqlstore.Lookup && store.IsLowPriority(ctx) {
		if err := d.longReads.Acquire(ctx, 1); err != nil {
			return err
		}
		defer d.longReads.Release(1)
	}
	if mode != sqlstore.TableScan {
		return d.lookups.use(ctx, func(c *conn) error { return c.within(context.Background(), "BEGIN", false, work) })
	}
	limited, cancel := context.WithTimeout(ctx, sqlstore.ReadTimeout)
	defer cancel()
	defer context.AfterFunc(d.reading.Load().ctx, cancel)()
	err := d.scans.use(limited, func(c *conn) error { return c.within(limited, "BEGIN", true, work) })
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return fault.Unavailable("the read took too long; narrow it or try again")
	}
	return err
}
