package notify

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/internal/store/storetest"
	"github.com/attacca-engine/attacca/model"
)

// stoppedClock is an engine.Runtime that only a test moves, and in which no timeout passes.
type stoppedClock struct{ millis atomic.Int64 }

func (c *stoppedClock) Now() int64   { return c.millis.Load() }
func (*stoppedClock) Go(task func()) { go task() }
func (*stoppedClock) Uint64() uint64 { return rand.Uint64() }

func (*stoppedClock) Wait(ctx context.Context, signal <-chan struct{}, _ time.Duration) bool {
	select {
	case <-signal:
		return true
	case <-ctx.Done():
		return false
	}
}

// receiver is the far end of one delivery, as a web server or as a broker. The test makes every attempt itself.
type receiver struct {
	broker.Provider
	node     *Notifier
	clock    stoppedClock
	id       string
	received atomic.Int64
	// meanwhile runs while the first attempt waits for its answer.
	meanwhile func()
}

func (r *receiver) Publish(context.Context, string, broker.Message) error {
	if r.received.Add(1) == 1 {
		r.meanwhile()
	}
	return nil
}

type oneBroker struct {
	provider broker.Provider
}

func (b oneBroker) Provider(string) (broker.Provider, error) { return b.provider, nil }

// handsOutNothing keeps the engine's timer away from deliveries.
type handsOutNothing struct{ store.Store }

func (handsOutNothing) TakeDue(context.Context, int64, int) (*store.Due, error) {
	return new(store.Due), nil
}

func toURLAndSink(t *testing.T, test func(*testing.T, *receiver)) {
	for _, kind := range []string{"url", "sink"} {
		t.Run(kind, func(t *testing.T) {
			db, err := sqlite.Open(t.Context(), t.TempDir(), sqlite.Options{})
			if err != nil {
				t.Fatal(err)
			}
			defer db.Close()
			// A callback's delivery is kept only while its run is.
			if _, err := db.Commit(t.Context(), &store.Batch{Now: 1, Node: 1, Changes: []*state.Change{storetest.Start(1)}}); err != nil {
				t.Fatal(err)
			}
			r := new(receiver)
			r.clock.millis.Store(db.Now())
			parts := engine.Options{
				Store: handsOutNothing{db}, Catalog: catalog.New(db, catalog.Options{Now: r.clock.Now}), Runtime: &r.clock,
				Brokers: oneBroker{provider: r}, Logger: slog.New(slog.DiscardHandler),
			}
			e := engine.New(parts)
			r.node = New(feature.NewHost(e, parts), Options{})
			e.Launch()
			defer e.Stop(0)
			d := delivery{Run: 1, Sink: "kafka:ended"}
			if kind == "url" {
				server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { _ = r.Publish(t.Context(), "", broker.Message{}) }))
				defer server.Close()
				d.URL, d.Sink = server.URL, ""
			}
			write := r.node.begin(d, "only")
			if err := e.CommitEntries(write); err != nil {
				t.Fatal(err)
			}
			r.id = write.ID
			test(t, r)
		})
	}
}

func (r *receiver) wantDelivered(t *testing.T, times int64) {
	t.Helper()
	d, err := r.node.table.Load(t.Context(), refOf(r.id))
	if err != nil || d.State != model.DeliveryDelivered || r.received.Load() != times {
		t.Errorf("it was received %d times, want %d, and is %+v, %v", r.received.Load(), times, d, err)
	}
}

func TestADeliveryThatOutwaitedItsLeaseIsSentByOneNode(t *testing.T) {
	toURLAndSink(t, func(t *testing.T, r *receiver) {
		r.clock.millis.Add(10 * store.LeaseMillis)
		r.meanwhile = func() {
			r.clock.millis.Add(claimLife.Milliseconds() - 1)
			r.node.attempt(t.Context(), r.id) // it has reached the head of another node's queue
		}
		if r.node.attempt(t.Context(), r.id) {
			t.Error("the other node cost the sender its outcome")
		}
		r.wantDelivered(t, 1)
	})
}

func TestTheClaimOfANodeThatDiedRunsOut(t *testing.T) {
	toURLAndSink(t, func(t *testing.T, r *receiver) {
		life, die := context.WithCancel(t.Context())
		defer die()
		r.meanwhile = die
		r.node.attempt(life, r.id)
		d, err := r.node.table.Load(t.Context(), refOf(r.id))
		if err != nil || d.Entry.Due <= r.clock.Now() || d.Entry.Due > r.clock.Now()+2*store.LeaseMillis {
			t.Fatalf("it is stored as %+v, %v", d, err)
		}
		r.clock.millis.Store(d.Entry.Due)
		r.node.attempt(t.Context(), r.id)
		r.wantDelivered(t, 2)
	})
}
