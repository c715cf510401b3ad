package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/attacca-engine/attacca/internal/cli/bench"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
)

const (
	maxBenchSize = 10_000_000
	// cleanUpTimeout is how long the clean-up may go without ending a run.
	cleanUpTimeout = time.Minute
)

type benchCommand struct {
	Workloads []string `arg:"" optional:"" help:"Any of sequence, fanout, loop, events, foreach and parked, in the order to run them. The default is the first four."`
	target
	InFlight int           `default:"64" help:"Runs under way at once in sequence and events, and starts in parked."`
	Workers  int           `default:"64" help:"Tasks worked on at once."`
	Size     int           `help:"The branches of fanout (500), items of foreach (500), passes of loop (100) or runs of parked (10000)."`
	Warmup   time.Duration `default:"3s" help:"How long sequence and events go before they are measured."`
	Duration time.Duration `default:"10s" help:"How long they are measured."`
	Timeout  time.Duration `default:"10m" help:"Give up on a workload that takes this much longer than those two."`
	Keep     bool          `help:"Leave the definitions, handlers and open runs."`
}

// Validate is kong's hook.
func (c *benchCommand) Validate() error {
	for _, name := range c.Workloads {
		if err := bench.Check(name); err != nil {
			return err
		}
	}
	switch {
	case min(c.InFlight, c.Workers) < 1 || max(c.InFlight, c.Workers) > bench.MaxAtOnce:
		return fmt.Errorf("--in-flight and --workers must be from 1 to %d", bench.MaxAtOnce)
	case c.Size < 0 || c.Size > maxBenchSize:
		return fmt.Errorf("--size must be from 1 to %d", maxBenchSize)
	case c.Warmup < 0 || c.Duration <= 0 || c.Timeout <= 0:
		return errors.New("--duration and --timeout must be above 0, and --warmup not below")
	}
	return nil
}

func (c *benchCommand) Run(ctx context.Context, out *terminal.Output) error {
	if len(c.Workloads) == 0 {
		c.Workloads = []string{"sequence", "fanout", "loop", "events"}
	}
	session := bench.NewSession(&c.Server)
	results, err := c.measure(ctx, session, out)
	if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	if c.JSON {
		out.JSON(results)
	} else if len(results) > 0 {
		out.Table(benchTable(results))
	}
	switch {
	case !session.Used():
	case c.Keep:
		out.Note("Its definitions, handlers and runs stay, under names that start with %s.", session.Prefix)
	default:
		err = errors.Join(err, cleanUpBench(context.WithoutCancel(ctx), session, out))
	}
	return err
}

func (c *benchCommand) measure(ctx context.Context, session *bench.Session, out *terminal.Output) ([]bench.Result, error) {
	results := []bench.Result{}
	for _, name := range c.Workloads {
		err := out.Progress(name, func(progress func(done, total int64)) error {
			ctx, cancel := context.WithTimeoutCause(ctx, c.Warmup+c.Duration+c.Timeout, fmt.Errorf("the --timeout of %s has passed", c.Timeout))
			defer cancel()
			result, err := session.Measure(ctx, bench.Spec{
				Workload: name, InFlight: c.InFlight, Workers: c.Workers, Size: c.Size, Warmup: c.Warmup, Duration: c.Duration,
			}, progress)
			if err == nil {
				results = append(results, result)
				progress(1, 1)
			}
			return err
		})
		if err != nil {
			return results, err
		}
	}
	return results, nil
}

func cleanUpBench(ctx context.Context, session *bench.Session, out *terminal.Output) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(cleanUpTimeout, func() { cancel(errors.New("the server does not answer")) })
	defer stalled.Stop()
	noted := time.Now()
	err := session.Close(ctx, func(count int) {
		stalled.Reset(cleanUpTimeout)
		if time.Since(noted) > 2*time.Second {
			noted = time.Now()
			out.Note("cleaning up: %d runs terminated", count)
		}
	})
	if err != nil {
		return fmt.Errorf("definitions and runs whose names start with %s are left: %w", session.Prefix, err)
	}
	out.Note("Its definitions and handlers are removed. Its ended runs stay, under names that start with %s.", session.Prefix)
	return nil
}

func benchTable(results []bench.Result) [][]string {
	rows := [][]string{{"WORKLOAD", "DONE", "SECONDS", "PER SECOND", "P50 MS", "P99 MS", "DUPLICATES"}}
	figure := func(value float64, decimals int) string {
		if value == 0 {
			return "-"
		}
		return strconv.FormatFloat(value, 'f', decimals, 64)
	}
	for _, r := range results {
		rows = append(rows, []string{
			r.Workload, fmt.Sprint(r.Count, " ", r.Unit), figure(r.Seconds, 3), figure(r.PerSecond, 1),
			figure(r.P50Millis, 2), figure(r.P99Millis, 2), strconv.Itoa(r.Duplicates),
		})
	}
	return rows
}
