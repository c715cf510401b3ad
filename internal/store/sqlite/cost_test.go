package sqlite_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/script"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
	"github.com/attacca-engine/attacca/model"
)

// Each measured step is taken by a new engine, so that no cache hides a read.
func TestAStepCostsTheSameInALargeRun(t *testing.T) {
	for name, play := range map[string]func(*course, int){"branches": branches, "passes": passes, "skills": skills} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			small, large := newCourse(t), newCourse(t)
			play(small, 100)
			play(large, 10_000)
			for step, few := range small.costs {
				many := large.costs[step]
				t.Logf("%s: %+v, then %+v", step, few, many)
				// Larger numbers take a few more digits.
				if few.RowsRead == 0 || few.RowsWritten == 0 || many.RowsRead > few.RowsRead || many.RowsWritten > few.RowsWritten ||
					many.BytesRead > few.BytesRead*11/10 || many.BytesWritten > few.BytesWritten*11/10 {
					t.Errorf("%s costs %+v at 100, and %+v at 10,000", step, few, many)
				}
			}
		})
	}
}

func branches(c *course, n int) {
	// The list is a blob at both sizes. In the header, the short one would hide growth of its own size.
	const input = `{"site": "a name that is long enough"}`
	c.start(`{"all": [`+strings.Repeat(input+",", n-1)+input+`]}`,
		`{"name": "fork", "taskReferenceName": "fork", "type": "FORK_JOIN_DYNAMIC",
			"inputParameters": {"forkTaskName": "step", "forkTaskInputs": "${workflow.input.all}"}},
		{"name": "join", "taskReferenceName": "join", "type": "JOIN"}, {"name": "after", "taskReferenceName": "after"}`)
	var held []*model.TaskResult
	c.unmeasured(func(e *engine.Engine) {
		for len(held) < n-2 {
			held = append(held, c.poll(e, "step", min(n-2-len(held), 1000))...)
		}
	})
	c.step("a branch while the others are open")
	c.unmeasured(func(e *engine.Engine) {
		// Results that arrive together share a decision, which keeps the test quick.
		var together errgroup.Group
		together.SetLimit(500)
		for _, result := range held {
			together.Go(func() error { return e.Tasks.Update(c.Context(), result) })
		}
		c.check(together.Wait())
	})
	c.step("the last branch")
	c.unmeasured(func(e *engine.Engine) { c.poll(e, "after", 1) })
}

// passes has a worker task only in the last two passes.
func passes(c *course, n int) {
	c.start(`{}`, fmt.Sprintf(`{"name": "loop", "taskReferenceName": "loop", "type": "DO_WHILE", "loopCondition": "$.loop.iteration < %d", "loopOver": [
		{"name": "late", "taskReferenceName": "late", "type": "SWITCH", "evaluatorType": "value-param", "expression": "pass",
			"inputParameters": {"pass": "${loop.output.iteration}"}, "decisionCases": {
			"%d": [{"name": "step", "taskReferenceName": "a"}],
			"%[1]d": [{"name": "step", "taskReferenceName": "b", "inputParameters": {"pass": "${loop.output.iteration}", "n": "${a.output.n}"}}]}}]},
		{"name": "after", "taskReferenceName": "after"}`, n, n-1))
	c.step("a late pass")
	c.step("the last pass")
	c.unmeasured(func(e *engine.Engine) { c.poll(e, "after", 1) })
}

// skills has a worker task only in the first two skills and the last two.
func skills(c *course, n int) {
	id := c.start(`{}`, `{"name": "step", "taskReferenceName": "first"}, {"name": "after", "taskReferenceName": "after"}`)
	documents := make([]model.Raw, n)
	for i := range documents {
		taskType := "NOOP"
		if i < 2 || i >= n-2 {
			taskType = "SIMPLE"
		}
		documents[i] = fmt.Appendf(nil, `{"id": "s%05d", "version": 1, "before": "after", "order": %[1]d,
			"tasks": [{"name": "step", "taskReferenceName": "own", "type": %q}]}`, i, taskType)
	}
	add := func(documents []model.Raw) func(*engine.Engine) {
		return func(e *engine.Engine) {
			answers, err := e.AddSkills(c.Context(), id, documents, "")
			if c.check(err); answers[len(answers)-1].Verdict != model.SkillAdded {
				c.Fatalf("got %+v", answers[len(answers)-1])
			}
		}
	}
	c.unmeasured(add(documents[:n-1]))
	c.measured("one more skill", add(documents[n-1:]))
	c.step("the task before the skills")
	c.step("the first skill")
	// Skills that wait for nothing share decisions, in which each must not read again those before it.
	through := c.metered(func(e *engine.Engine) {
		c.check(e.Tasks.Update(c.Context(), c.poll(e, "step", 1)[0]))
		c.awaitWork(e)
	})
	if c.Logf("%d skills in a row: %+v", n, through); through.RowsRead > 20*int64(n) {
		c.Errorf("%d skills in a row read %d rows", n, through.RowsRead)
	}
	c.step("a late skill")
	c.step("the last skill")
	c.unmeasured(func(e *engine.Engine) { c.poll(e, "after", 1) })
}

