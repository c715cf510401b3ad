package postgres

import (
	"context"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

const (
	clockInterval = 10 * time.Second
	// A slower reading of the clock says too little about when it was made.
	maxClockDelay = 200 * time.Millisecond
	// Beyond farRoundTrip, a small commit spends more time on the network than in the database.
	farRoundTrip = 700 * time.Microsecond
	// firstClockReadings are enough for one that finds its connection open and its statement prepared.
	firstClockReadings = 4
)

// Shared implements store.Cluster.
func (s *Store) Shared() bool { return true }

// LowOnSpace implements store.Cluster. The server's disk cannot be seen from here.
func (s *Store) LowOnSpace() bool { return false }

// clockReading pairs the database's time with this process's monotonic one.
type clockReading struct {
	database, local time.Time
	roundTrip       time.Duration
}

// Far implements store.Cluster.
func (s *Store) Far() bool { return s.set.clock.Load().roundTrip > farRoundTrip }

// Now implements store.Cluster.
func (s *Store) Now() int64 {
	reading := s.set.clock.Load()
	return reading.database.Add(time.Since(reading.local)).UnixMilli()
}

func (s *Set) readClock(ctx context.Context) error {
	return classify(ctx, s.home.db.use(ctx, s.home.db.lookups, roundTripTimeout, func(session *session) error {
		var micros int64
		session.Query(`SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint`, sqlstore.Into(&micros))
		asked := time.Now()
		if err := session.Flush(); err != nil {
			return err
		}
		delay, last := time.Since(asked), s.clock.Load()
		reading := &clockReading{database: time.UnixMicro(micros), local: asked.Add(delay / 2), roundTrip: delay}
		if last != nil {
			// A busy machine only ever adds to a delay, so the measure rises slowly.
			reading.roundTrip = min(delay, last.roundTrip+last.roundTrip/8)
		}
		if last == nil || delay < maxClockDelay {
			s.clock.Store(reading)
		}
		return nil
	}))
}

func (s *Set) keepClock(ctx context.Context) {
	for backoff.Sleep(ctx, clockInterval) {
		_ = s.readClock(ctx) // the last reading serves meanwhile
	}
}
