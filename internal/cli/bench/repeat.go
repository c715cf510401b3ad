package bench

import (
	"context"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
)

// Repeat times runs that the caller makes itself, as sequence is timed. Each call of run gets a number of its own.
func Repeat(ctx context.Context, spec Spec, run func(ctx context.Context, number int) error) (Result, error) {
	t, ctx := new(Session).newTrial(ctx, spec)
	result, err := t.repeat(ctx, func(slot, number int) error {
		// Callers that begin together would finish in waves, which a short measurement counts badly.
		if first := number == slot+1; first && !backoff.Sleep(ctx, spec.Warmup/2*time.Duration(slot)/time.Duration(spec.InFlight)) {
			return context.Cause(ctx)
		}
		return run(ctx, number)
	})
	if err = t.end(ctx, err); err != nil {
		return Result{}, err
	}
	result.Workload, result.Unit, result.PerSecond = spec.Workload, "runs", float64(result.Count)/result.Seconds
	return result, nil
}