// course is one run on a store of its own, and the costs of some of its steps.
type course struct {
	*testing.T
	store   *sqlite.Store
	catalog *catalog.Catalog
	scripts *script.Pool
	costs   map[string]cost
}

func newCourse(t *testing.T) *course {
	c := &course{T: t, scripts: script.NewPool(script.Options{Timeout: time.Minute}), costs: map[string]cost{}}
	t.Cleanup(c.scripts.Close)
	var err error
	c.store, err = sqlite.OpenMemory(t.Context())
	c.check(err)
	t.Cleanup(func() { c.check(c.store.Close()) })
	c.catalog = catalog.New(c.store, catalog.Options{Now: c.store.Now, Validation: func(context.Context) validate.Options { return validate.Options{} }})
	return c
}

func (c *course) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *course) on(s store.Store, use func(*engine.Engine)) {
	e := engine.New(engine.Options{Store: s, Catalog: c.catalog, Scripts: c.scripts})
	e.Launch()
	defer e.Stop(time.Minute)
	use(e)
}

func (c *course) unmeasured(use func(*engine.Engine)) { c.on(c.store, use) }

func (c *course) measured(name string, use func(*engine.Engine)) { c.costs[name] = c.metered(use) }

func (c *course) metered(use func(*engine.Engine)) cost {
	m := new(meter)
	c.on(untimed{c.store.Through(func(d sqlstore.Driver) sqlstore.Driver { m.Driver = d; return m })}, use)
	return m.cost
}

// untimed leaves out what an engine does by the clock and not for a step.
type untimed struct{ store.Store }

func (untimed) TakeDue(context.Context, int64, int) (*store.Due, error) { return new(store.Due), nil }

func (u untimed) Commit(ctx context.Context, batch *store.Batch) (*store.Outcome, error) {
	rest := *batch
	rest.Polls = nil
	return u.Store.Commit(ctx, &rest)
}

// start returns once a task of the type step waits.
func (c *course) start(input, tasks string) (id string) {
	request := new(model.StartWorkflowRequest)
	c.check(wire.Decode(fmt.Appendf(nil, `{"name": "w", "input": %s, "workflowDef": {"name": "w", "tasks": [%s]}}`, input, tasks), request))
	c.unmeasured(func(e *engine.Engine) {
		var err error
		id, err = e.Start(c.Context(), request)
		c.check(err)
		c.awaitWork(e)
		c.awaitRest(e, id)
	})
	return id
}

func (c *course) until(what string, reached func() bool) {
	for began := time.Now(); !reached(); time.Sleep(time.Millisecond + time.Since(began)/10) {
		if time.Since(began) > 5*time.Minute {
			c.Fatalf("%s never came", what)
		}
	}
}

func (c *course) awaitWork(e *engine.Engine) {
	c.until("a task", func() bool {
		sizes, err := e.Queues.QueueSizes(c.Context(), "step")
		c.check(err)
		return len(sizes) > 0
	})
}

func (c *course) awaitRest(e *engine.Engine, id string) {
	c.until("the end of the run's agenda", func() bool {
		run, err := e.Runs.Header(c.Context(), id)
		c.check(err)
		return !run.Busy()
	})
}

// poll returns a result for each task that it got, and at least one.
func (c *course) poll(e *engine.Engine, taskType string, count int) (results []*model.TaskResult) {
	delivery, err := e.Queues.Poll(c.Context(), queue.Poll{TaskTypes: []string{taskType}, WorkerID: "w", Count: count, Timeout: time.Minute})
	if c.check(err); len(delivery.Tasks) == 0 {
		c.Fatalf("no task of the type %s came", taskType)
	}
	for _, task := range delivery.Tasks {
		var ids struct {
			Task string `json:"taskId"`
			Run  string `json:"workflowInstanceId"`
		}
		c.check(json.Unmarshal(task, &ids))
		results = append(results, &model.TaskResult{TaskID: ids.Task, WorkflowInstanceID: ids.Run, Status: model.TaskCompleted, OutputData: model.Object(`{"n":1}`)})
	}
	return results
}

// step measures the poll for a task and its result.
func (c *course) step(name string) {
	c.measured(name, func(e *engine.Engine) { c.check(e.Tasks.Update(c.Context(), c.poll(e, "step", 1)[0])) })
}
