package telemetry

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/model"
)

type node struct {
	*Telemetry
	t        *testing.T
	engine   *engine.Engine
	exported *tracetest.InMemoryExporter
}

// launch returns a node that keeps up to names values of a label, and whose spans stay in memory.
func launch(t *testing.T, names int) *node {
	t.Setenv("OTEL_SDK_DISABLED", "true")
	n := &node{t: t, exported: tracetest.NewInMemoryExporter()}
	db, err := sqlite.OpenMemory(t.Context())
	n.ok(err)
	n.Telemetry, err = New(t.Context(), Settings{MetricNames: names}, "test", slog.New(slog.DiscardHandler))
	n.ok(err)
	provider := sdktrace.NewTracerProvider(sdktrace.WithSyncer(n.exported), sdktrace.WithIDGenerator(givenIDs{}))
	n.spans = &spans{provider, provider.Tracer("test"), sampler{ratio: 1}}
	own := n.Of(model.DefaultNamespace, n.logger)
	n.engine = engine.New(engine.Options{Store: own.Watch(db), Catalog: catalog.New(db, catalog.Options{Now: db.Now})})
	own.Attach(n.engine, db)
	n.engine.Launch()
	t.Cleanup(func() {
		n.engine.Stop(0)
		n.Close()
		n.ok(db.Close())
	})
	return n
}

func (n *node) ok(err error) {
	n.t.Helper()
	if err != nil {
		n.t.Fatal(err)
	}
}

// start begins a run of one task "work", which is retried once.
func (n *node) start(name string) {
	n.t.Helper()
	request := new(model.StartWorkflowRequest)
	n.ok(wire.Decode(fmt.Appendf(nil, `{"name": %q, "workflowDef": {"name": %[1]q, "tasks": [{"name": "work", "taskReferenceName": "work",
		"taskDefinition": {"name": "work", "retryCount": 1, "retryDelaySeconds": 0}}]}}`, name), request))
	_, err := n.engine.Start(n.t.Context(), request)
	n.ok(err)
}

func (n *node) work(status model.TaskStatus) {
	n.t.Helper()
	delivery, err := n.engine.Queues.Poll(n.t.Context(), queue.Poll{TaskTypes: []string{"work"}, Count: 1, Timeout: 30 * time.Second})
	n.ok(err)
	var task model.Task
	n.ok(wire.Decode(delivery.Tasks[0], &task))
	n.ok(n.engine.Tasks.Update(n.t.Context(), &model.TaskResult{WorkflowInstanceID: task.WorkflowInstanceID, TaskID: task.TaskID, Status: status}))
}

// shows fails unless a scrape has each of the lines, which lack the prefix attacca_.
func (n *node) shows(lines ...string) {
	n.t.Helper()
	scrape := httptest.NewRecorder()
	promhttp.HandlerFor(n.registry, promhttp.HandlerOpts{}).ServeHTTP(scrape, httptest.NewRequest(http.MethodGet, "/", nil))
	for _, line := range lines {
		if !strings.Contains(scrape.Body.String(), "\nattacca_"+line+"\n") {
			n.t.Errorf("the metrics lack %s", line)
		}
	}
}

func TestMetricsFollowARunThroughARetry(t *testing.T) {
	n := launch(t, 0)
	n.start("order")
	n.shows(`workflows_started_total{workflow="order"} 1`, `workflows_ended_total{status="FAILED",workflow="order"} 0`,
		`workflows_open 1`, `queue_tasks{domain="",state="ready",task_type="work"} 1`, `store_up 1`)
	n.work(model.TaskFailed)
	n.work(model.TaskCompleted)
	n.shows(`workflows_started_total{workflow="order"} 1`, `workflows_ended_total{status="COMPLETED",workflow="order"} 1`, `workflows_open 0`,
		`tasks_ended_total{status="FAILED",task_type="work"} 1`, `tasks_ended_total{status="COMPLETED",task_type="work"} 1`,
		`task_retries_total{task_type="work"} 1`, `task_wait_seconds_count{task_type="work"} 2`, `polls_total{result="tasks",task_type="work"} 2`)
}

func TestNamesPastTheLimitAreSummedAsOne(t *testing.T) {
	n := launch(t, 1)
	for _, name := range []string{"a", "b", "c", "a"} {
		n.start(name)
	}
	n.shows(`workflows_started_total{workflow="a"} 2`, `workflows_started_total{workflow="_other"} 2`)
}

func TestARefusedWriteIsNotCounted(t *testing.T) {
	n := launch(t, 0)
	row := state.EntryWrite{
		Entry:  state.Entry{EntryRef: state.EntryRef{Kind: state.EventLog, ID: "message"}},
		Labels: state.Labels{Subject: "ship", Status: string(model.EventCompleted)},
	}
	n.ok(n.engine.CommitEntries(row))
	if err := n.engine.CommitEntries(row); !errors.Is(err, store.ErrEntry) {
		t.Fatalf("the repeat gave %v", err)
	}
	n.shows(`events_total{handler="ship",status="COMPLETED"} 1`)
}

func TestEachAttemptIsASpanBelowItsRun(t *testing.T) {
	n := launch(t, 0)
	n.start("order")
	n.work(model.TaskFailed)
	n.work(model.TaskCompleted)
	got := n.exported.GetSpans()
	if len(got) != 3 || got[2].Name != "workflow order" || got[2].Status.Code == codes.Error {
		t.Fatalf("the spans are %+v", got)
	}
	for i, attempt := range got[:2] {
		if attempt.Name != "task work" || attempt.Parent.SpanID() != got[2].SpanContext.SpanID() || (attempt.Status.Code == codes.Error) != (i == 0) {
			t.Errorf("attempt %d is %+v", i, attempt)
		}
	}
}
