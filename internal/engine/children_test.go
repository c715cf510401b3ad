package engine_test

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/model"
)

// countingStore counts the transactions that have stored a Change.
type countingStore struct {
	store.Store
	commits, joined *atomic.Int64
}

func (s countingStore) Commit(ctx context.Context, batch *store.Batch) (*store.Outcome, error) {
	outcome, err := s.Store.Commit(ctx, batch)
	if err == nil && slices.Contains(outcome.Refusals, nil) {
		s.commits.Add(1)
	}
	if slices.ContainsFunc(batch.Changes, func(c *state.Change) bool { return c.Joined }) {
		s.joined.Add(1)
	}
	return outcome, err
}

type countedScripts struct{ atomic.Int64 }

func (*countedScripts) Detach(_ context.Context, request eval.Request) (eval.Request, error) {
	request.Input, request.Detached = jsonv.Raw(jsonv.Encode(request.Input)), true
	return request, nil
}

func (s *countedScripts) Eval(context.Context, eval.Request) (jsonv.Raw, error) {
	s.Add(1)
	return jsonv.Raw("1"), nil
}

func TestChildrenStartWithTheirParentsStepOrElseAfterIt(t *testing.T) {
	const (
		noop   = `{"name": "t", "taskReferenceName": "t", "type": "NOOP"}`
		work   = `{"name": "t", "taskReferenceName": "t"}`
		python = `{"name": "p", "taskReferenceName": "p", "type": "INLINE", "inputParameters": {"evaluatorType": "python", "expression": "return 1"}}`
		fails  = `{"name": "t", "taskReferenceName": "t", "type": "TERMINATE", "inputParameters": {"terminationStatus": "FAILED"}}`
	)
	// children are in sequence, and each has one task.
	children := func(ref string, count int, task, more string) string {
		list := make([]string, count)
		for i := range list {
			list[i] = fmt.Sprintf(`{"name": "sub", "taskReferenceName": "%s%d", "type": "SUB_WORKFLOW", "subWorkflowParam": {"name": "child",
				"workflowDefinition": {"name": "child", "tasks": [%s] %s}}}`, ref, i, task, more)
		}
		return strings.Join(list, ",")
	}
	const completed, running = model.WorkflowCompleted, model.WorkflowRunning
	for name, c := range map[string]struct {
		tasks            string
		parent           model.WorkflowStatus
		children         map[model.WorkflowStatus]int
		commits, scripts int64 // commits is 0 where it depends on the order of goroutines
		alone            bool  // no child may share its parent's transaction
	}{
		"that end at once": {tasks: children("c", 3, noop, ""), parent: completed, children: map[model.WorkflowStatus]int{completed: 3}, commits: 1},
		"that waits":       {tasks: children("c", 3, work, ""), parent: running, children: map[model.WorkflowStatus]int{running: 1}, commits: 1},
		"too many":         {tasks: children("c", 20, noop, ""), parent: completed, children: map[model.WorkflowStatus]int{completed: 20}, commits: 3},
		"with a script":    {tasks: children("c", 1, python, ""), parent: completed, children: map[model.WorkflowStatus]int{completed: 1}, commits: 3, scripts: 1},
		"before Python":    {tasks: children("c", 1, noop, "") + "," + python, parent: completed, children: map[model.WorkflowStatus]int{completed: 1}, commits: 3, scripts: 1},
		"with a rate limit": {tasks: children("c", 1, work, `, "rateLimitConfig": {"concurrentExecLimit": 1}`),
			parent: running, children: map[model.WorkflowStatus]int{running: 1}, commits: 3},
		"that cannot be stored": {tasks: children("c", 1, `{"name": "t", "taskReferenceName": "t", "type": "TERMINATE",
			"inputParameters": {"terminationStatus": "COMPLETED", "workflowOutput": {"it": "unstorable"}}}`, ""), parent: model.WorkflowFailed, commits: 2},
		"beside one with a script": {tasks: `{"name": "fork", "taskReferenceName": "fork", "type": "FORK_JOIN", "forkTasks": [[` + children("a", 1, noop, "") + `], [` +
			children("b", 1, python, "") + `]]}, {"name": "join", "taskReferenceName": "join", "type": "JOIN", "joinOn": ["a0", "b0"]}`,
			parent: completed, children: map[model.WorkflowStatus]int{completed: 2}, scripts: 1, alone: true},
		"of which one fails": {tasks: `{"name": "fork", "taskReferenceName": "fork", "type": "FORK_JOIN", "forkTasks": [[` + children("a", 1, fails, "") + `], [` +
			children("b", 1, work, "") + `]]}, {"name": "join", "taskReferenceName": "join", "type": "JOIN", "joinOn": ["a0", "b0"]}`,
			parent: model.WorkflowFailed, children: map[model.WorkflowStatus]int{model.WorkflowFailed: 1, model.WorkflowTerminated: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				db, err := sqlite.OpenMemory(t.Context())
				succeed(t, err)
				defer db.Close()
				counted, scripts := countingStore{choosyStore{db}, new(atomic.Int64), new(atomic.Int64)}, new(countedScripts)
				withPython := func(context.Context) validate.Options { return validate.Options{Python: true} }
				definitions := catalog.New(db, catalog.Options{Now: db.Now, Validation: withPython})
				e := engine.New(engine.Options{Store: counted, Catalog: definitions, Scripts: scripts, Logger: slog.New(slog.DiscardHandler)})
				e.Launch()
				defer e.Stop(0)
				_, err = e.Start(t.Context(), new(requestFor(t, c.tasks)))
				succeed(t, err)
				synctest.Wait()

				statuses := func(name string) map[model.WorkflowStatus]int {
					refs, err := db.ListRuns(t.Context(), store.RunFilter{Name: name, Limit: 100})
					succeed(t, err)
					counts := map[model.WorkflowStatus]int{}
					for _, ref := range refs {
						run, err := db.Run(t.Context(), ref.Key)
						succeed(t, err)
						counts[run.Status]++
					}
					return counts
				}
				if parent, children := statuses("flow"), statuses("child"); parent[c.parent] != 1 || fmt.Sprint(children) != fmt.Sprint(c.children) {
					t.Errorf("the parent is %v and its children are %v, want %s and %v", parent, children, c.parent, c.children)
				}
				if got := counted.commits.Load(); c.commits != 0 && got != c.commits {
					t.Errorf("it took %d commits, want %d", got, c.commits)
				}
				if c.alone && counted.joined.Load() > 0 {
					t.Error("a child started ahead of its sibling")
				}
				if scripts.Load() != c.scripts {
					t.Errorf("scripts ran %d times, want %d", scripts.Load(), c.scripts)
				}
			})
		})
	}
}
