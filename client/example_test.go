package client_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/attacca-engine/attacca/attaccatest"
	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func Example() {
	ctx, server := context.Background(), must(attaccatest.Start())
	defer server.Close()
	c := server.Client

	check(c.SaveWorkflowDefs(ctx, must(client.Workflow{
		Name: "trial",
		Steps: []client.Step{
			client.System(model.TypeHuman, "sign_up"),
			client.Switch("plan", client.Output("sign_up", "plan"), map[string][]client.Step{
				"free": {client.Wait("fortnight", 14*24*time.Hour)},
			}),
		},
		Output: map[string]any{"user": client.Input("user")},
	}.Build())))
	id := must(c.Start(ctx, "trial", map[string]any{"user": "Ada"}))
	check(c.UpdateByRef(ctx, id, "sign_up", model.TaskCompleted, map[string]any{"plan": "free"}))
	fmt.Println(must(c.Status(ctx, id)))

	server.Advance(15 * 24 * time.Hour)
	var output struct{ User string }
	check(c.Await(ctx, id, &output))
	fmt.Println(output.User, must(c.SearchWorkflows(ctx, client.Search{Query: "status = COMPLETED"})).TotalHits)
	// Output:
	// RUNNING
	// Ada 1
}

func ExampleError() {
	ctx, server := context.Background(), must(attaccatest.Start())
	defer server.Close()

	_, err := server.Client.Start(ctx, "no such/workflow", nil)
	fmt.Println(errors.Is(err, client.ErrNotFound))

	def := must(client.Workflow{Name: "graph", Steps: []client.Step{client.DAG("all", client.Task("a").After("b"))}}.Build())
	if refusal, ok := errors.AsType[*client.Error](server.Client.ValidateWorkflowDef(ctx, def)); ok {
		fmt.Println(refusal.Status, len(refusal.Violations))
	}
	// Output:
	// true
	// 400 1
}
