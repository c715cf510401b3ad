package postgres

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/wake"
)

const (
	// newsInterval lets announcements gather, so that a busy node sends a bounded number.
	newsInterval = 5 * time.Millisecond
	// maxPendingTopics is for each namespace.
	maxPendingTopics = 10000
	maxPayloadBytes  = 7900
	// quietLimit is how long a listener hears nothing before it checks its connection.
	quietLimit     = 10 * time.Second
	reconnectPause = 500 * time.Millisecond
)

// news passes topics between the nodes of one cluster, on one channel for all its namespaces.
// A payload has a JSON string on each line: the sender's name, a schema, and then that schema's topics.
type news struct {
	channel, sender string
	arrived         chan struct{}
	// wanted is signalled by Listen. A short command never listens, and opens no connection for that.
	wanted    chan struct{}
	listening atomic.Bool
	// listeners has a *func(topic string) for each schema's name.
	listeners sync.Map

	mu      sync.Mutex
	pending map[string]map[string]bool
}

func newNews(home schema) *news {
	return &news{
		channel: fmt.Sprintf("attacca_%x", uint64(home.lockID("news"))), sender: rand.Text(),
		arrived: make(chan struct{}, 1), wanted: make(chan struct{}, 1), pending: map[string]map[string]bool{},
	}
}

// Announce implements store.Cluster.
func (s *Store) Announce(topics []string) {
	if len(topics) == 0 {
		return
	}
	n, in := s.set.news, s.db.schema.name
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.pending[in] == nil {
		n.pending[in] = map[string]bool{}
	}
	pending := n.pending[in]
	for _, topic := range topics[:min(len(topics), maxPendingTopics-len(pending))] {
		pending[topic] = true
	}
	wake.Up(n.arrived)
}

func lineOf(text string) string {
	line, _ := json.Marshal(text) // a string always encodes
	return string(line) + "\n"
}

func (n *news) takePayloads() (payloads []string) {
	n.mu.Lock()
	pending := n.pending
	n.pending = map[string]map[string]bool{}
	n.mu.Unlock()
	for in, topics := range pending {
		head, first := lineOf(n.sender)+lineOf(in), len(payloads)
		for topic := range topics {
			line := lineOf(topic)
			if len(head)+len(line) > maxPayloadBytes {
				continue
			}
			if len(payloads) == first || len(payloads[len(payloads)-1])+len(line) > maxPayloadBytes {
				payloads = append(payloads, head)
			}
			payloads[len(payloads)-1] += line
		}
	}
	return payloads
}

// sendNews notifies outside the data transactions, because NOTIFY makes commits wait for each other.
func (s *Set) sendNews(ctx context.Context) {
	for backoff.Sleep(ctx, newsInterval) {
		select {
		case <-ctx.Done():
			return
		case <-s.news.arrived:
		}
		// Polling makes up for an announcement that is lost.
		_ = s.home.db.use(ctx, s.home.db.lookups, connectTimeout, func(session *session) error {
			for _, payload := range s.news.takePayloads() {
				session.Query(`SELECT pg_notify($1, $2)`, nil, s.news.channel, payload)
			}
			return session.Flush()
		})
	}
}

// Listen implements store.Cluster. Through a pooler it hears nothing: LISTEN would outlast its transaction.
func (s *Store) Listen(ctx context.Context, heard func(topic string)) {
	listener := func(topic string) {
		s.MayHaveWork(topic)
		s.db.calm.End()
		heard(topic)
	}
	n := s.set.news
	n.listeners.Store(s.db.schema.name, &listener)
	defer n.listeners.CompareAndDelete(s.db.schema.name, &listener)
	if !s.set.server.pooled {
		wake.Up(n.wanted)
	}
	<-ctx.Done()
}

// Hears implements store.Cluster.
func (s *Store) Hears() bool {
	_, listens := s.set.news.listeners.Load(s.db.schema.name)
	return listens && s.set.news.listening.Load()
}

func (s *Set) keepListening(ctx context.Context) {
	select {
	case <-ctx.Done():
		return
	case <-s.news.wanted:
	}
	for again := true; again; again = backoff.Sleep(ctx, reconnectPause) {
		s.listen(ctx)
	}
}

// listen returns when its connection fails, or its server stops being the primary.
func (s *Set) listen(ctx context.Context) {
	conn, err := s.server.connect(ctx)
	if err != nil {
		return
	}
	defer hangUp(conn)
	defer s.news.listening.Store(false)
	for {
		// Saying it again is harmless, and shows whether the server is still there.
		limited, cancel := context.WithTimeout(ctx, connectTimeout)
		_, err := conn.Exec(limited, "LISTEN "+s.news.channel)
		cancel()
		if err != nil || conn.PgConn().ParameterStatus("default_transaction_read_only") == "on" || s.server.timelines.replaced(conn.PgConn()) {
			return
		}
		s.news.listening.Store(true)
		limited, cancel = context.WithTimeout(ctx, quietLimit)
		for notice, err := conn.WaitForNotification(limited); err == nil; notice, err = conn.WaitForNotification(limited) {
			s.news.receive(notice.Payload)
		}
		cancel()
	}
}

func (n *news) receive(payload string) {
	lines := json.NewDecoder(strings.NewReader(payload))
	var sender, in, topic string
	if lines.Decode(&sender) != nil || sender == n.sender || lines.Decode(&in) != nil {
		return
	}
	if listener, ok := n.listeners.Load(in); ok {
		for lines.Decode(&topic) == nil {
			(*listener.(*func(string)))(topic)
		}
	}
}
