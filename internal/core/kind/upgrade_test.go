package kind_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/model"
)

// faxMachine is all that the folder of the made-up type would hold.
type faxMachine struct{}

func (faxMachine) Run(_ context.Context, request task.Request) task.Result {
	return task.Result{Output: jsonv.Encode(jsonv.NewObject("sentTo", jsonv.Text(request.Input, "number")))}
}

// everyWay reaches a FAX in each way that there is, once its first task is completed.
const everyWay = `{"name": "faxes", "version": 1, "tasks": [
	{"name": "gate", "taskReferenceName": "gate", "type": "HUMAN"},
	{"name": "typed", "taskReferenceName": "typed", "type": "FAX", "inputParameters": {"number": "1"}},
	{"name": "FAX", "taskReferenceName": "named", "inputParameters": {"number": "2"}},
	{"name": "dynamic", "taskReferenceName": "dynamic", "type": "DYNAMIC", "dynamicTaskNameParam": "run", "inputParameters": {"run": "FAX", "number": "3"}},
	{"name": "fork", "taskReferenceName": "fork", "type": "FORK_JOIN_DYNAMIC", "inputParameters": {"forkTaskType": "FAX", "forkTaskInputs": [{"number": "4"}]}},
	{"name": "join", "taskReferenceName": "join", "type": "JOIN"}]}`

const faxSkill = `{"id": "%s", "version": 1, "after": "join", "tasks": [{"name": "f", "taskReferenceName": "f", "type": "FAX", "inputParameters": {"number": "%s"}}]}`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type node struct {
	*engine.Engine
	t  *testing.T
	db store.Store
}

func boot(t *testing.T, dir string, calls task.Registry) node {
	db := must(sqlite.Open(t.Context(), dir, sqlite.Options{}))
	definitions := catalog.New(db, catalog.Options{Now: db.Now, Validation: func(context.Context) validate.Options { return validate.Options{} }})
	e := engine.New(engine.Options{Store: db, Catalog: definitions, Calls: calls, Host: "server", Logger: slog.New(slog.DiscardHandler)})
	e.Launch()
	return node{e, t, db}
}

func (n node) stop() {
	n.Stop(0)
	must(0, n.db.Close())
}

func (n node) start() string {
	request := model.StartWorkflowRequest{Name: "faxes"}
	must(0, wire.Decode([]byte(everyWay), &request.WorkflowDef))
	id := must(n.Start(n.t.Context(), &request))
	n.addSkill(id, "early", "5")
	return id
}

func (n node) addSkill(id, skill, number string) {
	must(n.AddSkills(n.t.Context(), id, []model.Raw{fmt.Appendf(nil, faxSkill, skill, number)}, ""))
}

// finish plays a worker until the run ends, and says who sent each fax.
func (n node) finish(id string) string {
	ctx := n.t.Context()
	n.addSkill(id, "late", "6")
	must(n.Tasks.UpdateByRef(ctx, id, "gate", model.TaskCompleted, "", nil))
	for range 10 {
		for _, raw := range must(n.Queues.Poll(ctx, queue.Poll{TaskTypes: []string{"FAX"}, WorkerID: "worker", Count: 1, Timeout: time.Second})).Tasks {
			var polled struct{ TaskID string }
			must(0, json.Unmarshal(raw, &polled))
			must(0, n.Tasks.Update(ctx, &model.TaskResult{WorkflowInstanceID: id, TaskID: polled.TaskID, Status: model.TaskCompleted, WorkerID: "worker"}))
		}
	}
	run := must(n.Runs.Header(ctx, id))
	story := []string{string(run.Status)}
	for _, attempt := range must(n.db.Tasks(ctx, run.Key, state.Select{Types: []string{"FAX"}})) {
		story = append(story, attempt.Ref+"="+attempt.WorkerID+jsonv.Text(jsonv.Raw(attempt.Output.Data), "sentTo"))
	}
	return strings.Join(story, " ")
}

func TestARunThatBeganWhenATypeWasAWorkersStaysAWorkers(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		before := boot(t, dir, nil)
		old := before.start()
		before.stop()

		addFax(t)
		after := boot(t, dir, task.Registry{"FAX": faxMachine{}})
		stamped := after.start()
		after.stop()

		after = boot(t, dir, task.Registry{"FAX": faxMachine{}})
		defer after.stop()
		for id, want := range map[string]string{
			old:     "COMPLETED typed=worker named=worker dynamic=worker _fork_0=worker early.f=worker late.f=worker",
			stamped: "COMPLETED typed=server1 named=server2 dynamic=server3 _FAX_0=server4 early.f=server5 late.f=server6",
		} {
			if got := after.finish(id); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		}
	})
}

// addFax puts the made-up outgoing type FAX in the table until the test ends. Nothing may be reading the table meanwhile.
func addFax(t *testing.T) {
	before := kind.Table
	t.Cleanup(func() { kind.Table = before })
	kind.Table = append(slices.Clip(before), &kind.Kind{Type: "FAX", Class: kind.Outgoing, Since: kind.Latest() + 1, Form: &kind.Form{
		Title: "Fax", Summary: "Sends a fax", Ref: "fax", Inputs: []kind.Input{{Key: "number", Label: "Number", Required: true}},
	}})
}

func TestARunFromBeforeAwaitWorkflowKeepsSendingItToWorkers(t *testing.T) {
	dir, table := t.TempDir(), kind.Table
	defer func() { kind.Table = table }()
	kind.Table = slices.DeleteFunc(slices.Clone(table), func(k *kind.Kind) bool { return k.Since > 0 })
	before := boot(t, dir, nil)
	request := model.StartWorkflowRequest{Name: "w"}
	must(0, wire.Decode([]byte(`{"name": "w", "tasks": [{"name": "gate", "taskReferenceName": "gate", "type": "WAIT"},
		{"name": "up", "taskReferenceName": "up", "type": "AWAIT_WORKFLOW"}]}`), &request.WorkflowDef))
	id := must(before.Start(t.Context(), &request))
	before.stop()

	kind.Table = table
	after := boot(t, dir, nil)
	defer after.stop()
	must(after.Tasks.UpdateByRef(t.Context(), id, "gate", model.TaskCompleted, "", nil))
	if got := must(after.Queues.Poll(t.Context(), queue.Poll{TaskTypes: []string{model.TypeAwaitWorkflow}, Count: 1})).Tasks; len(got) != 1 {
		t.Errorf("a worker got %d tasks", len(got))
	}
}
