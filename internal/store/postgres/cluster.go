package postgres

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"strings"
	"sync"
	"sync/atomic"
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

	channel = "attacca"
	// newsInterval lets announcements gather, so that a busy node sends a bounded number.
	newsInterval     = 5 * time.Millisecond
	maxPendingTopics = 10000
	maxPayloadBytes  = 7900
	// quietLimit is how long a listener hears nothing before it checks its connection.
	quietLimit     = 10 * time.Second
	reconnectPause = 500 * time.Millisecond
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
func (s *Store) Far() bool { return s.clock.Load().roundTrip > farRoundTrip }

// Now implements store.Cluster.
func (s *Store) Now() int64 {
	reading := s.clock.Load()
	return reading.database.Add(time.Since(reading.local)).UnixMilli()
}

func (s *Store) readClock(ctx context.Context) error {
	return classify(ctx, s.db.use(ctx, s.db.lookups, roundTripTimeout, func(session *session) error {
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

func (s *Store) keepClock(ctx context.Context) {
	for backoff.Sleep(ctx, clockInterval) {
		_ = s.readClock(ctx) // the last reading serves meanwhile
	}
}

// news holds the topics that wait to be announced. A payload is the sender's name and then topics as JSON strings,
// one on each line.
type news struct {
	sender    string
	arrived   chan struct{}
	listening atomic.Bool

	mu      sync.Mutex
	pending map[string]bool
}

func newNews() *news {
	return &news{sender: rand.Text(), arrived: make(chan struct{}, 1), pending: map[string]bool{}}
}

// Announce implements store.Cluster.
func (s *Store) Announce(topics []string) {
	n := s.news
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, topic := range topics[:min(len(topics), maxPendingTopics-len(n.pending))] {
		n.pending[topic] = true
		select {
		case n.arrived <- struct{}{}:
		default:
		}
	}
}

func (n *news) takePayloads() (payloads []string) {
	n.mu.Lock()
	topics := n.pending
	n.pending = map[string]bool{}
	n.mu.Unlock()
	for topic := range topics {
		line, _ := json.Marshal(topic) // a string always encodes
		if len(n.sender)+len(line) > maxPayloadBytes {
			continue
		}
		if payloads == nil || len(payloads[len(payloads)-1])+len(line) > maxPayloadBytes {
			payloads = append(payloads, n.sender)
		}
		payloads[len(payloads)-1] += "\n" + string(line)
	}
	return payloads
}

// sendNews notifies outside the data transactions, because NOTIFY makes commits wait for each other.
func (s *Store) sendNews(ctx context.Context) {
	for backoff.Sleep(ctx, newsInterval) {
		select {
		case <-ctx.Done():
			return
		case <-s.news.arrived:
		}
		// Polling makes up for an announcement that is lost.
		_ = s.db.use(ctx, s.db.lookups, connectTimeout, func(session *session) error {
			for _, payload := range s.news.takePayloads() {
				session.Query(`SELECT pg_notify('`+channel+`', $1)`, nil, payload)
			}
			return session.Flush()
		})
	}
}

// Listen implements store.Cluster. Through a pooler it hears nothing: LISTEN would outlast its transaction.
func (s *Store) Listen(ctx context.Context, heard func(topic string)) {
	if s.server.pooled {
		<-ctx.Done()
		return
	}
	for again := true; again; again = backoff.Sleep(ctx, reconnectPause) {
		s.listen(ctx, heard)
	}
}

// Hears implements store.Cluster.
func (s *Store) Hears() bool { return s.news.listening.Load() }

// listen returns when its connection fails, or its server stops being the primary.
func (s *Store) listen(ctx context.Context, heard func(topic string)) {
	conn, err := s.server.connect(ctx)
	if err != nil {
		return
	}
	defer hangUp(conn)
	defer s.news.listening.Store(false)
	for {
		// Saying it again is harmless, and shows whether the server is still there.
		limited, cancel := context.WithTimeout(ctx, connectTimeout)
		_, err := conn.Exec(limited, "LISTEN "+channel)
		cancel()
		if err != nil || conn.PgConn().ParameterStatus("default_transaction_read_only") == "on" {
			return
		}
		s.news.listening.Store(true)
		limited, cancel = context.WithTimeout(ctx, quietLimit)
		for notice, err := conn.WaitForNotification(limited); err == nil; notice, err = conn.WaitForNotification(limited) {
			s.news.receive(notice.Payload, func(topic string) {
				s.MayHaveWork(topic)
				heard(topic)
			})
		}
		cancel()
	}
}

func (n *news) receive(payload string, heard func(topic string)) {
	sender, lines, _ := strings.Cut(payload, "\n")
	if sender == n.sender {
		return
	}
	for line := range strings.Lines(lines) {
		var topic string
		if json.Unmarshal([]byte(line), &topic) == nil {
			heard(topic)
		}
	}
}
