package main

import (
	"context"
	"log/slog"
	"os"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"

	"github.com/attacca-engine/attacca/bench/steps"
	"github.com/attacca-engine/attacca/internal/cli/bench"
)

func dbosWorkflow(ctx dbos.Context, input steps.Input) (n int, err error) {
	n = input.N
	for range steps.Count {
		if n, err = dbos.RunAsStep(ctx, func(context.Context) (int, error) { return n + 1, nil }); err != nil {
			return 0, err
		}
	}
	return n, nil
}

// onDBOS has no server to call: DBOS is a library, and runs the steps in this process.
func onDBOS(ctx context.Context, database string, spec bench.Spec) (bench.Result, error) {
	logger := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
	engine, err := dbos.NewContext(ctx, dbos.Config{AppName: "steps", DatabaseURL: database, Logger: logger})
	if err != nil {
		return bench.Result{}, err
	}
	dbos.RegisterWorkflow(engine, dbosWorkflow)
	if err := dbos.Launch(engine); err != nil {
		return bench.Result{}, err
	}
	defer dbos.Shutdown(engine, time.Second) //nolint:errcheck // every run has ended
	return steps.Measure(ctx, spec, func(_ context.Context, input steps.Input) (int, error) {
		run, err := dbos.RunWorkflow(engine, dbosWorkflow, input)
		if err != nil {
			return 0, err
		}
		return run.GetResult()
	})
}
