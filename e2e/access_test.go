package e2e

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/attacca-engine/attacca/attaccatest"
	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/worker"
)

func TestEveryNodeLearnsOfKeysAndOfTheirRevocation(t *testing.T) {
	t.Parallel()
	db := pgtest.URL(t)
	nodes := harness.StartCluster(t, 2, harness.Options{DB: db})
	wantOnAll := func(secret string, want error) {
		t.Helper()
		for _, node := range nodes {
			c := connect(t, node, secret)
			harness.Eventually(t, func() error {
				if _, err := c.PausedQueues(t.Context()); !errors.Is(err, want) {
					return fmt.Errorf("got %w, want %w", err, want)
				}
				return nil
			})
		}
	}
	secret := harness.MakeKey(t, "root", "--role", "admin", "--db", db)
	wantOnAll("", client.ErrUnauthorized)
	wantOnAll(secret, nil)
	nodes[0].Key = secret
	nodes[0].Must(http.MethodDelete, "/keys/root", nil, nil)
	wantOnAll(secret, client.ErrUnauthorized)
	nodes[1].Restart()
	wantOnAll("", client.ErrUnauthorized)

	nodes[1].Key = harness.MakeKey(t, "second", "--role", "admin", "--db", db)
	var log model.SearchResult[model.AuditEntry]
	nodes[1].Must(http.MethodGet, "/audit", nil, &log)
	var lines []string
	for _, line := range log.Results {
		lines = append(lines, fmt.Sprint(line.Key, " ", line.Method, " ", line.Path, line.Names, line.Status))
	}
	if got, want := strings.Join(lines, ";"), " POST /api/keys[second] 200;root DELETE /api/keys/root[] 200; POST /api/keys[root] 200"; got != want {
		t.Errorf("the audit log is %q, want %q", got, want)
	}
}

