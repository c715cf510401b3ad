package broker

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

// watched tells when it begins and stops consuming.
type watched struct{ news chan string }

func (w watched) Provider(string) (Provider, error)            { return w, nil }
func (watched) Publish(context.Context, string, Message) error { return nil }
func (watched) Close()                                         {}

func (w watched) Consume(ctx context.Context, _ string, consumer Consumer) error {
	w.news <- "reads as " + consumer.Own("group")
	<-ctx.Done()
	w.news <- "stops"
	return nil
}

func TestAConsumerFollowsItsGrant(t *testing.T) {
	var mu sync.Mutex
	refusal, changed := fault.Invalid("not granted"), make(chan struct{})
	news := make(chan string, 1)
	provider, _ := Restricted{
		Providers: watched{news}, Namespace: "team",
		Check:   func(string) error { mu.Lock(); defer mu.Unlock(); return refusal },
		Changed: func() <-chan struct{} { mu.Lock(); defer mu.Unlock(); return changed },
	}.Provider("kafka")
	set := func(next error) {
		mu.Lock()
		defer mu.Unlock()
		close(changed)
		refusal, changed = next, make(chan struct{})
	}
	expect := func(want string) {
		t.Helper()
		if got := <-news; got != want {
			t.Fatalf("it %s, and not: %s", got, want)
		}
	}
	if err := provider.Publish(t.Context(), "orders", Message{}); !errors.Is(err, fault.ErrInvalid) {
		t.Errorf("publishing without a grant: %v", err)
	}
	ctx, stop := context.WithCancel(t.Context())
	go func() {
		err := provider.Consume(ctx, "orders", Consumer{Report: func(err error) { news <- "reports " + err.Error() }})
		if err == nil {
			news <- "returns"
		}
		close(news)
	}()
	expect("reports not granted")
	set(nil)
	expect("reads as group.team")
	set(fault.Invalid("withdrawn"))
	expect("stops")
	expect("reports withdrawn")
	set(nil)
	expect("reads as group.team")
	stop()
	expect("stops")
	expect("returns")
}
