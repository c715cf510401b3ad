package alert

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/feature/notify"
	"github.com/attacca-engine/attacca/internal/feature/partition"
	"github.com/attacca-engine/attacca/internal/feature/schedule"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/observe/explain"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/internal/store/postgres"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/model"
)

// noon is in UTC, on the day before the clocks of Europe skip from 02:00 to 03:00.
var noon = time.Date(2040, time.March, 24, 12, 0, 0, 0, time.UTC)

// stoppedClock is an engine.Runtime that only a test moves.
type stoppedClock struct{ millis atomic.Int64 }

func (c *stoppedClock) Now() int64   { return c.millis.Load() }
func (*stoppedClock) Go(task func()) { go task() }
func (*stoppedClock) Uint64() uint64 { return rand.Uint64() }

func (*stoppedClock) Wait(ctx context.Context, signal <-chan struct{}, timeout time.Duration) bool {
	if timeout != 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, min(timeout, 15*time.Millisecond))
		defer cancel()
	}
	select {
	case <-signal:
		return true
	case <-ctx.Done():
		return false
	}
}

// cluster is one real node on SQLite or two on PostgreSQL, and a receiver. The Service is the first node's.
type cluster struct {
	*testing.T
	node
	clock  stoppedClock
	stores []store.Store
	nodes  []node

	url      string
	refusing atomic.Bool
	mu       sync.Mutex
	received map[string]string
}

func onBothStores(t *testing.T, test func(*cluster)) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) {
		t.Parallel()
		test(launch(t, 1, func() (store.Store, error) { return sqlite.Open(t.Context(), t.TempDir(), sqlite.Options{}) }))
	})
	t.Run("Postgres", func(t *testing.T) {
		t.Parallel()
		url := pgtest.URL(t)
		test(launch(t, 2, func() (store.Store, error) { return postgres.Open(t.Context(), url, postgres.Options{}) }))
	})
}

func launch(t *testing.T, nodes int, open func() (store.Store, error)) *cluster {
	c := &cluster{T: t, received: map[string]string{}}
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if c.refusing.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		body, _ := io.ReadAll(r.Body)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.received[r.Header.Get("Webhook-Id")] = r.Header.Get("X-Team") + string(body)
	}))
	t.Cleanup(receiver.Close)
	c.url = receiver.URL
	c.clock.millis.Store(noon.UnixMilli())
	for range nodes {
		opened, err := open()
		c.ok(err)
		t.Cleanup(func() { c.ok(opened.Close()) })
		c.stores = append(c.stores, opened)
	}
	c.boot()
	t.Cleanup(c.stop)
	c.define("job", `{"name": "work", "taskReferenceName": "work", "taskDefinition": {"name": "work", "retryCount": 0, "responseTimeoutSeconds": 999999}}`)
	c.define("doomed", `{"name": "stop", "taskReferenceName": "stop", "type": "TERMINATE", "inputParameters": {"terminationStatus": "FAILED"}}`)
	return c
}

// clockedStore tells the time by the test's clock.
type clockedStore struct {
	store.Store
	clock *stoppedClock
}

func (s clockedStore) Now() int64 { return s.clock.Now() }

type node struct {
	*Service
	engine *engine.Engine
	parts  engine.Options
}

func (c *cluster) boot() {
	c.nodes = nil
	for _, s := range c.stores {
		definitions := catalog.New(s, catalog.Options{Now: c.clock.Now, Shared: s.Shared()})
		parts := engine.Options{Store: s, Catalog: definitions, Runtime: &c.clock, ClockJumps: true}
		e := engine.New(parts)
		host := feature.NewHost(e, parts)
		partition.New(host)
		c.nodes = append(c.nodes, node{engine: e, parts: parts, Service: New(host, Options{
			Notifier: notify.New(host, notify.Options{}), Scheduler: schedule.New(host), Explainer: explain.Explainer{Engine: e, Store: clockedStore{s, &c.clock}}, ConsoleURL: "https://ops.test/",
		})})
		e.Launch()
	}
	c.node = c.nodes[0]
}

func (c *cluster) stop() {
	for _, node := range c.nodes {
		node.engine.Stop(time.Minute)
		node.Notifier.Close()
	}
}

func (c *cluster) pass(duration time.Duration) { c.clock.millis.Add(duration.Milliseconds()) }

func (c *cluster) downFor(duration time.Duration) {
	c.stop()
	c.pass(duration)
	c.boot()
}

