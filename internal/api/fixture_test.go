package api

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/attacca-engine/attacca/internal/access/audit"
	"github.com/attacca-engine/attacca/internal/access/auth"
	"github.com/attacca-engine/attacca/internal/api/conductor"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/feature/agent"
	"github.com/attacca-engine/attacca/internal/feature/alert"
	"github.com/attacca-engine/attacca/internal/feature/approval"
	"github.com/attacca-engine/attacca/internal/feature/attention"
	"github.com/attacca-engine/attacca/internal/feature/event"
	"github.com/attacca-engine/attacca/internal/feature/file"
	"github.com/attacca-engine/attacca/internal/feature/job"
	"github.com/attacca-engine/attacca/internal/feature/notify"
	"github.com/attacca-engine/attacca/internal/feature/partition"
	"github.com/attacca-engine/attacca/internal/feature/rollout"
	"github.com/attacca-engine/attacca/internal/feature/schedule"
	"github.com/attacca-engine/attacca/internal/feature/signal"
	"github.com/attacca-engine/attacca/internal/feature/testrun"
	"github.com/attacca-engine/attacca/internal/feature/vectors"
	"github.com/attacca-engine/attacca/internal/feature/webhook"
	"github.com/attacca-engine/attacca/internal/feature/workers"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/observe/explain"
	"github.com/attacca-engine/attacca/internal/observe/stats"
	"github.com/attacca-engine/attacca/internal/observe/telemetry"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/internal/task/outbound"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

// fixture is the API over a real engine and its features, with a store in memory.
type fixture struct {
	*api
	t   testing.TB
	log bytes.Buffer
	// before, if set, runs ahead of each handler, and an error of its takes the handler's place.
	before func(*route.Request) error
	// onClaim, if set, is called once a claim of tasks is committed.
	onClaim atomic.Pointer[context.CancelFunc]
	// handled counts the handlers that the last request reached.
	handled atomic.Int64
}

// newFixture has no key, and checks no origin. It serves more besides the real routes.
func newFixture(t testing.TB, more ...route.Route) *fixture {
	f := &fixture{t: t}
	db, err := sqlite.OpenMemory(t.Context())
	f.ok(err)
	rules, err := outbound.Parse([]string{"*", "hooks.example"}, nil)
	f.ok(err)
	quiet := slog.New(slog.DiscardHandler)
	definitions := catalog.New(db, catalog.Options{Now: func() int64 { return 7 }, SecretKey: []byte("k")})
	options := engine.Options{Store: db, Catalog: definitions, Logger: quiet}
	e := engine.New(options)
	reader, host := view.New(db, e), feature.NewHost(e, options)
	meters, err := telemetry.New(t.Context(), telemetry.Settings{}, "1.2", quiet)
	f.ok(err)
	entryStore := store.EntryStore{Store: db, CommitEntries: e.CommitEntries}
	access := &Access{Service: auth.Service{Keys: auth.NewKeyring(entryStore), NoAuth: true}, Audit: audit.Log{Store: entryStore}, Outbound: rules, TaskType: reader.TaskType}

	sums, explainer := stats.Reader{Engine: e, Store: db}, explain.Explainer{Engine: e, Store: db}
	events := event.New(host, event.Options{})
	notifier, scheduler := notify.New(host, notify.Options{}), schedule.New(host)
	routes := slices.Concat(more, conductor.Routes(conductor.Options{Engine: e, View: reader, Catalog: definitions}),
		access.Routes(), access.Audit.Routes(), meters.Routes(), sums.Routes(), explainer.Routes(), testrun.New(options, e).Routes(),
		events.Routes(), webhook.New(host, events, webhook.Options{}).Routes(), notifier.Routes(), scheduler.Routes(), rollout.New(host).Routes(), signal.New(host).Routes(),
		job.New(host, scheduler).Routes(), partition.New(host).Routes(), workers.New(host, e.Queues, e.Tasks).Routes(), approval.New(host, reader).Routes(),
		vectors.New(host, func(int) {}).Routes(),
		agent.New(host, e, reader).Routes(), attention.New(host, sums).Routes(), file.New(host, file.Options{Store: db}).Routes(), alert.New(host, alert.Options{Notifier: notifier, Scheduler: scheduler, Explainer: explainer}).Routes())
	for i := range routes {
		routes[i].Handle = f.watched(routes[i].Handle)
	}
	f.api = New(Options{
		Routes: routes, Access: access, Version: "1.2", Instance: "node", Settings: map[string]string{"listen": "here"},
		Logger: slog.New(slog.NewTextHandler(&f.log, nil)),
	}).(*api)
	e.Hooks.Claimed.Add(func([]*state.Task) {
		if hook := f.onClaim.Load(); hook != nil {
			(*hook)()
		}
	})
	e.Launch()
	t.Cleanup(func() {
		e.Stop(0)
		notifier.Close()
		f.ok(db.Close())
	})
	return f
}

