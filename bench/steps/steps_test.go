package steps_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/attacca-engine/attacca/bench/steps"
	"github.com/attacca-engine/attacca/internal/cli/bench"
)

func measure(ctx context.Context, added int) (bench.Result, error) {
	spec := bench.Spec{InFlight: 4, Warmup: time.Second, Duration: 2 * time.Second}
	return steps.Measure(ctx, spec, func(_ context.Context, input steps.Input) (int, error) {
		time.Sleep(10 * time.Millisecond)
		return input.N + added, nil
	})
}

func TestOnlyRunsThatEndAfterTheWarmUpCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if result, err := measure(t.Context(), steps.Count); err != nil || result.PerSecond != 400 || result.P50Millis != 10 {
			t.Errorf("got %+v and %v; want 400 runs a second, of 10 ms", result, err)
		}
	})
}

func TestAWrongOutputEndsTheMeasurement(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if _, err := measure(t.Context(), steps.Count-1); err == nil || !strings.Contains(err.Error(), "should have given") {
			t.Errorf("got %v", err)
		}
	})
}
