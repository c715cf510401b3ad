package wide

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/model"
)

// rawHTTP has one request for each call, and workers that each poll for one task.
type rawHTTP struct{ *harness.Client }

func connectHTTP(b *testing.B, node *harness.Node) caller {
	c := rawHTTP{node.Client}
	background(b, func(ctx context.Context) error {
		group, ctx := errgroup.WithContext(ctx)
		for range slots {
			group.Go(func() error { return c.work(ctx) })
		}
		return group.Wait()
	})
	return c
}

func (c rawHTTP) work(ctx context.Context) error {
	for ctx.Err() == nil {
		var tasks []struct {
			TaskID, WorkflowInstanceID string
			InputData                  input
		}
		if err := c.Call(http.MethodGet, "/tasks/poll/batch/"+stepType+"?workerid=wide&count=1&timeout=5000", nil, &tasks); err != nil {
			return err
		}
		for _, task := range tasks {
			polled := harness.Task{TaskID: task.TaskID, WorkflowInstanceID: task.WorkflowInstanceID, WorkerID: "wide"}
			if err := c.Complete(polled, object{"n": add(task.InputData).N}); err != nil {
				return err
			}
		}
	}
	return nil
}

// runJSON is what is read of a run or of its summary, also as the command line prints them.
type runJSON struct {
	WorkflowID, Status, ReasonForIncompletion string
	Output                                    any
	Tasks                                     []struct{ OutputData any }
}

func (r runJSON) outputs() (outputs []any) {
	for _, task := range r.Tasks {
		outputs = append(outputs, task.OutputData)
	}
	return outputs
}

type foundJSON struct{ Results []runJSON }

func (f foundJSON) ids() (ids []string) {
	for _, run := range f.Results {
		ids = append(ids, run.WorkflowID)
	}
	return ids
}

func (c rawHTTP) run(ctx context.Context, workflow string, n int, data *payload) (any, error) {
	var run runJSON
	err := c.Call(http.MethodPost, "/workflow/execute/"+workflow+"/1?waitForSeconds=60", object{"input": input{n, data.records}}, &run)
	if err != nil || run.Status == "COMPLETED" {
		return run.Output, err
	}
	return c.await(ctx, run.WorkflowID) // execute also returns at a WAIT
}

func (c rawHTTP) start(_ context.Context, workflow string, n int, data *payload) (string, error) {
	return c.StartWorkflow(workflow, object{"n": n, "data": data.records})
}

// await polls, with pauses of a quarter of the wait so far.
func (c rawHTTP) await(ctx context.Context, id string) (any, error) {
	for began := time.Now(); ; {
		var run runJSON
		switch err := c.Call(http.MethodGet, "/workflow/"+id+"?includeTasks=false", nil, &run); {
		case err != nil || run.Status == "COMPLETED":
			return run.Output, err
		case run.Status != "RUNNING" || !backoff.Sleep(ctx, max(time.Since(began)/4, 5*time.Millisecond)):
			return nil, fmt.Errorf("the run %s is %s: %s", id, run.Status, run.ReasonForIncompletion)
		}
	}
}

func (c rawHTTP) signal(_ context.Context, id, name string, n int, data *payload) error {
	return c.Call(http.MethodPost, "/signals", []object{{"workflowId": id, "name": name, "payload": input{n, data.records}}}, nil)
}

func (c rawHTTP) addSkill(_ context.Context, id string, skill *model.Skill) error {
	return c.Call(http.MethodPost, "/workflow/"+id+"/skills", skill, nil)
}

func (c rawHTTP) read(_ context.Context, id string) ([]any, error) {
	var run runJSON
	err := c.Call(http.MethodGet, "/workflow/"+id, nil, &run)
	return run.outputs(), err
}

func (c rawHTTP) search(_ context.Context, query string) ([]string, error) {
	var found foundJSON
	err := c.Call(http.MethodGet, "/workflow/search?query="+url.QueryEscape(query), nil, &found)
	return found.ids(), err
}
