package monitoring

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.opentelemetry.io/otel/propagation"
	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/worker"
)

const (
	traceID     = "4bf92f3577b34da6a3ce929d0e0e4736"
	starterSpan = "00f067aa0ba902b7"
)

// outside is an OTLP collector, and the receiver of HTTP tasks and callbacks. It notes what each party was told.
type outside struct {
	*httptest.Server

	mu    sync.Mutex
	spans map[string]*tracepb.Span // by id
	told  map[string]string        // traceparent and tracestate, by party
}

func newOutside(t *testing.T) *outside {
	o := &outside{spans: map[string]*tracepb.Span{}, told: map[string]string{}}
	o.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/traces" {
			o.note(r.URL.Path, propagation.HeaderCarrier(r.Header))
			return
		}
		var export collectorpb.ExportTraceServiceRequest
		if body, err := io.ReadAll(r.Body); err != nil || proto.Unmarshal(body, &export) != nil {
			t.Errorf("the export is not OTLP: %q", body)
		}
		o.mu.Lock()
		defer o.mu.Unlock()
		for _, resource := range export.GetResourceSpans() {
			for _, span := range resource.GetScopeSpans()[0].GetSpans() {
				o.spans[hex.EncodeToString(span.GetSpanId())] = span
			}
		}
	}))
	t.Cleanup(o.Close)
	return o
}

func (o *outside) note(party string, headers propagation.TextMapCarrier) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.told[party] = headers.Get("traceparent") + " " + headers.Get("tracestate")
}

// lineage names a span and its ancestors, oldest first. One that was not exported goes by its id, and one that failed has a "!".
func (o *outside) lineage(id string) string {
	span := o.spans[id]
	if span == nil {
		return id
	}
	name := o.lineage(hex.EncodeToString(span.GetParentSpanId())) + " > " + span.GetName()
	if span.GetStatus().GetCode() == tracepb.Status_STATUS_CODE_ERROR {
		name += "!"
	}
	return name
}

// stop ends a node, which sends its last spans, and returns the lineage of each.
func (o *outside) stop(t *testing.T, node *harness.Node, traceID string) (lineages []string) {
	t.Helper()
	node.Terminate()
	node.Wait()
	o.mu.Lock()
	defer o.mu.Unlock()
	for id, span := range o.spans {
		if lineages = append(lineages, o.lineage(id)); hex.EncodeToString(span.GetTraceId()) != traceID || span.GetStartTimeUnixNano() == 0 {
			t.Errorf("a span has no start, or is in another trace: %v", span)
		}
	}
	slices.Sort(lineages)
	return lineages
}

// night runs a job that reaches every kind of party, from a starter with the given flags.
func (o *outside) night(t *testing.T, node *harness.Node, flags string) {
	call := func(name string) string {
		return fmt.Sprintf(`{"name": %q, "taskReferenceName": "call", "type": "HTTP", "inputParameters": {"uri": "%s/%[1]s", "method": "GET"}}`, name, o.URL)
	}
	node.Register(`{"name": "city", "tasks": [{"name": "crunch", "taskReferenceName": "crunch"}]}`,
		`{"name": "report", "tasks": [`+call("mail")+`]}`, `{"name": "cleanup", "tasks": [`+call("sweep")+`]}`,
		`{"name": "night", "failureWorkflow": "cleanup", "callbacks": [{"url": "`+o.URL+`/callback"}], "tasks": [
			{"name": "child", "taskReferenceName": "child", "type": "SUB_WORKFLOW", "subWorkflowParam": {"name": "city"}},
			{"name": "tell", "taskReferenceName": "tell", "type": "EVENT", "sink": "conductor"},
			{"name": "stop", "taskReferenceName": "stop", "type": "TERMINATE", "inputParameters": {"terminationStatus": "FAILED"}}]}`)
	node.Must(http.MethodPost, "/event", `{"name": "h", "event": "conductor:night:tell", "active": true,
		"actions": [{"action": "start_workflow", "start_workflow": {"name": "report"}}]}`, nil)

	api, err := client.New(node.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer api.Close()
	w := worker.New(api, worker.Options{})
	worker.Handle(w, "crunch", func(ctx context.Context, _ struct{}) (struct{}, error) {
		headers := propagation.MapCarrier{}
		propagation.TraceContext{}.Inject(ctx, headers)
		o.note("worker", headers)
		return struct{}{}, nil
	})
	working, stop := context.WithCancel(t.Context())
	var worked sync.WaitGroup
	worked.Go(func() { _ = w.Run(working) })
	defer worked.Wait()
	defer stop()

	starter := propagation.MapCarrier{"traceparent": "00-" + traceID + "-" + starterSpan + "-" + flags, "tracestate": "shop=1"}
	if _, err := api.Start(propagation.TraceContext{}.Extract(t.Context(), starter), "night", nil); err != nil {
		t.Fatal(err)
	}
	harness.Eventually(t, func() error {
		o.mu.Lock()
		defer o.mu.Unlock()
		if len(o.told) < 4 {
			return fmt.Errorf("only these were reached: %v", o.told)
		}
		return nil
	})
	awaitSamples(t, node, "workflows_open 0")
}

func TestOneJobIsOneTrace(t *testing.T) {
	t.Parallel()
	o := newOutside(t)
	node := harness.Start(t, harness.Options{Args: []string{"--otlp-endpoint", o.URL, "--log-level", "debug", "--log-format", "json"}})
	o.night(t, node, "01")
	const night = starterSpan + " > workflow night!"
	parents := map[string]string{
		"worker":    night + " > task child > workflow city > task crunch",
		"/mail":     night + " > task tell > workflow report > task mail",
		"/sweep":    night + " > workflow cleanup > task sweep",
		"/callback": night,
	}
	if got := o.stop(t, node, traceID); len(got) != 10 {
		t.Errorf("want 4 runs and 6 tasks, got\n%s", strings.Join(got, "\n"))
	}
	for party, want := range parents {
		span := strings.TrimSuffix(strings.TrimPrefix(o.told[party], "00-"+traceID+"-"), "-01 shop=1")
		if got := o.lineage(span); got != want {
			t.Errorf("the parent of %s is %s, want %s", party, got, want)
		}
	}
	for message, want := range map[string]int{"a workflow started": 4, "a workflow ended": 4, "a task ended": 6} {
		lines := slices.DeleteFunc(slices.Collect(strings.Lines(node.Log())), func(line string) bool {
			return !strings.Contains(line, `"msg":"`+message+`","workflowId":"`) || !strings.Contains(line, `"traceId":"`+traceID) ||
				strings.Contains(message, "task") != strings.Contains(line, `"taskId":"`)
		})
		if len(lines) != want {
			t.Errorf("%q is logged with its ids %d times, want %d", message, len(lines), want)
		}
	}
}

func TestWithoutSpansTheStartersContextIsHandedOn(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string]string{"no collector": "01", "not sampled": "00"} {
		t.Run(name, func(t *testing.T) {
			o, options := newOutside(t), harness.Options{}
			if flags == "00" {
				options.Args = []string{"--otlp-endpoint", o.URL}
			}
			node := harness.Start(t, options)
			o.night(t, node, flags)
			if got := o.stop(t, node, traceID); got != nil {
				t.Errorf("exported %q", got)
			}
			if got := slices.Compact(slices.Collect(maps.Values(o.told))); !slices.Equal(got, []string{"00-" + traceID + "-" + starterSpan + "-" + flags + " shop=1"}) {
				t.Errorf("the parties were told %q", o.told)
			}
		})
	}
}

