package postgres

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

const (
	// A receipt never goes back: the NULL fails a transaction that comes after a later one.
	putReceipt = `INSERT INTO receipts (writer, serial, committed) VALUES ($1, $2, now()) ON CONFLICT (writer)
		DO UPDATE SET serial = CASE WHEN receipts.serial <= excluded.serial THEN excluded.serial END, committed = excluded.committed`
	putFence = `INSERT INTO receipts (writer, serial, committed) VALUES ($1, $2, now()) ON CONFLICT (writer)
		DO UPDATE SET serial = greatest(receipts.serial, excluded.serial), committed = excluded.committed`
	// On Citus a transaction may go on at its worker after the coordinator has lost it, and freed its lock. A write waits for it.
	lockReceipt = `INSERT INTO receipts (writer, serial, committed) VALUES ($1, 0, now()) ON CONFLICT (writer)
		DO UPDATE SET committed = excluded.committed RETURNING serial`
	pruneReceipts = `DELETE FROM receipts WHERE writer IN
		(SELECT writer FROM receipts WHERE committed < now() - interval '1 day' FOR UPDATE SKIP LOCKED)`

	resolveTimeout = 20 * time.Second
	resolvePause   = 100 * time.Millisecond
)

// writer numbers its transactions, which run one at a time. Each holds the advisory lock of the writer's id
// and stores its serial as a receipt. Unlike a transaction id, a serial is not given out again after a crash.
type writer struct{ id, serial int64 }

func newWriters() chan writer {
	writers := make(chan writer, writeConns)
	for range writeConns {
		writers <- writer{id: rand.Int64()}
	}
	return writers
}

// resolve finds out whether a writer's last transaction landed, and returns nil once it is known to be confirmed too.
// Once it has the writer's lock, that transaction is over or has yet to arrive. A later receipt keeps it from landing then.
func (d *database) resolve(next *writer, cause error) error {
	w := *next
	next.serial++
	ctx, cancel := context.WithTimeout(context.Background(), resolveTimeout)
	defer cancel()
	for {
		var landed int64
		err := d.use(ctx, d.writes, roundTripTimeout, func(s *session) error {
			s.beginWrite(w)
			s.Query(lockReceipt, sqlstore.Into(&landed), w.id)
			if err := s.Flush(); err != nil {
				return err
			}
			if landed == w.serial {
				s.batch.Queue("ROLLBACK")
				return s.Flush()
			}
			s.Query(putFence, nil, w.id, next.serial)
			return s.commit()
		})
		if err == nil && landed != w.serial {
			return cause
		}
		if err == nil && d.confirmations.await(ctx, receipts{w.id: w.serial}) == nil {
			return nil
		}
		if errors.Is(d.explain(ctx, err), store.ErrNoNamespace) {
			return store.ErrNoNamespace
		}
		if !backoff.Sleep(ctx, resolvePause) {
			d.unfenced.Store(*next, nil)
			return &store.UncertainError{Cause: cmp.Or(d.confirmations.stalled(), cause)}
		}
	}
}

// fence keeps the transactions whose outcome stayed unknown from landing after the next write.
func (d *database) fence(ctx context.Context) error {
	for key := range d.unfenced.Range {
		w := key.(writer)
		err := d.use(ctx, d.writes, roundTripTimeout, func(s *session) error {
			s.beginWrite(w)
			s.Query(putFence, nil, w.id, w.serial)
			return s.commit()
		})
		if err != nil {
			return err
		}
		d.unfenced.Delete(w)
	}
	return nil
}