func (f *fixture) watched(handle func(*route.Request) error) func(*route.Request) error {
	return func(r *route.Request) error {
		f.handled.Add(1)
		if f.before != nil {
			if err := f.before(r); err != nil {
				return err
			}
		}
		return handle(r)
	}
}

func (f *fixture) ok(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// request reads "METHOD target" or "METHOD target | body".
func request(line string) *http.Request {
	head, body, _ := strings.Cut(line, " | ")
	method, target, _ := strings.Cut(head, " ")
	r := httptest.NewRequest(method, target, strings.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	return r
}

func (f *fixture) send(r *http.Request) *httptest.ResponseRecorder {
	f.handled.Store(0)
	reply := httptest.NewRecorder()
	f.ServeHTTP(reply, r)
	return reply
}

// must returns the body of a reply that has to be a 200.
func (f *fixture) must(line string) string {
	f.t.Helper()
	reply := f.send(request(line))
	if reply.Code != http.StatusOK {
		f.t.Fatalf("%.200s: %d %s", line, reply.Code, reply.Body)
	}
	return reply.Body.String()
}

// define registers a workflow of one worker's task, whose type has the same name and whose reference is r.
func (f *fixture) define(name string) {
	f.t.Helper()
	f.must(fmt.Sprintf(`PUT /api/metadata/workflow | [{"name":%q,"tasks":[{"name":%[1]q,"taskReferenceName":"r"}]}]`, name))
}

// begin starts a run of such a workflow, and returns its id and its task's.
func (f *fixture) begin(name string) (runID, taskID string) {
	f.t.Helper()
	f.define(name)
	runID = f.must(fmt.Sprintf(`POST /api/workflow | {"name":%q}`, name))
	var run model.Workflow
	f.ok(wire.Decode([]byte(f.must("GET /api/workflow/"+runID)), &run))
	return runID, run.Tasks[0].TaskID
}

func result(runID, taskID, status string) string {
	return fmt.Sprintf(` | {"workflowInstanceId":%q,"taskId":%q,"status":%q}`, runID, taskID, status)
}

// brief is a reply as "status type body".
func brief(reply *httptest.ResponseRecorder) string {
	kind := strings.NewReplacer("application/json", "json", "text/plain;charset=UTF-8", "text").Replace(reply.Header().Get("Content-Type"))
	return strings.TrimRight(strconv.Itoa(reply.Code)+" "+kind+" "+reply.Body.String(), " ")
}

// pattern matches a brief reply. In want, … stands for any text, and «name» for an id, which it captures.
func pattern(want string) *regexp.Regexp {
	return regexp.MustCompile("(?s)^" + strings.NewReplacer("…", ".*?", "«", "(?P<", "»", `>[^"]+)`).Replace(regexp.QuoteMeta(want)) + "$")
}

func wantReply(t *testing.T, reply *httptest.ResponseRecorder, want string) {
	t.Helper()
	if got := brief(reply); !pattern(want).MatchString(got) {
		t.Errorf("got  %.1500s\nwant %s", got, want)
	}
	length := strconv.Itoa(reply.Body.Len())
	if reply.Code == http.StatusNoContent || strings.HasPrefix(want, "200 text/plain; version") { // Prometheus's handler gives none
		length = ""
	}
	if got := reply.Header().Get("Content-Length"); got != length {
		t.Errorf("Content-Length is %q, want %q", got, length)
	}
}

// served lists the routes that a router can reach.
func served(n *node) []*route.Route {
	if n == nil {
		return nil
	}
	found := served(n.variable)
	for _, r := range n.routes {
		found = append(found, r)
	}
	for _, next := range n.literals {
		found = append(found, served(next)...)
	}
	return found
}
