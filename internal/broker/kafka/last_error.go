package kafka

import (
	"log/slog"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/attacca-engine/attacca/internal/broker/link"
)

// lastError listens to a client's warnings. The client retries a refused connection or password by
// itself, and its caller would otherwise see only a timeout, or nothing.
type lastError struct {
	log *slog.Logger // if set, is told at most once a minute

	mu           sync.Mutex
	last         error
	seen, warned time.Time
}

func (*lastError) Level() kgo.LogLevel { return kgo.LogLevelWarn }

func (t *lastError) Log(_ kgo.LogLevel, _ string, pairs ...any) {
	for _, value := range pairs {
		if err, ok := value.(error); ok {
			t.note(err)
		}
	}
}

func (t *lastError) note(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last, t.seen = err, time.Now()
	if t.log != nil && time.Since(t.warned) > time.Minute {
		t.log.Warn("cannot consume; will keep trying", "error", err)
		t.warned = t.seen
	}
}

func (t *lastError) forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last = nil
}

func (t *lastError) recent() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(t.seen) > link.Timeout {
		return nil
	}
	return t.last
}