func connect(t *testing.T, node *harness.Node, secret string) *client.Client {
	c, err := client.New(node.URL, client.WithKey(secret))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func TestAGoWorkerNeedsOnlyAKeyForItsTypes(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	node.Key = harness.MakeKey(t, "root", "--role", "admin", "--data", node.Data)
	node.Register(`{"name": "order", "tasks": [{"name": "pack", "taskReferenceName": "a"}, {"name": "ship", "taskReferenceName": "b"}]}`)
	id := node.MustStart("order", nil)

	packer := connect(t, node, harness.MakeKey(t, "packer", "--role", "worker", "--task-type", "pack", "--data", node.Data))
	w := worker.New(packer, worker.Options{})
	worker.Handle(w, "pack", func(context.Context, struct{}) (struct{}, error) { return struct{}{}, nil })
	attaccatest.Work(t, w)

	ship := node.AwaitTask("ship")
	err := packer.Update(t.Context(), model.TaskResult{WorkflowInstanceID: id, TaskID: ship.TaskID, Status: model.TaskCompleted})
	if !errors.Is(err, client.ErrForbidden) {
		t.Errorf("a report on a task of another type: got %v", err)
	}
}

func TestADeniedDestinationIsNotReached(t *testing.T) {
	t.Parallel()
	var reached atomic.Bool
	denied := httptest.NewUnstartedServer(nil)
	denied.Config.ConnState = func(net.Conn, http.ConnState) { reached.Store(true) }
	denied.Start()
	defer denied.Close()
	allowed := httptest.NewServer(http.RedirectHandler(denied.URL, http.StatusFound))
	defer allowed.Close()
	node := harness.Start(t, harness.Options{Args: []string{
		"--outbound-allow", allowed.Listener.Addr().String(), "--listener-workflow-url", denied.URL,
	}})
	node.Register(fmt.Sprintf(`{"name": "call", "callbacks": [{"url": %q}], "tasks": [
		{"name": "a", "taskReferenceName": "a", "type": "HTTP", "optional": true, "taskDefinition": {"name": "a", "retryCount": 0},
		 "inputParameters": {"uri": %q, "method": "GET"}},
		{"name": "b", "taskReferenceName": "b", "type": "KAFKA_PUBLISH", "optional": true, "taskDefinition": {"name": "b", "retryCount": 0},
		 "inputParameters": {"kafka_request": {"bootStrapServers": %q, "topic": "t", "value": 1}}}]}`,
		denied.URL, allowed.URL, denied.Listener.Addr()))
	id := node.MustStart("call", nil)
	for _, task := range node.AwaitEnd(id).Tasks {
		if !strings.Contains(task.ReasonForIncompletion, "--outbound-allow") {
			t.Errorf("the %s task is %s: %s", task.TaskType, task.Status, task.ReasonForIncompletion)
		}
	}
	harness.Eventually(t, func() error {
		var list []model.CallbackDelivery
		node.Must(http.MethodGet, "/workflow/"+id+"/callbacks", nil, &list)
		if len(list) != 1 || list[0].State != model.DeliveryFailed || !strings.Contains(list[0].LastError, "--outbound-allow") {
			return fmt.Errorf("the callbacks are %+v", list)
		}
		if givenUp := strings.Count(node.Log(), "a notice was given up"); givenUp != 2 {
			return fmt.Errorf("%d notices were given up, want the callback and the listener's", givenUp)
		}
		return nil
	})
	if reached.Load() {
		t.Error("the denied server was connected to")
	}
}

func TestAnOperatorsSkillsAreSignedAndJudgedThroughHandlers(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	node.Key = harness.MakeKey(t, "root", "--role", "admin", "--data", node.Data)
	shop := harness.NewClient(t, node.URL)
	shop.Key = harness.MakeKey(t, "shop", "--role", "operator", "--data", node.Data)
	node.Register(oneStepWorkflow)
	id := shop.MustStart("order", nil)
	skill := func(name, taskType string) string {
		return fmt.Sprintf(`{"id": %q, "version": 1, "tasks": [{"name": "a", "taskReferenceName": "a", "type": %q}]}`, name, taskType)
	}
	for event, action := range map[string]string{
		"plain": `"action": "add_skill", "add_skill": {"workflowId": "${run}", "skill": ` + skill("plain", "SIMPLE") + `}`,
		"wait":  `"action": "add_skill", "add_skill": {"workflowId": "${run}", "skill": ` + skill("wait", "WAIT") + `}`,
		"relay": `"action": "signal_workflow", "signal_workflow": {"workflowId": "${run}", "name": "${name}", "payload": ` + skill("relay", "WAIT") + `}`,
		"text":  `"action": "start_workflow", "expandInlineJSON": true, "start_workflow": {"name": "order", "input": {"tasks": "${text.tasks}"}}`,
	} {
		node.Must("POST", "/event", fmt.Sprintf(`{"name": %q, "event": %[1]q, "condition": "!$.skip", "active": true, "actions": [{%s}]}`, event, action), nil)
	}
	publish := func(as *harness.Client, event, members string) error {
		return as.Call("POST", "/event/publish", fmt.Sprintf(`{"event": %q, "payload": {"run": %q, %s}}`, event, id, members), nil)
	}
	wantStatus(t, publish(shop, "wait", `"skip": false`), 403, "the handler wait")
	wantStatus(t, publish(shop, "relay", `"name": "AddSkill"`), 403, "the handler relay")
	wantStatus(t, publish(shop, "text", fmt.Sprintf(`"text": %q`, skill("a", "INLINE"))), 403, "the handler text")
	wantStatus(t, shop.Call("POST", "/event/log/replay?status=SKIPPED", nil, nil), 403, "a replay")
	err := errors.Join(
		publish(shop, "relay", `"name": "Other"`),
		publish(shop, "wait", `"skip": true`), publish(shop, "plain", `"skip": false`), publish(node.Client, "wait", `"skip": false`),
		shop.Call("POST", "/event/log/replay?event=plain", nil, nil), shop.Call("POST", "/workflow/"+id+"/skills", skill("posted", "SIMPLE"), nil),
		shop.Call("POST", "/signals", `[{"workflowId": "`+id+`", "name": "AddSkill", "payload": `+skill("signalled", "SIMPLE")+`}]`, nil),
	)
	if err != nil {
		t.Fatal(err)
	}
	harness.Eventually(t, func() error {
		var skills []model.SkillState
		shop.Must("GET", "/workflow/"+id+"/skills", nil, &skills)
		senders := map[string]string{}
		for _, skill := range skills {
			senders[skill.ID] = skill.Sender
		}
		if got := fmt.Sprint(senders); got != "map[plain:plain posted:shop signalled:shop wait:wait]" {
			return fmt.Errorf("the skills and their senders are %s", got)
		}
		return nil
	})
}

func TestTheAuditLogForgetsOldLines(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	lines := func() int {
		var page struct{ TotalHits int }
		node.Must("GET", "/audit", nil, &page)
		return page.TotalHits
	}
	if node.Must("PUT", "/environment/city", "Oslo", nil); lines() != 1 {
		t.Fatalf("a change left %d lines", lines())
	}
	node.Kill()
	node = harness.Start(t, harness.Options{Data: node.Data, Args: []string{"--audit-retention", "1s"}})
	harness.Eventually(t, func() error {
		if lines() > 0 {
			return errors.New("the line is still there")
		}
		return nil
	})
}
