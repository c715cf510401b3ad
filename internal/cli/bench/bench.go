// Package bench puts a measured load on any server with Conductor's API, and checks every result.
//
// The client is kept cheap, since it often shares its cores with the server: it decodes only the fields that it needs.
package bench

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"
)

// Spec is one measurement.
type Spec struct {
	Workload string
	// InFlight is how many runs are under way at once in sequence and events, and how many starts in parked.
	InFlight int
	// Workers is how many tasks are worked on at once.
	Workers int
	// Size is the branches of fanout, the items of foreach, the passes of loop or the runs of parked. 0 is the default.
	Size int
	// Sequence and events are measured for Duration, after Warmup.
	Warmup, Duration time.Duration
}

// Result is what a measurement found. Only sequence and events have percentiles.
type Result struct {
	Workload string `json:"workload"`
	// Count is how many of Unit were done in Seconds.
	Count     int     `json:"count"`
	Unit      string  `json:"unit"`
	Seconds   float64 `json:"seconds"`
	PerSecond float64 `json:"perSecond"`
	InFlight  int     `json:"inFlight,omitzero"`
	P50Millis float64 `json:"p50Millis,omitzero"`
	P99Millis float64 `json:"p99Millis,omitzero"`
	// Duplicates counts the deliveries of a step that had been delivered before.
	Duplicates int `json:"duplicateDeliveries"`
}

type kind struct {
	unit    string
	size    int
	measure func(*trial, context.Context) (Result, error)
}

var kinds = map[string]kind{
	"sequence": {"runs", 0, (*trial).sequence},
	"events":   {"round trips", 0, (*trial).events},
	"fanout":   {"branches", 500, (*trial).fanout},
	"foreach":  {"items", 500, (*trial).forEach},
	"loop":     {"passes", 100, (*trial).loop},
	"parked":   {"starts", 10_000, (*trial).parked},
}

// Check refuses a name that is no workload's.
func Check(workload string) error {
	if _, known := kinds[workload]; !known {
		return fmt.Errorf("there is no workload %q: choose from %v", workload, slices.Sorted(maps.Keys(kinds)))
	}
	return nil
}

// Measure runs a workload. It calls progress, unless that is nil, from one goroutine at a time.
// After an error some runs may still be open; Close ends them.
func (s *Session) Measure(ctx context.Context, spec Spec, progress func(done, total int64)) (Result, error) {
	if err := Check(spec.Workload); err != nil {
		return Result{}, err
	}
	kind := kinds[spec.Workload]
	spec.Size = cmp.Or(spec.Size, kind.size)
	t, ctx := s.newTrial(ctx, spec)
	if progress != nil {
		t.spawn(func() error { return t.show(ctx, progress) })
	}
	result, err := kind.measure(t, ctx)
	if err = t.end(ctx, err); err != nil {
		return Result{}, fmt.Errorf("%s: %w", spec.Workload, err)
	}
	result.Workload, result.Unit, result.Duplicates = spec.Workload, kind.unit, int(t.duplicates.Load())
	result.PerSecond = float64(result.Count) / result.Seconds
	return result, nil
}
