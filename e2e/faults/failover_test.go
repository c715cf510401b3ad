//go:build unix

package faults

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
)

const (
	waitingForStandby = ` FROM pg_stat_activity WHERE wait_event = 'SyncRep'`
	stallMessage      = "PostgreSQL is not confirming commits"
)

// inBackground returns a call's outcome to whoever waits for it.
func inBackground(call func() error) (outcome func() error) {
	result := make(chan error, 1)
	go func() { result <- call() }()
	return sync.OnceValue(func() error { return <-result })
}

func startKeyed(client *harness.Client) (id string, err error) {
	err = client.Call(http.MethodPost, "/workflow",
		map[string]any{"name": "keyed", "idempotencyKey": "once", "idempotencyStrategy": "RETURN_EXISTING"}, &id)
	return id, err
}

const keyedWorkflow = `{"name": "keyed", "tasks": [{"name": "first", "taskReferenceName": "first"}]}`

// Three nodes commit while the standby is away, and something makes those commits visible. A fourth is asked the same.
func TestAFailoverUndoesNothingAcknowledged(t *testing.T) {
	t.Parallel()
	for name, reveal := range map[string]func(*privatePostgres){
		"WaitCancelled":    func(p *privatePostgres) { pgtest.Exec(p.t, p.url, "SELECT pg_cancel_backend(pid)"+waitingForStandby) },
		"PrimaryRestarted": func(p *privatePostgres) { p.crash(); p.start() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			primary := newPrivatePostgres(t)
			standby := primary.addStandby()
			nodes := harness.StartCluster(t, 4, harness.Options{DB: urlOf(standby.address, primary.address)})
			var callbacks atomic.Int32
			receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { callbacks.Add(1) }))
			defer receiver.Close()
			other := nodes[3]
			other.Register(keyedWorkflow, `{"name": "told", "callbacks": [{"url": "`+receiver.URL+`"}], "tasks": [{"name": "last", "taskReferenceName": "last"}]}`)
			told := other.MustStart("told", nil)
			var task harness.Task
			for _, node := range nodes { // each learns that all so far is confirmed
				run, err := node.Workflow(told)
				check(t, err)
				task = run.Tasks[0]
			}
			var started string
			writes := []func(*harness.Client) error{
				func(c *harness.Client) error { _, err := startKeyed(c); return err },
				func(c *harness.Client) error { return c.Complete(task, nil) },
				func(c *harness.Client) error {
					return c.Call(http.MethodPost, "/event/publish", map[string]any{"event": "conductor:news", "id": "once"}, nil)
				},
			}

			standby.crash()
			var outcomes []func() error
			for i, write := range writes {
				outcomes = append(outcomes, inBackground(func() error { return write(nodes[i].Client) }))
			}
			harness.Eventually(t, func() error {
				return primary.finds(`SELECT FROM pg_locks WHERE relation IN ('runs'::regclass, 'outbox'::regclass)
					AND pid IN (SELECT pid` + waitingForStandby + `) HAVING count(DISTINCT pid) = 3`)
			})
			reveal(primary)
			harness.Eventually(t, func() error { return primary.finds(`SELECT FROM runs WHERE name = 'keyed'`) })
			repeats := []func() error{
				inBackground(func() error { _, err := other.Workflow(told); return err }),
				inBackground(func() error { return other.Call(http.MethodGet, "/workflow/search", nil, nil) }),
				inBackground(func() error { _, err := startKeyed(nodes[0].Client); return err }),
			}
			for _, write := range writes {
				repeats = append(repeats, inBackground(func() error { return write(other.Client) }))
			}
			for _, repeat := range repeats {
				wantRetryLater(t, repeat())
			}
			_, err := other.Poll("first", "worker", 1, 0)
			wantRetryLater(t, err)
			if callbacks.Load() != 0 {
				t.Error("a callback told of an ending that the standby lacks")
			}

			primary.crash()
			standby.start()
			standby.promote()
			for _, outcome := range outcomes {
				wantRetryLater(t, outcome())
			}
			for _, node := range nodes {
				awaitHealth(t, node, http.StatusOK)
				var id string
				harness.Eventually(t, func() (err error) { id, err = startKeyed(node.Client); return err })
				if started != "" && id != started {
					t.Errorf("one key started %s and %s", started, id)
				}
				started = id
			}
			harness.Eventually(t, func() error { return nodes[1].Complete(task, nil) })
			first := other.AwaitTask("first")
			harness.Eventually(t, func() error { return other.Complete(first, nil) })
			for _, id := range []string{told, started} {
				if run := other.AwaitEnd(id); run.Status != "COMPLETED" {
					t.Errorf("%s is %s", id, run.Status)
				}
			}
		})
	}
}

func TestNodesAreUnreadyWhileCommitsStall(t *testing.T) {
	t.Parallel()
	primary := newPrivatePostgres(t)
	standby := primary.addStandby()
	nodes := harness.StartCluster(t, 2, harness.Options{DB: primary.url})
	writer, idle := nodes[0], nodes[1]
	writer.Register(keyedWorkflow)
	held := holdRun(t, writer.Client)

	standby.crash()
	var id string
	start := inBackground(func() (err error) { id, err = startKeyed(writer.Client); return err })
	for _, node := range nodes {
		awaitHealth(t, node, http.StatusServiceUnavailable)
		harness.Eventually(t, func() error {
			if !strings.Contains(node.Log(), stallMessage) {
				return errors.New("the log does not say why")
			}
			return nil
		})
	}
	wantRetryLater(t, held.report(idle.Client, "refused"))
	_, err := writer.Workflow(held.task.WorkflowInstanceID)
	check(t, err)
	if primary.finds(`SELECT FROM runs WHERE name = 'keyed'`) == nil {
		t.Error("a node has made its waiting commit visible")
	}

	standby.start()
	// On a slow machine the node may have given up by now.
	if err := start(); err != nil {
		wantRetryLater(t, err)
	} else {
		harness.Eventually(t, func() error { return standby.finds(`SELECT FROM runs WHERE id = '` + id + `'`) })
	}
	held.finish(idle.Client, "accepted")
}

func TestANodeKeepsNoConnectionToAStandby(t *testing.T) {
	t.Parallel()
	primary := newPrivatePostgres(t)
	standby := primary.addStandby()
	var target atomic.Pointer[privatePostgres]
	target.Store(primary)
	node := harness.Start(t, harness.Options{DB: urlOf(forward(t, func() string { return target.Load().address }))})
	held := holdRun(t, node.Client)

	target.Store(standby)
	pgtest.Exec(t, primary.url, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'attacca'`)
	awaitHealth(t, node, http.StatusServiceUnavailable)
	for range 20 {
		_, err := node.Workflow(held.task.WorkflowInstanceID)
		wantRetryLater(t, err)
		wantRetryLater(t, held.report(node.Client, "refused"))
	}

	target.Store(primary)
	held.finish(node.Client, "accepted")
	for range 20 {
		node.MustStart("held", nil)
	}
}

// forward returns an address whose connections lead to wherever target says at the time.
func forward(t *testing.T, target func() string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { check(t, listener.Close()) })
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // either side may hang up
		to.Close()
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server, err := net.Dial("tcp", target())
			if err != nil {
				client.Close()
				continue
			}
			go pass(server, client)
			go pass(client, server)
		}
	}()
	return listener.Addr().String()
}
