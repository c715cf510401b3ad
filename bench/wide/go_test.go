package wide

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/worker"
)

type goSDK struct{ *client.Client }

func connectGo(b *testing.B, node *harness.Node) caller {
	c, err := client.New(node.URL)
	must(b, err)
	b.Cleanup(c.Close)
	w := worker.New(c, worker.Options{Concurrency: slots})
	worker.Handle(w, stepType, func(_ context.Context, in input) (answer, error) { return add(in), nil })
	background(b, w.Run)
	return goSDK{c}
}

// connectJavaLibrary makes the same calls as connectGo, so that only the worker differs.
func connectJavaLibrary(b *testing.B, node *harness.Node) caller {
	classPath := os.Getenv("ATTACCA_TEST_JOBS_JAVA")
	if classPath == "" {
		testenv.Missing(b, "set ATTACCA_TEST_JOBS_JAVA to what sdk/java/check prints")
	}
	c, err := client.New(node.URL)
	must(b, err)
	b.Cleanup(c.Close)
	harness.Spawn(b, exec.Command("java", "-cp", classPath, "StepWorker", node.URL, strconv.Itoa(slots)))
	harness.Eventually(b, func() error {
		_, err := c.TaskDef(b.Context(), stepType)
		return err
	})
	return goSDK{c}
}

// background runs a worker until the benchmark ends.
func background(b *testing.B, work func(context.Context) error) {
	ended := make(chan error, 1)
	go func() { ended <- work(b.Context()) }()
	b.Cleanup(func() {
		if err := <-ended; err != nil {
			b.Errorf("the worker failed: %v", err)
		}
	})
}

func (c goSDK) run(ctx context.Context, workflow string, n int, data *payload) (any, error) {
	id, err := c.start(ctx, workflow, n, data)
	if err != nil {
		return nil, err
	}
	return c.await(ctx, id)
}

func (c goSDK) start(ctx context.Context, workflow string, n int, data *payload) (string, error) {
	return c.Start(ctx, workflow, input{n, data.records})
}

func (c goSDK) await(ctx context.Context, id string) (output any, err error) {
	err = c.Await(ctx, id, &output)
	return output, err
}

func (c goSDK) signal(ctx context.Context, id, name string, n int, data *payload) error {
	return c.Signal(ctx, id, name, input{n, data.records})
}

func (c goSDK) addSkill(ctx context.Context, id string, skill *model.Skill) error {
	_, err := c.AddSkills(ctx, id, skill)
	return err
}

func (c goSDK) read(ctx context.Context, id string) ([]any, error) {
	run, err := c.Workflow(ctx, id)
	if err != nil {
		return nil, err
	}
	outputs := make([]any, len(run.Tasks))
	for i, task := range run.Tasks {
		if err := json.Unmarshal(task.OutputData, &outputs[i]); err != nil {
			return nil, err
		}
	}
	return outputs, nil
}

func (c goSDK) search(ctx context.Context, query string) (ids []string, err error) {
	found, err := c.SearchWorkflows(ctx, client.Search{Query: query})
	for _, run := range found.Results {
		ids = append(ids, run.WorkflowID)
	}
	return ids, err
}
