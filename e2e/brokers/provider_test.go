package brokers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/testenv"
	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/broker/link"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// number reads n from a numbered message, in Kafka's envelope or not.
func number(message broker.Message) int {
	var body struct {
		N       int
		Payload struct{ N int }
	}
	_ = json.Unmarshal(message.Body, &body) // anything else is 0, which no check expects
	return body.N + body.Payload.N
}

// numbers lists each number at its first appearance, since any message may come twice.
func numbers(messages []broker.Message) (list []int) {
	for _, message := range messages {
		if n := number(message); !slices.Contains(list, n) {
			list = append(list, n)
		}
	}
	return list
}

func series(count int) (list []int) {
	for n := range count {
		list = append(list, n+1)
	}
	return list
}

// ledger is a handler that records what it has dealt with.
type ledger struct{ inbox }

func (l *ledger) handle(_ context.Context, message broker.Message) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.messages = append(l.messages, message)
	return nil
}

func (in *inbox) awaitNumbers(t *testing.T, count int) []int {
	t.Helper()
	harness.Eventually(t, func() error {
		if got := numbers(in.all()); len(got) < count {
			return fmt.Errorf("of %d messages, these came: %v", count, got)
		}
		return nil
	})
	return numbers(in.all())
}

func checkRetryKeepsOrder(t *testing.T, k kind) {
	const count = 30
	var done ledger
	var offers [count + 1]atomic.Int32
	provider, destination := k.provider(t), k.orderedDestination()
	subscribe(t, provider, destination, func(ctx context.Context, message broker.Message) error {
		if n := number(message); n%10 == 3 && offers[n].Add(1) < 3 {
			return errors.New("the store is away")
		}
		_ = done.handle(ctx, message)
		if number(message) == 5 {
			return broker.ErrRejected
		}
		return nil
	})
	for _, n := range series(count) {
		send(t, provider, destination, k.numbered(n))
	}
	if got := done.awaitNumbers(t, count); !slices.Equal(got, series(count)) {
		t.Errorf("handled in the order %v", got)
	}
}

func checkRedelivery(t *testing.T, k kind) {
	if k.forgets {
		testenv.Skip(t, "the broker stores nothing")
	}
	provider, destination := k.provider(t), k.destination()
	one := subscribe(t, provider, destination, func(ctx context.Context, _ broker.Message) error {
		<-ctx.Done()
		return ctx.Err()
	})
	send(t, provider, destination, k.numbered(1))
	abandoned := one.first(t)
	one.stop()
	again := consume(t, k.provider(t), destination, nil).first(t)
	if again.ID == "" || again.ID != abandoned.ID || number(again) != 1 {
		t.Errorf("%q %s came again as %q %s", abandoned.ID, abandoned.Body, again.ID, again.Body)
	}
}

// checkSlowHandler has a second node join while the first holds a message for longer than a lease.
func checkSlowHandler(t *testing.T, k kind) {
	if k.sideBySide {
		testenv.Skip(t, "the broker has no lease to extend")
	}
	var done ledger
	var once sync.Once
	provider, destination := k.provider(t), k.orderedDestination()
	one := subscribe(t, provider, destination, func(ctx context.Context, message broker.Message) error {
		once.Do(func() { backoff.Sleep(ctx, link.Lease+3*time.Second) })
		return done.handle(ctx, message)
	})
	send(t, provider, destination, k.numbered(1))
	one.first(t)
	second := consume(t, k.provider(t), destination, done.handle)
	send(t, provider, destination, k.numbered(2))
	if got := done.awaitNumbers(t, 2); !slices.Equal(got, series(2)) || slices.Contains(numbers(second.all()), 1) {
		t.Errorf("handled in the order %v, and the second node was given %v", got, numbers(second.all()))
	}
}

func checkSharing(t *testing.T, k kind) {
	const count = 40
	var done ledger
	provider, destination := k.provider(t), k.orderedDestination()
	one := subscribe(t, provider, destination, done.handle)
	consume(t, k.provider(t), destination, done.handle)
	time.Sleep(3 * time.Second) // for the second to join; the check holds whenever it does
	for _, n := range series(count) {
		send(t, provider, destination, k.numbered(n))
	}
	got := done.awaitNumbers(t, count)
	if !k.sideBySide && !slices.Equal(got, series(count)) {
		t.Errorf("handled in the order %v", got)
	}
	if offers := len(done.all()); offers > count*3/2 {
		t.Errorf("%d messages were handled %d times", count, offers)
	}
	one.stop()
	harness.Eventually(t, func() error {
		if slices.Contains(numbers(done.all()), count+1) {
			return nil
		}
		send(t, provider, destination, k.numbered(count+1))
		time.Sleep(time.Second / 2)
		return errors.New("the second node has not taken over")
	})
}

