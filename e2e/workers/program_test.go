package workers

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/shard"
	"github.com/attacca-engine/attacca/worker"
)

// goProgram is the program that README.md describes.
func goProgram(args []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	c, err := client.New(os.Getenv("ATTACCA_SERVER"), client.WithKey(os.Getenv("ATTACCA_KEY")), client.WithNamespace(os.Getenv("ATTACCA_NAMESPACE")))
	if err != nil {
		return err
	}
	w := worker.New(c, worker.Options{
		ID: os.Getenv("WORKER_ID"), Concurrency: setting("WORKER_CONCURRENCY", 4), Grace: time.Duration(setting("WORKER_GRACE_MS", 200)) * time.Millisecond,
	})
	letters := newLetters(c)
	switch args[0] {
	case "work":
		worker.Handle(w, "echo", func(_ context.Context, in struct{ Value json.RawMessage }) (json.RawMessage, error) {
			return in.Value, nil
		})
		echo := worker.NewTaskDef("echo")
		echo.RetryCount = 1
		w.Define(client.Definitions{Tasks: []*model.TaskDef{echo}})
		worker.Handle(w, "probe", doProbe)
		err = letters.Register(w)
	case "diamond":
		err = errors.Join(newCorner(c, "orders", readOrders).Register(w), newCorner(c, "report", addSides).After(sides...).Register(w))
	case "answer":
		return goAnswer(ctx, c, args[1])
	case "deploy":
		return letters.Deploy(ctx)
	case "run":
		id, err := letters.StartPartition(ctx, args[2], text{args[1]})
		if err != nil {
			return err
		}
		result, err := letters.Await(ctx, id)
		fmt.Println(result)
		return err
	case "cancel":
		return c.Cancel(ctx, args[1], args[2])
	case "compensate":
		return c.Compensate(ctx, args[1], args[2:]...)
	case "redo":
		redone, err := c.Redo(ctx, model.RedoRequest{WorkflowName: "letters", Partition: args[1], Downstream: true})
		for _, run := range redone {
			fmt.Println(run.WorkflowID)
		}
		return err
	}
	if err != nil {
		return err
	}
	return w.Run(ctx)
}

func setting(name string, absent int) int {
	number, _ := strconv.Atoi(os.Getenv(name))
	return cmp.Or(number, absent)
}

type probe struct {
	Log        string         `json:"log,omitzero"`
	Save       map[string]any `json:"save,omitzero"`
	Began      string         `json:"began,omitzero"`
	SpinMillis int            `json:"spinMillis,omitzero"`
	Until      string         `json:"until,omitzero"`
	Stopped    string         `json:"stopped,omitzero"`
	Anyway     bool           `json:"anyway,omitzero"`
	Fail       string         `json:"fail,omitzero"`
	Terminal   bool           `json:"terminal,omitzero"`
	Credential string         `json:"credential,omitzero"`
	Copy       string         `json:"copy,omitzero"`
	Times      int            `json:"times,omitzero"`
	Bytes      int            `json:"bytes,omitzero"`
}

func doProbe(ctx context.Context, p probe) (map[string]any, error) {
	var checkpoint any
	if err := worker.Restore(ctx, &checkpoint); err != nil || checkpoint != nil {
		return map[string]any{"resumed": checkpoint}, err
	}
	if p.Log != "" {
		worker.Logger(ctx).Info(p.Log)
	}
	if p.Save != nil {
		if err := worker.Checkpoint(ctx, p.Save); err != nil {
			return nil, err
		}
	}
	touch(p.Began)
	for end := time.Now().Add(time.Duration(p.SpinMillis) * time.Millisecond); time.Now().Before(end); {
		continue
	}
	for p.Until != "" && !exists(p.Until) {
		if time.Sleep(10 * time.Millisecond); ctx.Err() != nil {
			touch(p.Stopped)
			if p.Anyway {
				break
			}
			return nil, ctx.Err()
		}
	}
	switch {
	case p.Terminal:
		return nil, worker.Terminal(errors.New(p.Fail))
	case p.Fail != "":
		return nil, errors.New(p.Fail)
	case p.Credential != "":
		value, err := worker.RuntimeMetadata(ctx, p.Credential)
		return map[string]any{"value": value}, err
	case p.Copy != "":
		handle, err := copyFile(ctx, p.Copy, p.Times)
		return map[string]any{"handle": handle}, err
	case p.Bytes > 0:
		return map[string]any{"text": strings.Repeat("x", p.Bytes)}, nil
	}
	output := map[string]any{"traceId": "", "idempotencyKey": worker.Task(ctx).IdempotencyKey, "partition": worker.Task(ctx).Partition}
	if span := trace.SpanContextFromContext(ctx); span.IsValid() {
		output["traceId"] = span.TraceID().String()
	}
	return output, nil
}

type text struct {
	Text string `json:"text"`
}

func newLetters(c *client.Client) *shard.Job[text, string] {
	job := shard.New(c, "letters",
		func(_ context.Context, param text) ([]string, error) { return strings.Split(param.Text, ""), nil },
		func(_ context.Context, _ text, letters []string) (string, error) {
			if slices.Contains(letters, "!") {
				return "", worker.Terminal(errors.New("too loud"))
			}
			return strings.ToUpper(strings.Join(letters, "")), nil
		},
		func(_ context.Context, _ text, parts iter.Seq2[string, error]) (string, error) {
			var all []string
			for part := range parts { // the library fails the attempt if a page cannot be read
				all = append(all, part)
			}
			return strings.Join(all, " "), nil
		},
		shard.Options{Size: setting("JOB_SIZE", 2), ToleratedFailures: 1})
	if cron := os.Getenv("JOB_CRON"); cron != "" {
		job.Schedule(cron, "Europe/Paris", text{shard.ScheduledDate}).Partitioned(shard.Yesterday)
	}
	return job
}

var sides = []shard.Upstream{{Name: "revenue"}, {Name: "forecast"}}

func readOrders(ctx context.Context) (int, error) {
	number, err := os.ReadFile(filepath.Join(os.Getenv("DIAMOND_DIR"), shard.Partition(ctx)))
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(string(number))
}

func addSides(ctx context.Context) (sum int, err error) {
	for _, side := range sides {
		result, err := shard.ResultOf[int](ctx, side)
		if err != nil {
			return 0, err
		}
		sum += result
	}
	return sum, nil
}

func newCorner(c *client.Client, name string, number func(context.Context) (int, error)) *shard.Job[any, int] {
	return shard.New(c, name,
		func(ctx context.Context, _ any) ([]int, error) {
			n, err := number(ctx)
			return []int{n, n + 1, n + 2, n + 3}, err
		},
		func(_ context.Context, _ any, items []int) (int, error) {
			time.Sleep(20 * time.Millisecond)
			return items[0] + items[1], nil
		},
		func(_ context.Context, _ any, parts iter.Seq2[int, error]) (sum int, err error) {
			for part := range parts {
				sum += part
			}
			return sum, nil
		},
		shard.Options{Size: 2, Lease: 3 * time.Second, Attempts: 10},
	).Schedule("0 2 * * *", "UTC", nil).Partitioned(shard.Yesterday)
}
