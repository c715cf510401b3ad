package backoff_test

import (
	"context"
	"math"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
)

func TestDelaysDoubleUpToTheLongest(t *testing.T) {
	policy := backoff.Policy{First: 10, Longest: 100}
	for earlier, want := range map[int]time.Duration{-3: 10, 0: 10, 1: 20, 3: 80, 4: 100, 63: 100, math.MaxInt: 100} {
		if got := policy.Delay(earlier); got != want {
			t.Errorf("after %d: got %d; want %d", earlier, got, want)
		}
		if got := policy.Jittered(earlier); got < want/2 || got >= want {
			t.Errorf("after %d: got %d with jitter; want from half of %d", earlier, got, want)
		}
	}
}

func TestSleepEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	if !backoff.Sleep(ctx, time.Microsecond) {
		t.Error("a short sleep was cut off")
	}
	cancel()
	if backoff.Sleep(ctx, time.Hour) || backoff.Sleep(ctx, 0) {
		t.Error("a sleep outlasted its context")
	}
}
