package steps

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/cli/bench"
	"github.com/attacca-engine/attacca/worker"
)

type number struct {
	N int `json:"n"`
}

// OnAttacca measures a server through the Go SDK, used as its docs show. The worker's concurrency is spec.Workers.
func OnAttacca(ctx context.Context, url string, spec bench.Spec) (result bench.Result, err error) {
	c, err := client.New(url)
	if err != nil {
		return result, err
	}
	defer c.Close()
	w := worker.New(c, worker.Options{Concurrency: spec.Workers})
	workflow, n := client.Workflow{Name: "steps"}, client.Input("n")
	for i := range Count {
		name := fmt.Sprint("step", i+1)
		worker.Handle(w, name, func(_ context.Context, in number) (number, error) { return number{in.N + 1}, nil })
		if err := c.SaveTaskDefs(ctx, worker.NewTaskDef(name)); err != nil {
			return result, err
		}
		workflow.Steps, n = append(workflow.Steps, client.Task(name).With("n", n)), client.Output(name, "n")
	}
	definition, err := workflow.Build()
	if err != nil {
		return result, err
	}
	if err := c.SaveWorkflowDefs(ctx, definition); err != nil {
		return result, err
	}
	group, ctx := errgroup.WithContext(ctx)
	working, stop := context.WithCancel(ctx)
	group.Go(func() error { return w.Run(working) })
	group.Go(func() (err error) {
		defer stop()
		result, err = Measure(ctx, spec, func(ctx context.Context, input Input) (int, error) {
			id, err := c.Start(ctx, workflow.Name, input)
			if err != nil {
				return 0, err
			}
			var output number
			err = c.Await(ctx, id, &output)
			return output.N, err
		})
		return err
	})
	err = group.Wait()
	return result, err
}
