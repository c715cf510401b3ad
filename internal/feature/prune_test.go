package feature

import (
	"context"
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/store"
)

// hastyClock passes each wait at once, and calls stop when it has reached until.
type hastyClock struct {
	engine.Runtime
	now, until int64
	stop       func()
}

func (c *hastyClock) Now() int64 { return c.now }

func (c *hastyClock) Wait(_ context.Context, _ <-chan struct{}, timeout time.Duration) bool {
	if c.now += timeout.Milliseconds(); c.now >= c.until {
		c.stop()
	}
	return false
}

func TestOneRoundPrunesAllThatIsOldAndNotSpared(t *testing.T) {
	n, hour := newNode(t), time.Hour.Milliseconds()
	n.engine.Launch()
	writes := make([]state.EntryWrite, 2*pruneChunk+3)
	for i := range writes {
		writes[i].EntryRef, writes[i].Time = state.EntryRef{Kind: "test", ID: strconv.Itoa(i)}, 1
	}
	writes[0].Labels.Status, writes[1].Time = "spared", hour
	n.ok(n.CommitEntries(writes...))

	ctx, stop := context.WithCancel(t.Context())
	n.Runtime = &hastyClock{now: hour, until: hour + 2*maxInterval.Milliseconds(), stop: stop}
	if err := n.Prune(ctx, Expiry{Kind: "test", Age: time.Hour, Spared: "spared"}); !errors.Is(err, context.Canceled) {
		t.Errorf("it ended with %v", err)
	}
	left, err := n.Store.FindEntries(t.Context(), store.EntryFilter{Kind: "test", Size: 3})
	if n.ok(err); len(left.Hits) != 2 || left.Hits[0].ID != "0" || left.Hits[1].ID != "1" {
		t.Errorf("these are left: %+v", left.Hits)
	}
}
