package notify

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/model"
)

var (
	oldKey = keyPrefix + base64.StdEncoding.EncodeToString([]byte(strings.Repeat("o", minKeyBytes)))
	newKey = keyPrefix + base64.StdEncoding.EncodeToString([]byte(strings.Repeat("n", minKeyBytes)))
)

// tickedClock lets one wait for a renewal time out for each tick.
type tickedClock struct {
	stoppedClock
	ticks chan struct{}
}

func (c *tickedClock) Wait(ctx context.Context, signal <-chan struct{}, timeout time.Duration) bool {
	if timeout != claimLife/3 {
		return c.stoppedClock.Wait(ctx, signal, timeout)
	}
	select {
	case <-signal:
		return true
	case <-c.ticks:
		return false
	}
}

// sender is a node whose attempts the test makes.
type sender struct {
	*Notifier
	t     *testing.T
	clock *tickedClock
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSender(t *testing.T, options Options) sender {
	db, err := sqlite.OpenMemory(t.Context())
	must(t, err)
	clock := &tickedClock{ticks: make(chan struct{})}
	clock.millis.Store(db.Now() / 1000 * 1000)
	parts := engine.Options{
		Store: handsOutNothing{db}, Catalog: catalog.New(db, catalog.Options{Now: clock.Now, SecretKey: []byte("key")}),
		Runtime: clock, Logger: slog.New(slog.DiscardHandler),
	}
	e := engine.New(parts)
	s := sender{New(feature.NewHost(e, parts), options), t, clock}
	e.Launch()
	t.Cleanup(func() {
		e.Stop(0)
		must(t, db.Close())
	})
	return s
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func (s sender) raise(rule model.AlertRule) (id string) {
	rule.Name = "rule"
	write := s.Alert(&rule, []byte(`{}`), nil, 0, nil, fmt.Sprint(s.clock.Uint64()))
	must(s.t, s.host.CommitEntries(write))
	return write.ID
}

func (s sender) try(id string) *delivery {
	s.attempt(s.t.Context(), id)
	d, err := s.table.Load(s.t.Context(), refOf(id))
	must(s.t, err)
	return d
}

func TestAReceiverSaysWhenToTryAgain(t *testing.T) {
	s := newSender(t, Options{})
	now := time.UnixMilli(s.clock.Now())
	for header, want := range map[string]time.Duration{
		"120": 2 * time.Minute, now.Add(time.Hour).UTC().Format(http.TimeFormat): time.Hour,
		"4000000000": giveUpAfter, "soon": time.Second, "0": time.Second, "-5": time.Second,
	} {
		d := s.try(s.raise(model.AlertRule{URL: serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", header)
			w.WriteHeader(http.StatusTooManyRequests)
		})}))
		if wait := time.UnixMilli(d.Next).Sub(now); wait < want || wait > want+want/jitterShare {
			t.Errorf("after %q it waits %s", header, wait)
		}
	}
	gone := s.try(s.raise(model.AlertRule{URL: serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusGone) })}))
	if gone.State != model.DeliveryFailed || !strings.Contains(gone.LastError, "410") {
		t.Errorf("after 410 it is %+v", gone)
	}
}

func TestWaitsAreSpread(t *testing.T) {
	var a, b delivery
	a.conclude(errors.New("down"), 0, 0)
	b.conclude(errors.New("down"), 0, uint64(150*time.Millisecond))
	if a.Next != 1000 || b.Next != 1150 {
		t.Errorf("they wait %d and %d ms", a.Next, b.Next)
	}
}

func TestBothKeysOfARotationVerify(t *testing.T) {
	s := newSender(t, Options{Secret: newKey + ", " + oldKey})
	d := s.try(s.raise(model.AlertRule{URL: serve(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		for _, key := range []string{oldKey, newKey} {
			verifier, _ := webhooks.NewWebhook(key)
			if err := verifier.Verify(body, r.Header); err != nil {
				t.Error(err)
			}
		}
	})}))
	if shown, _ := s.WebhookSecret(t.Context()); shown != newKey || d.State != model.DeliveryDelivered {
		t.Errorf("the key is %s, and the delivery %+v", shown, d)
	}
}

