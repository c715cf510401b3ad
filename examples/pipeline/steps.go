package main

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/attacca-engine/attacca/worker"
)

// Tables pass between the steps as the handles of files, so neither the server nor a step ever holds one in memory.
type (
	query struct {
		Sensor    string `json:"sensor"`
		Megabytes int64  `json:"megabytes"`
	}
	table struct {
		Table string `json:"table"`
	}
	limits struct {
		Low  float64 `json:"low"`
		High float64 `json:"high"`
	}
	bounded struct {
		table
		Limits limits `json:"limits"`
	}
	named struct {
		table
		Sensor string `json:"sensor"`
	}
	receipt struct {
		Rows int `json:"rows"`
	}
)

// load and loadLimits stand in for queries. A gap in the readings is NaN.
func load(ctx context.Context, in query) (table, error) {
	readings := []float64{10, math.NaN(), 20, 900, 30, math.NaN(), 50}
	return writeTable(ctx, "readings.csv", func(out *rows) error {
		for i := 0; out.bytes < in.Megabytes<<20; i++ {
			if err := out.add(reading{firstMillis + 1000*int64(i), readings[i%len(readings)]}); err != nil {
				return err
			}
		}
		return nil
	})
}

const firstMillis = 1_800_000_000_000

func loadLimits(context.Context, query) (limits, error) { return limits{Low: 0, High: 100}, nil }

// fillGaps repeats the last reading.
func fillGaps(ctx context.Context, in table) (table, error) {
	last := math.NaN()
	return rewrite(ctx, in, "filled.csv", func(value float64) (float64, bool) {
		if !math.IsNaN(value) {
			last = value
		}
		return last, !math.IsNaN(last)
	})
}

// dropOutliers also returns the range of what it has kept.
func dropOutliers(ctx context.Context, in bounded) (out bounded, err error) {
	dropped, kept := 0, limits{Low: in.Limits.High, High: in.Limits.Low}
	out.table, err = rewrite(ctx, in.table, "kept.csv", func(value float64) (float64, bool) {
		if value < in.Limits.Low || value > in.Limits.High {
			dropped++
			return 0, false
		}
		kept = limits{min(kept.Low, value), max(kept.High, value)}
		return value, true
	})
	worker.Logger(ctx).Info("dropped outliers", "count", dropped)
	out.Limits = kept
	return out, err
}

// normalise scales the values to between 0 and 1.
func normalise(ctx context.Context, in bounded) (table, error) {
	low, high := in.Limits.Low, in.Limits.High
	if low >= high {
		return table{}, worker.Terminal(errors.New("the series has fewer than two distinct values"))
	}
	return rewrite(ctx, in.table, "normalised.csv", func(value float64) (float64, bool) { return (value - low) / (high - low), true })
}

// store stands in for an upsert, which a real one would key by worker.Task(ctx).IdempotencyKey.
func store(ctx context.Context, in named) (out receipt, err error) {
	var first []float64
	err = readTable(ctx, in.table, func(row reading) error {
		if out.Rows++; len(first) < 6 {
			first = append(first, row.value)
		}
		return nil
	})
	if err == nil {
		fmt.Println("stored", in.Sensor, "beginning with", first)
	}
	return out, err
}
