package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/worker"
)

type (
	sensor struct {
		Name string `json:"sensor"`
	}
	// readings has a null for each gap.
	readings struct {
		Values []*float64 `json:"values"`
	}
	series struct {
		Values []float64 `json:"values"`
	}
	limits struct {
		Low  float64 `json:"low"`
		High float64 `json:"high"`
	}
	bounded struct {
		series
		Limits limits `json:"limits"`
	}
	named struct {
		sensor
		series
	}
	receipt struct {
		Rows int `json:"rows"`
	}
)

// load and loadLimits stand in for queries.
func load(context.Context, sensor) (readings, error) {
	return readings{[]*float64{new(10.0), nil, new(20.0), new(900.0), new(30.0), nil, new(50.0)}}, nil
}

func loadLimits(context.Context, sensor) (limits, error) { return limits{Low: 0, High: 100}, nil }

// fillGaps repeats the last reading.
func fillGaps(_ context.Context, in readings) (out series, err error) {
	var last *float64
	for _, value := range in.Values {
		if value != nil {
			last = value
		}
		if last != nil {
			out.Values = append(out.Values, *last)
		}
	}
	return out, nil
}

func dropOutliers(ctx context.Context, in bounded) (series, error) {
	kept := slices.DeleteFunc(in.Values, func(value float64) bool { return value < in.Limits.Low || value > in.Limits.High })
	worker.Logger(ctx).Info("dropped outliers", "count", len(in.Values)-len(kept))
	return series{kept}, nil
}

// normalise scales the values to between 0 and 1.
func normalise(_ context.Context, in series) (series, error) {
	if len(in.Values) == 0 || slices.Min(in.Values) == slices.Max(in.Values) {
		return in, worker.Terminal(errors.New("the series has fewer than two distinct values"))
	}
	low, high := slices.Min(in.Values), slices.Max(in.Values)
	for i, value := range in.Values {
		in.Values[i] = (value - low) / (high - low)
	}
	return in, nil
}

// store stands in for an upsert, which a real one would key by worker.Task(ctx).IdempotencyKey.
func store(_ context.Context, in named) (receipt, error) {
	fmt.Println("stored", in.Name, in.Values)
	return receipt{Rows: len(in.Values)}, nil
}
