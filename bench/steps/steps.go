// Package steps is the workload on which engines are compared through their own Go SDKs: a run of three steps, each of
// which adds one to a number. It has the measurement, which all engines share, and Attacca's side of it.
package steps

import (
	"context"
	"fmt"
	"strings"

	"github.com/attacca-engine/attacca/internal/cli/bench"
)

// Count is how many steps a run has.
const Count = 3

// Input is a run's, and about 300 bytes of JSON.
type Input struct {
	N       int    `json:"n"`
	Padding string `json:"padding"`
}

// Measure times an engine's runs, and checks the number that each returns.
func Measure(ctx context.Context, spec bench.Spec, run func(context.Context, Input) (int, error)) (bench.Result, error) {
	padding := strings.Repeat("x", 280)
	return bench.Repeat(ctx, spec, func(ctx context.Context, n int) error {
		got, err := run(ctx, Input{n, padding})
		if err == nil && got != n+Count {
			return fmt.Errorf("a run gave %d, and should have given %d", got, n+Count)
		}
		return err
	})
}
