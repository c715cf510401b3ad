package agents

import (
	"fmt"
	"net/http"
	"reflect"
	"sync"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/internal/task/ai/aitest"
)

// One kill finds three runs in mid-loop: in a model's call, in a worker's tool, and in an HTTP tool.
func TestAfterAKillEachToolHasRunOnce(t *testing.T) {
	testenv.Long(t)
	var interrupted sync.Once
	inModel, inRequest := make(chan struct{}), make(chan struct{}, 2)
	b := newBench(t, func(r aitest.Request) aitest.Reply {
		if r.Has("by post") {
			return byResults(calls("call_1", "charge", ""), says("Unsure."))(r)
		}
		if r.Has("first") && r.Results() == 1 {
			interrupted.Do(func() { close(inModel); <-r.Done })
		}
		return refunding(r)
	})
	bank := newReceiver(t, func(r *http.Request) { inRequest <- struct{}{}; <-r.Context().Done() })

	first := b.start(refunder, "first")
	stream := make(chan any)
	go func() { stream <- b.events(first, 0) }()
	b.work("lookup", `{}`)
	<-inModel
	second := b.start(refunder, "second")
	held := b.AwaitTask("lookup")
	third := b.start(fmt.Sprintf(`{"name": "payer", MODEL, "tools": [{"name": "charge", "toolType": "http", "config": {"url": %q, "method": "POST"}}]}`, bank.URL), "by post")
	<-inRequest

	b.Restart()

	b.must(b.Complete(held, nil))
	for _, id := range []string{first, second} {
		b.approve(id)
		b.work("refund", `{}`)
		var tools []string
		for _, task := range b.ends(id, "COMPLETED", "Refunded.").Tasks {
			if task.TaskType == "lookup" || task.TaskType == "refund" {
				tools = append(tools, fmt.Sprint(task.TaskType, task.PollCount))
			}
		}
		b.has(tools, `["lookup1","refund1"]`)
	}
	b.ends(third, "COMPLETED", "Unsure.")
	b.has(bank.requests(), "1 [")
	if seen, all := <-stream, b.events(first, 0); !reflect.DeepEqual(seen, all) {
		t.Errorf("a stream that the kill broke off gave\n%s, want\n%s", asJSON(seen), asJSON(all))
	}
}

func TestAnyNodeServesARunAndItsStream(t *testing.T) {
	t.Parallel()
	nodes, provider := harness.StartCluster(t, 2, harness.Options{DB: pgtest.URL(t), Args: loopbackOnly}), aitest.New(t, teamwork)
	one, other := benchOn(t, nodes[0], provider), benchOn(t, nodes[1], provider)
	one.deploy(fmt.Sprintf(team, `"strategy": "parallel"`))
	caller := other.runTasks("caller", nil, agentTask("AGENT", "ask", `"name": "team", "prompt": "Invite Ada"`))
	id := one.ends(caller, "COMPLETED", "input-required").Tasks[0].SubWorkflowID
	stream := make(chan any)
	go func() { stream <- placed(other.events(id, 0)) }()
	one.approve(id)
	one.work("mail", `{}`)
	if seen, all := <-stream, placed(one.events(id, 0)); !reflect.DeepEqual(seen, all) {
		t.Errorf("one node gave\n%s, and the other\n%s", asJSON(seen), asJSON(all))
	}
	other.wantEvents(id, writing+sending+"done")
}
