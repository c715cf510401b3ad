package attaccatest_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/attaccatest"
	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/worker"
)

func TestAWorkerAndTheClockWorkInANamespace(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	server := attaccatest.New(t)
	team := server.Namespace(t, model.Namespace{Name: "team"})
	w := worker.New(team, worker.Options{})
	worker.Handle(w, "greet", func(context.Context, struct{}) (struct{}, error) { return struct{}{}, nil })
	attaccatest.Work(t, w)

	id, err := team.Do(ctx, "POST", []string{"workflow"}, nil, []byte(`{"name": "w", "workflowDef": {"name": "w", "tasks": [
		{"name": "wait", "taskReferenceName": "wait", "type": "WAIT", "inputParameters": {"duration": "1d"}},
		{"name": "greet", "taskReferenceName": "greet"}]}}`))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := server.Client.Workflow(ctx, string(id)); !errors.Is(err, client.ErrNotFound) {
		t.Errorf("the default namespace answers %v", err)
	}
	if err := server.Client.DeleteNamespace(ctx, "team"); !errors.Is(err, client.ErrConflict) {
		t.Errorf("with an open run, a deletion gives %v", err)
	}
	server.Advance(25 * time.Hour)
	if err := team.Await(ctx, string(id), nil); err != nil {
		t.Error(err)
	}
}
