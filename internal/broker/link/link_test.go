package link_test

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/broker/link"
)

var quiet = slog.New(slog.DiscardHandler)

func TestKeepOutlastsAnOutageButNotABadDestination(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began, sessions, reports := time.Now(), 0, 0
		err := link.Reconnect(t.Context(), quiet, func(error) { reports++ }, func() error {
			if sessions++; time.Since(began) < time.Hour {
				return errors.New("down")
			}
			return fault.Invalid("bad")
		})
		if !errors.Is(err, fault.ErrInvalid) || sessions < 720 || sessions > 1500 || reports != sessions-1 {
			t.Errorf("%v after %d sessions", err, sessions)
		}
	})
}

func TestDeliverAllowsNoAcknowledgementOfAFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for outcome, want := range map[error]bool{nil: true, broker.ErrRejected: true, errors.New("down"): false} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
			if got := link.Deliver(ctx, quiet, func(context.Context, broker.Message) error { return outcome }, broker.Message{}); link.DealtWith(got) != want {
				t.Errorf("%v: got %v", outcome, got)
			}
			cancel()
		}
	})
}

func TestDepth(t *testing.T) {
	for header, want := range map[string]int{"7": 7, "": 0, "-3": 0, "x": 0, "99999999999999999999": 0} {
		if got := link.Depth(header); got != want {
			t.Errorf("%q: got %d", header, got)
		}
	}
}

type conn struct{ closed bool }

func (c *conn) IsClosed() bool { return c.closed }
func (c *conn) Close()         { c.closed = true }

func TestSharedDialsAgainOnlyAfterALoss(t *testing.T) {
	shared := link.Share(func(context.Context) (*conn, error) { return new(conn), nil })
	first, _ := shared.Get(t.Context())
	if again, _ := shared.Get(t.Context()); again != first {
		t.Error("a live connection was replaced")
	}
	first.Close()
	second, _ := shared.Get(t.Context())
	if second.closed {
		t.Error("a lost connection was kept")
	}
	shared.Close()
	if _, err := shared.Get(t.Context()); !errors.Is(err, link.ErrClosed) || !second.closed {
		t.Errorf("after Close: %v", err)
	}
}