func TestARunBeginsATraceThatOutlivesACrashAndARetry(t *testing.T) {
	t.Parallel()
	o := newOutside(t)
	node := harness.Start(t, harness.Options{Args: []string{"--otlp-endpoint", o.URL}})
	node.Register(order)
	id := node.MustStart("order", nil)
	node.Restart()
	node.Must(http.MethodPost, "/tasks/"+id+"/pack/FAILED_WITH_TERMINAL_ERROR", "{}", nil)
	node.Must(http.MethodPost, "/workflow/"+id+"/retry", nil, nil)
	node.Must(http.MethodPost, "/tasks/"+id+"/pack/COMPLETED", "{}", nil)
	var run model.Workflow
	node.Must(http.MethodGet, "/workflow/"+id, nil, &run)
	want := []string{" > workflow order", " > workflow order > task shop:pack", " > workflow order!", " > workflow order! > task shop:pack!"}
	if got := o.stop(t, node, run.TraceID); !slices.Equal(got, want) {
		t.Errorf("got the spans %q", got)
	}
}

func TestEveryWayOfStartingJoinsTheCallersTrace(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	node.Register(order)
	node.Must(http.MethodPost, "/event", `{"name": "h", "event": "placed", "active": true,
		"actions": [{"action": "start_workflow", "start_workflow": {"name": "order"}}]}`, nil)
	node.Must(http.MethodPost, "/scheduler/schedules", `{"name": "s", "paused": true, "cronExpression": "0 0 1 1 *", "startWorkflowRequest": {"name": "order"}}`, nil)
	const valid = "00-" + traceID + "-" + starterSpan + "-01"
	for _, test := range []struct{ path, body, sent, want string }{
		{"/workflow/order", `{}`, valid, valid},
		{"/workflow/order", `{}`, "00-" + traceID + "-0000000000000000-01", ""},
		{"/workflow/order", `{}`, `"not a trace"`, ""},
		{"/event/publish", `{"event": "placed"}`, valid, valid},
		{"/scheduler/schedules/s/trigger", ``, valid, valid},
		{"/signals", `[{"name": "n", "correlationId": "c", "start": {"name": "order"}}]`, valid, valid},
	} {
		request, _ := http.NewRequest(http.MethodPost, node.API()+test.path, strings.NewReader(test.body))
		request.Header.Set("Traceparent", test.sent)
		if _, err := send(request); err != nil {
			t.Fatal(err)
		}
		var tasks []model.Task
		harness.Eventually(t, func() error {
			if node.Must(http.MethodGet, "/tasks/poll/batch/shop:pack", nil, &tasks); len(tasks) == 0 {
				return fmt.Errorf("%s started nothing", test.path)
			}
			return nil
		})
		if tasks[0].Traceparent != test.want {
			t.Errorf("%s with %s: the task has %q", test.path, test.sent, tasks[0].Traceparent)
		}
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--otlp-endpoint=127.0.0.1:4318", "--trace-ratio=1.5", "--metric-names=-1"} {
		name, _, _ := strings.Cut(flag, "=")
		if output, err := harness.Command(t, "serve", "--listen", "127.0.0.1:0", flag).CombinedOutput(); err == nil || !strings.Contains(string(output), name+" must") {
			t.Errorf("%s: %v: %s", flag, err, output)
		}
	}
}
