package signal

import (
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/model"
)

type node struct {
	*Service
	t      *testing.T
	engine *engine.Engine
}

// launch returns a node with the workflows "order" and "refund", which wait for two signals and then complete.
func launch(t *testing.T) *node {
	n := &node{t: t}
	db, err := sqlite.OpenMemory(t.Context())
	n.ok(err)
	options := engine.Options{Store: db, Catalog: catalog.New(db, catalog.Options{Now: db.Now})}
	n.engine = engine.New(options)
	n.Service = New(feature.NewHost(n.engine, options))
	n.engine.Launch()
	t.Cleanup(func() {
		n.engine.Stop(0)
		n.ok(db.Close())
	})
	for _, name := range []string{"order", "refund"} {
		var def model.WorkflowDef
		n.ok(wire.Decode([]byte(`{"name": "`+name+`", "tasks": [
			{"name": "first", "taskReferenceName": "first", "type": "PULL_WORKFLOW_MESSAGES", "inputParameters": {"batchSize": 1}},
			{"name": "second", "taskReferenceName": "second", "type": "PULL_WORKFLOW_MESSAGES", "inputParameters": {"batchSize": 1}}],
			"outputParameters": {"first": "${first.output.messages[0].payload.n}", "second": "${second.output.messages[0].payload.n}"}}`), &def))
		n.ok(n.host.Catalog.SaveWorkflow(t.Context(), &def, true))
	}
	return n
}

func (n *node) ok(err error) {
	n.t.Helper()
	if err != nil {
		n.t.Fatal(err)
	}
}

func (n *node) start(name, correlationID string) string {
	n.t.Helper()
	id, err := n.engine.Start(n.t.Context(), &model.StartWorkflowRequest{Name: name, CorrelationID: &correlationID})
	n.ok(err)
	return id
}

// send takes signals as JSON, and fails unless their verdicts are the words of want.
func (n *node) send(want string, signals ...string) []model.SignalAnswer {
	n.t.Helper()
	var list []*model.Signal
	n.ok(wire.Decode([]byte("["+strings.Join(signals, ",")+"]"), &list))
	answers, err := n.Send(n.t.Context(), list, "")
	n.ok(err)
	for i, verdict := range strings.Fields(want) {
		if string(answers[i].Verdict) != verdict {
			n.t.Fatalf("%s was answered %+v, want %s", signals[i], answers[i], verdict)
		}
	}
	return answers
}

// wantOutput takes "" for a run that is still open.
func (n *node) wantOutput(id, want string) {
	n.t.Helper()
	run, err := n.host.Header(n.t.Context(), id)
	n.ok(err)
	if got := string(run.Output.Data); run.Status.Terminal() != (want != "") || want != "" && got != want {
		n.t.Errorf("the run is %s with %s, want %q", run.Status, got, want)
	}
}

func (n *node) runs() []store.RunRef {
	runs, err := n.host.Store.ListRuns(n.t.Context(), store.RunFilter{Name: "order", CorrelationID: "key", Statuses: statuses, Limit: 100})
	n.ok(err)
	return runs
}

func TestSignalsByIDAndByKeyKeepTheListsOrder(t *testing.T) {
	n := launch(t)
	id := n.start("order", "key")
	byID := `{"workflowId": "` + id + `", "name": "s", "id": "once", "payload": {"n": 1}}`
	n.send("ACCEPTED DUPLICATE ACCEPTED", byID, byID, `{"correlationId": "key", "name": "s", "payload": {"n": 2}}`)
	n.wantOutput(id, `{"first":1,"second":2}`)
	n.send("DUPLICATE ENDED", byID, `{"correlationId": "key", "name": "s"}`)
}