func (c *cluster) ok(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *cluster) equal(what string, got, want any) {
	c.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		c.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func (c *cluster) await(what string, get func() any, want any) {
	c.Helper()
	var got any
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if got = get(); fmt.Sprint(got) == fmt.Sprint(want) {
			return
		}
	}
	c.equal(what, got, want)
}

func decoded[T any](c *cluster, text string) *T {
	c.Helper()
	value := new(T)
	c.ok(wire.Decode([]byte(text), value))
	return value
}

func (c *cluster) define(name, tasks string, more ...string) {
	c.Helper()
	def := decoded[model.WorkflowDef](c, fmt.Sprintf(`{"name": %q, "tasks": [%s]%s}`, name, tasks, strings.Join(more, "")))
	c.ok(c.parts.Catalog.SaveWorkflow(c.Context(), def, true))
}

// save stores the rule "r", which posts to the receiver and does not group, with some fields added or replaced.
func (c *cluster) save(fields string) {
	c.Helper()
	c.ok(c.SaveRule(c.Context(), decoded[model.AlertRule](c, fmt.Sprintf(`{"name": "r", "url": %q, "groupSeconds": 0, %s}`, c.url, fields))))
}

// start uses the last node, and gives the run a correlation id and a label "city".
func (c *cluster) start(name, correlationID, city string) string {
	c.Helper()
	id, err := c.nodes[len(c.nodes)-1].engine.Start(c.Context(), &model.StartWorkflowRequest{
		Name: name, CorrelationID: &correlationID, Labels: map[string]string{"city": city},
	})
	c.ok(err)
	return id
}

func (c *cluster) poll() (task *model.Task) {
	c.Helper()
	c.await("a task", func() any {
		delivery, err := c.engine.Queues.Poll(c.Context(), queue.Poll{TaskTypes: []string{"work"}, WorkerID: "ann", Count: 1})
		c.ok(err)
		for _, raw := range delivery.Tasks {
			task = decoded[model.Task](c, string(raw))
		}
		return task != nil
	}, true)
	return task
}

func (c *cluster) report(task *model.Task, status model.TaskStatus) {
	c.Helper()
	result := &model.TaskResult{WorkflowInstanceID: task.WorkflowInstanceID, TaskID: task.TaskID, Status: status, WorkerID: "ann", ReasonForIncompletion: "disk full"}
	c.ok(c.engine.Tasks.Update(c.Context(), result))
}

func (c *cluster) alerts() []model.AlertDelivery {
	c.Helper()
	page, err := c.Notifier.Alerts(c.Context(), "r", 0, 1000)
	c.ok(err)
	return page.Results
}

// settled reports whether every failure has been judged, and the rule has nothing left to do at this time.
func (c *cluster) settled() bool {
	page, err := c.parts.Store.FindEntries(c.Context(), store.EntryFilter{Kind: failures, Count: true})
	c.ok(err)
	row, err := c.table.Load(c.Context(), c.table.Ref("r"))
	c.ok(err)
	due := row.write().Due
	return page.Total == 0 && (due == 0 || due > c.clock.Now()) && row.Entry.Due == due
}

// sees waits until the rule is settled and its alerts, each as correlation id and count, are as wanted in any order. It returns the newest.
func (c *cluster) sees(want string) (newest model.AlertDelivery) {
	c.Helper()
	c.await("the alerts", func() any {
		if !c.settled() {
			return "a rule that is still due"
		}
		var words []string
		for _, alert := range slices.Backward(c.alerts()) {
			newest, words = alert, append(words, fmt.Sprint(alert.CorrelationID, alert.Count))
		}
		return slices.Sorted(slices.Values(words))
	}, slices.Sorted(strings.FieldsSeq(want)))
	return newest
}

func (c *cluster) after(duration time.Duration, want string) model.AlertDelivery {
	c.Helper()
	c.pass(duration)
	return c.sees(want)
}

func (c *cluster) bodyOf(alert model.AlertDelivery) (body string) {
	c.Helper()
	c.await("a delivery", func() any {
		c.mu.Lock()
		defer c.mu.Unlock()
		body = c.received[alert.ID]
		return body != ""
	}, true)
	return body
}

func (c *cluster) stored(ref state.EntryRef) any {
	entry, err := c.parts.Store.Entry(c.Context(), ref)
	c.ok(err)
	return entry.Version != 0
}
