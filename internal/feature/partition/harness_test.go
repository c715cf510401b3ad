package partition_test

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/e2e/harness/inprocess"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/server"
)

const night, nextNight = "2026-03-01", "2026-03-02"

// Tasks. A gate waits until the test passes it.
const (
	gate = `{"name": "gate", "taskReferenceName": "gate", "type": "WAIT"}`
	noop = `{"name": "noop", "taskReferenceName": "noop", "type": "NOOP"}`
)

// awaits is a task whose reference name is that of the workflow which it awaits.
func awaits(name string, more ...string) string {
	return fmt.Sprintf(`{"name": %q, "taskReferenceName": %[1]q, "type": "AWAIT_WORKFLOW", "inputParameters": {"name": %[1]q%s}}`,
		name, strings.Join(append([]string{""}, more...), ", "))
}

// cluster is one namespace of a server on SQLite, or of two on PostgreSQL. Runs start on the last node, and all else goes to the first.
type cluster struct {
	t *testing.T
	*client.Client
	starter *client.Client
	urls    []string
}

func onBothStores(t *testing.T, test func(*cluster)) { onBothStoresWith(t, server.Config{}, test) }

func onBothStoresWith(t *testing.T, config server.Config, test func(*cluster)) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) { test(launch(t, config, 1)) })
	t.Run("Postgres", func(t *testing.T) {
		config.DB = pgtest.URL(t)
		test(launch(t, config, 2))
	})
}

func launch(t *testing.T, config server.Config, nodes int) *cluster {
	c := &cluster{t: t}
	config.Listen, config.Data = "127.0.0.1:0", t.TempDir()
	config.Logger = slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	for range nodes {
		url := inprocess.Serve(t, config)
		c.urls = append(c.urls, url)
	}
	return c.with()
}

func (c *cluster) with(options ...client.Option) *cluster {
	connect := func(url string) *client.Client {
		made, err := client.New(url, append(options, client.WithRetryFor(0))...)
		c.ok(err)
		c.t.Cleanup(made.Close)
		return made
	}
	return &cluster{t: c.t, Client: connect(c.urls[0]), starter: connect(c.urls[len(c.urls)-1]), urls: c.urls}
}

func (c *cluster) namespace(settings model.Namespace) *cluster {
	c.ok(c.CreateNamespace(c.ctx(), &settings))
	return c.with(client.WithNamespace(settings.Name))
}

func (c *cluster) ctx() context.Context { return c.t.Context() }

func (c *cluster) ok(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *cluster) equal(what string, got, want any) {
	c.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		c.t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func (c *cluster) says(what string, got any, part string) {
	c.t.Helper()
	if text := fmt.Sprintf("%s", got); !strings.Contains(text, part) {
		c.t.Fatalf("%s: %s lacks %q", what, text, part)
	}
}

func (c *cluster) eventually(what string, get func() any, want any) {
	c.t.Helper()
	var got any
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if got = get(); fmt.Sprint(got) == fmt.Sprint(want) {
			return
		}
	}
	c.equal(what, got, want)
}

func (c *cluster) define(name string, tasks ...string) {
	c.t.Helper()
	c.defineWith(name, `"version": 1`, tasks...)
}

func (c *cluster) defineWith(name, fields string, tasks ...string) {
	c.t.Helper()
	def := model.NewWorkflowDef()
	c.ok(wire.Decode(fmt.Appendf(nil, `{"name": %q, %s, "tasks": [%s]}`, name, fields, strings.Join(tasks, ",")), def))
	c.ok(c.SaveWorkflowDefs(c.ctx(), def))
}

func (c *cluster) start(name, partition string) string {
	c.t.Helper()
	id, err := c.starter.StartWith(c.ctx(), model.StartWorkflowRequest{Name: name, Partition: partition})
	c.ok(err)
	return id
}

// complete starts a run that needs nothing more, and waits for its end.
func (c *cluster) complete(name, partition string) string {
	c.t.Helper()
	return c.reaches(c.start(name, partition), model.WorkflowCompleted).WorkflowID
}

func (c *cluster) reaches(id string, status model.WorkflowStatus) (run *model.Workflow) {
	c.t.Helper()
	c.eventually("the status of "+id, func() any {
		var err error
		run, err = c.Workflow(c.ctx(), id)
		c.ok(err)
		return run.Status
	}, status)
	return run
}

// waits waits until a run has that many open tasks with a cause, and returns the last.
func (c *cluster) waits(id string, cause model.Cause, count int) (last model.Explanation) {
	c.t.Helper()
	c.eventually("the waits for "+string(cause), func() any {
		entries, err := c.Explain(c.ctx(), id)
		c.ok(err)
		found := 0
		for _, entry := range entries {
			if entry.Cause == cause {
				found, last = found+1, entry
			}
		}
		return found
	}, count)
	return last
}

func (c *cluster) pass(id string, output any) {
	c.t.Helper()
	c.waits(id, model.CauseSignal, 1)
	c.ok(c.UpdateByRef(c.ctx(), id, "gate", model.TaskCompleted, output))
}

func (c *cluster) current(name, partition string) (run model.PartitionRun) {
	c.t.Helper()
	c.eventually("the current runs of "+name, func() any {
		page, err := c.Partitions(c.ctx(), model.PartitionQuery{WorkflowName: name, From: partition, To: partition})
		c.ok(err)
		if len(page.Results) > 0 {
			run = page.Results[0]
		}
		return page.TotalHits
	}, 1)
	return run
}

// stale waits until just these are, each written as name/partition.
func (c *cluster) stale(want ...string) {
	c.t.Helper()
	c.eventually("the stale runs", func() any {
		page, err := c.Partitions(c.ctx(), model.PartitionQuery{})
		c.ok(err)
		var stale []string
		for _, run := range page.Results {
			if run.Stale {
				stale = append(stale, run.WorkflowName+"/"+run.Partition)
			}
		}
		return stale
	}, want)
}

func (c *cluster) runsOf(name string) int64 {
	c.t.Helper()
	page, err := c.SearchWorkflows(c.ctx(), client.Search{Query: "workflowType = " + name})
	c.ok(err)
	return page.TotalHits
}

func (c *cluster) redo(name, partition string) ([]model.RedoneRun, error) {
	return c.Redo(c.ctx(), model.RedoRequest{WorkflowName: name, Partition: partition, Downstream: true})
}
