package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
)

type workersCommands struct {
	List    listWorkersCommand   `cmd:"" default:"withargs" help:"List the workers, what they hold and how they do."`
	Drain   drainWorkersCommand  `cmd:"" help:"Stop handing out tasks to workers, but take their results."`
	Resume  resumeWorkersCommand `cmd:"" help:"Hand out tasks to drained workers again."`
	Release releaseWorkerCommand `cmd:"" help:"Offer a worker's tasks again, with no retry used."`
}

type listWorkersCommand struct{ target }

func (c *listWorkersCommand) Run(ctx context.Context, out *terminal.Output) error {
	workers, err := c.Server.Workers(ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		out.JSON(workers)
		return nil
	}
	span := func(millis *int64) string {
		if millis == nil {
			return ""
		}
		return (time.Duration(*millis) * time.Millisecond).String()
	}
	rows := [][]string{{"WORKER", "STATE", "HELD", "COMPLETED", "FAILED", "P50", "P95", "LAST SEEN", "TASK TYPES"}}
	for _, w := range workers {
		state := "active"
		if w.Drained {
			state = "drained"
		}
		rows = append(rows, []string{
			w.WorkerID, state, strconv.Itoa(w.Held), strconv.Itoa(w.Completed), strconv.Itoa(w.Failed), span(w.P50Ms), span(w.P95Ms),
			terminal.Time(w.LastSeen), fmt.Sprintf("%.200s", strings.Join(w.TaskTypes, ", ")),
		})
	}
	out.Table(rows)
	return nil
}

// severalWorkers is the arguments of a command that does the same to each of some workers.
type severalWorkers struct {
	IDs []string `arg:"" name:"id" help:"The ids of workers."`
	target
}

type drainWorkersCommand struct {
	severalWorkers
	Unseen bool `help:"Also take an id that is not listed, to drain a worker before it starts."`
}

func (c *drainWorkersCommand) Run(ctx context.Context, out *terminal.Output) error {
	workers, err := c.Server.Workers(ctx)
	if err != nil {
		return err
	}
	return c.each(ctx, c.IDs, out, "drained", func(ctx context.Context, id string) error {
		// The server takes any id, so a typo would leave the worker at work.
		if !c.Unseen && !slices.ContainsFunc(workers, func(w model.Worker) bool { return w.WorkerID == id }) {
			return fmt.Errorf("attacca workers lists no worker %q; --unseen drains it all the same", id)
		}
		return c.Server.DrainWorker(ctx, id)
	})
}

type resumeWorkersCommand struct{ severalWorkers }

func (c *resumeWorkersCommand) Run(ctx context.Context, out *terminal.Output) error {
	return c.each(ctx, c.IDs, out, "resumed", c.Server.ResumeWorker)
}

type releaseWorkerCommand struct {
	ID string `arg:"" help:"The worker's id. Drain it first, or it may take its tasks back."`
	target
}

func (c *releaseWorkerCommand) Run(ctx context.Context, out *terminal.Output) error {
	released, err := c.Server.ReleaseWorker(ctx, c.ID)
	switch {
	case err != nil:
		return err
	case c.JSON:
		out.JSON(model.Released{Released: released})
	default:
		out.Line("released %d of the tasks of %s", released, c.ID)
	}
	return nil
}