func TestTheStoredKeyIsEncrypted(t *testing.T) {
	for _, earlier := range []string{"", oldKey} {
		s := newSender(t, Options{})
		if earlier != "" {
			must(t, s.host.CommitEntries(state.EntryWrite{Entry: state.Entry{EntryRef: secretEntry, Body: []byte(earlier)}}))
			s.sealStoredKey(t.Context())
		}
		key, err := s.WebhookSecret(t.Context())
		must(t, errors.Join(err, checkKey(key)))
		entry, err := s.host.Store.Entry(t.Context(), secretEntry)
		if err != nil || strings.Contains(string(entry.Body), key) || !strings.HasPrefix(key, earlier) {
			t.Errorf("%s is stored as %q, %v", key, entry.Body, err)
		}
	}
}

func TestSecretsAreFilledInAtSendingAndNeverShown(t *testing.T) {
	s := newSender(t, Options{})
	heard := make(chan string, 1)
	receiver := serve(t, func(w http.ResponseWriter, r *http.Request) {
		text := r.URL.Path + " " + r.Header.Get("Authorization") + " " + strings.TrimPrefix(r.Header.Get("X-Key"), "Key ")
		heard <- text
		http.Error(w, text, http.StatusUnauthorized)
	})
	id := s.raise(model.AlertRule{
		URL: "${workflow.secrets.hook}", Headers: map[string]string{"Authorization": "Bearer ${workflow.secrets.chat.token}", "X-Key": "Key t0ken3"},
	})
	must(t, s.host.Catalog.Secrets.Put(t.Context(), "hook", receiver+"/t0ken1\n"))
	d := s.try(id)
	if d.State != model.DeliveryPending || d.LastError != `there is no secret "chat"` {
		t.Fatalf("without its secret it is %+v", d)
	}
	must(t, s.host.Catalog.Secrets.Put(t.Context(), "chat", `{"token":"t0ken2"}`))
	s.clock.millis.Store(d.Next)
	if d = s.try(id); d.LastError != "the receiver answered 401: *** *** ***\n" {
		t.Fatalf("it shows %q", d.LastError)
	}
	if got := <-heard; got != "/t0ken1 Bearer t0ken2 t0ken3" {
		t.Errorf("the receiver got %q", got)
	}
}

func TestASlowAttemptKeepsItsClaim(t *testing.T) {
	s := newSender(t, Options{})
	ids := make(chan string, 1)
	id := s.raise(model.AlertRule{URL: serve(t, func(http.ResponseWriter, *http.Request) {
		select {
		case id := <-ids:
			for range 9 {
				s.clock.millis.Add(claimLife.Milliseconds() / 3)
				s.clock.ticks <- struct{}{}
			}
			s.attempt(t.Context(), id) // as another node would
		default:
			t.Error("it was sent twice")
		}
	})})
	ids <- id
	if d := s.try(id); d.State != model.DeliveryDelivered || d.Attempts != 1 {
		t.Errorf("it is %+v", d)
	}
}

func TestABacklogIsNotParked(t *testing.T) {
	s := newSender(t, Options{})
	s.raise(model.AlertRule{URL: "http://127.0.0.1/"})
	db := s.host.Store.(handsOutNothing).Store
	for attempt := range store.ParkedAfter + 1 {
		due, err := db.TakeDue(t.Context(), s.clock.millis.Add(store.Backoff(attempt)), 9)
		if err != nil || len(due.Entries) != 1 {
			t.Fatal(due, err)
		}
	}
	if parked, err := s.host.Parked(t.Context()); err != nil || len(parked) > 0 {
		t.Error(parked, err)
	}
}