// checkDurability publishes to every partition while no node runs, for longer than a new subscription looks back.
func checkDurability(t *testing.T, k kind) {
	if k.forgets {
		testenv.Skip(t, "the broker stores nothing")
	}
	const count = 20
	provider, destination := k.provider(t), k.destination()
	subscribe(t, provider, destination, nil).stop()
	for _, n := range series(count) {
		send(t, provider, destination, broker.Message{ID: uniqueName(), Body: k.numbered(n).Body})
	}
	time.Sleep(link.Lookback + time.Second)
	consume(t, k.provider(t), destination, nil).awaitNumbers(t, count)
}

func checkIDAndDepth(t *testing.T, k kind) {
	provider, destination := k.provider(t), k.destination()
	in := subscribe(t, provider, destination, nil)
	trace := state.Trace{ID: "4bf92f3577b34da6a3ce929d0e0e4736", Span: "00f067aa0ba902b7", Sampled: true, State: "shop=1"}
	want := broker.Message{ID: "task-1", Body: []byte(`{"é":1.0}`), Depth: 7, Trace: &trace, Masked: []string{"card", "é, &"}}
	send(t, provider, destination, want)
	if k.name == "kafka" {
		want.Body = []byte(`{"key":"task-1","headers":{"traceparent":"00-` + trace.ID + `-` + trace.Span + `-01","tracestate":"shop=1"},"payload":{"é":1.0}}`)
	}
	got := in.first(t)
	if string(got.Body) != string(want.Body) || !k.noHeaders && (got.ID != want.ID || got.Depth != want.Depth || got.Trace == nil || *got.Trace != trace) {
		t.Errorf("got %q %s at depth %d, in the trace %+v", got.ID, got.Body, got.Depth, got.Trace)
	}
	if !k.noHeaders && !slices.Equal(got.Masked, want.Masked) {
		t.Errorf("got the masked keys %q", got.Masked)
	}
	for range 2 {
		send(t, provider, destination, broker.Message{Body: []byte(`{}`)})
	}
	harness.Eventually(t, func() error {
		ids := map[string]bool{"": true}
		for _, message := range in.all() {
			ids[message.ID] = true
		}
		if len(ids) < 4 {
			return fmt.Errorf("equal messages need ids of their own, but the ids are %v", ids)
		}
		return nil
	})
}

func checkRefusals(t *testing.T, k kind) {
	provider, destination := k.provider(t), k.destination()
	for _, bad := range []string{"", strings.Repeat("x", 300)} {
		if err := provider.Publish(t.Context(), bad, k.numbered(1)); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("publish to %q: %v", bad, err)
		}
		if err := provider.Consume(t.Context(), bad, broker.Consumer{}); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("consume %q: %v", bad, err)
		}
	}
	in := subscribe(t, provider, destination, nil)
	padded := func(size int) broker.Message {
		return broker.Message{Body: fmt.Appendf(nil, `{"n":%d,"pad":"%s"}`, size, strings.Repeat("x", size))}
	}
	harness.Eventually(t, func() error {
		if err := provider.Publish(t.Context(), destination, padded(2<<20)); !errors.Is(err, fault.ErrInvalid) {
			return errors.Join(errors.New("2 MiB were not refused"), err)
		}
		return nil
	})
	send(t, provider, destination, padded(900_000))
	if got := number(in.first(t)); got != 900_000 {
		t.Errorf("a message of %d bytes came", got)
	}
}

// checkSecurity expects an error that names the cause, is not permanent, and keeps the password to itself.
func checkSecurity(t *testing.T, k kind) {
	var wrongPassword, wrongCA []string
	for _, flag := range k.flags {
		if strings.Contains(flag, password) {
			wrongPassword = append(wrongPassword, strings.Replace(flag, password, password+"-not", 1))
		} else if name, _, _ := strings.Cut(flag, "="); strings.HasSuffix(name, "-ca") {
			wrongCA = append(wrongCA, name+"="+newCertificates(t).ca)
		}
	}
	expect := func(flags []string, causes ...string) {
		provider := k.provider(t, flags...)
		harness.Eventually(t, func() error {
			ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
			defer cancel()
			err := provider.Publish(ctx, k.destination(), k.numbered(1))
			if err == nil || fault.IsRefusal(err) || strings.Contains(err.Error(), password) {
				t.Fatalf("with %v: %v", flags, err)
			}
			if !slices.ContainsFunc(causes, func(cause string) bool { return strings.Contains(err.Error(), cause) }) {
				return err
			}
			return nil
		})
		provider.Close()
	}
	expect(wrongCA, "unknown authority")
	if wrongPassword != nil {
		expect(wrongPassword, "Authorization Violation", "authorization violation", "SASL_AUTHENTICATION_FAILED", "username or password")
	}
}