func TestAKeyReachesEveryOpenRunUnlessAWorkflowIsNamed(t *testing.T) {
	n := launch(t)
	order, refund, other := n.start("order", "key"), n.start("refund", "key"), n.start("order", "other")
	if answers := n.send("ACCEPTED", `{"correlationId": "key", "name": "s", "payload": {"n": 1}}`); answers[0].WorkflowID != refund {
		t.Errorf("%s answered, and not the newest run", answers[0].WorkflowID)
	}
	n.send("ACCEPTED", `{"correlationId": "key", "workflowName": "order", "name": "s", "payload": {"n": 2}}`)
	n.wantOutput(order, `{"first":1,"second":2}`)
	n.wantOutput(refund, "")
	n.wantOutput(other, "")
}

func TestABadSignalCostsOnlyItself(t *testing.T) {
	n := launch(t)
	id := n.start("order", "key")
	n.send("INVALID INVALID INVALID INVALID INVALID NOT_FOUND NOT_FOUND ACCEPTED",
		`{"name": "no target"}`,
		`{"correlationId": "key"}`,
		`{"workflowId": "`+id+`", "name": "s", "start": {"name": "order"}}`,
		`{"correlationId": "new", "workflowName": "refund", "name": "s", "start": {"name": "order"}}`,
		`{"correlationId": "new", "name": "s", "start": {"name": "unregistered"}}`,
		`{"correlationId": "unknown", "name": "s"}`,
		`{"workflowId": "unknown", "name": "s"}`,
		`{"correlationId": "key", "name": "s"}`)
	n.wantOutput(id, "")
}

func TestRacingSendersStartOneRun(t *testing.T) {
	n := launch(t)
	signal := &model.Signal{RunTarget: model.RunTarget{CorrelationID: "key"}, Name: "s", ID: "same", Start: &model.StartWorkflowRequest{Name: "order"}}
	var accepted atomic.Int64
	n.ok(n.host.Each(16, func(int) error {
		answers, err := n.Send(t.Context(), []*model.Signal{signal}, "")
		if err == nil && answers[0].Verdict == model.SignalAccepted {
			accepted.Add(1)
		}
		return err
	}))
	if runs := n.runs(); len(runs) != 1 || accepted.Load() != 1 {
		t.Errorf("%d runs were started, and %d signals accepted", len(runs), accepted.Load())
	}
}

func TestAStartFollowsAnEndedRunWithANewOne(t *testing.T) {
	n := launch(t)
	const signal = `{"correlationId": "key", "name": "s", "payload": {"n": 1}, "start": {"name": "order"}}`
	first := n.send("ACCEPTED ACCEPTED", signal, signal)[0].WorkflowID
	n.wantOutput(first, `{"first":1,"second":1}`)
	n.wantOutput(n.send("ACCEPTED", signal)[0].WorkflowID, "")
	if runs := n.runs(); len(runs) != 2 {
		t.Errorf("there are %d runs", len(runs))
	}
}

func TestASendersEntriesMakeASignalTakeEffectOnce(t *testing.T) {
	n := launch(t)
	id := n.start("order", "key")
	sender := Sender{Entries: func(answer model.SignalAnswer) []state.EntryWrite {
		return []state.EntryWrite{{Entry: state.Entry{EntryRef: state.EntryRef{Kind: "test", ID: answer.WorkflowID}}}}
	}}
	for _, want := range []model.SignalVerdict{model.SignalAccepted, model.SignalDuplicate} {
		answer, err := n.SendFrom(t.Context(), &model.Signal{RunTarget: model.RunTarget{WorkflowID: id}, Name: "s"}, sender)
		if n.ok(err); answer.Verdict != want {
			t.Errorf("it answered %+v, want %s", answer, want)
		}
	}
	n.wantOutput(id, "")
}

func TestOnlyARunningWorkflowTakesAMessage(t *testing.T) {
	n := launch(t)
	id := n.start("order", "key")
	if messageID, err := n.Push(t.Context(), id, model.Object(`{"n":1}`)); err != nil || messageID == "" {
		t.Errorf("a running one answered %q, %v", messageID, err)
	}
	n.ok(n.engine.Pause(t.Context(), id))
	if _, err := n.Push(t.Context(), id, nil); !errors.Is(err, fault.ErrConflict) {
		t.Errorf("a paused one answered %v", err)
	}
}
