package event_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/feature/event"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/script"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

// patience is only spent by a test that fails.
const patience = time.Minute

// node is a real engine on a real store, some of whose commits can be made to fail.
type node struct {
	*event.Service
	store.Store
	t       testing.TB
	engine  *engine.Engine
	parts   engine.Options
	host    *feature.Host
	brokers *fakeBrokers
	// intercept, if set, sees each entry before its commit, which fails with its error.
	intercept atomic.Pointer[func(state.EntryWrite) error]
}

func newNode(t testing.TB, options event.Options) *node {
	t.Helper()
	db, err := sqlite.Open(context.Background(), t.TempDir(), sqlite.Options{})
	must(t, err)
	n := &node{t: t, Store: db, brokers: &fakeBrokers{}}
	scripts := script.NewPool(script.Options{Timeout: 2 * patience})
	n.parts = engine.Options{
		Store: n, Catalog: catalog.New(db, catalog.Options{Now: db.Now}), Scripts: scripts, Brokers: n.brokers, Logger: slog.New(slog.DiscardHandler),
	}
	n.engine = engine.New(n.parts)
	n.host = feature.NewHost(n.engine, n.parts)
	n.Service = event.New(n.host, options)
	n.engine.Launch()
	n.host.Launch(n.Service)
	t.Cleanup(func() {
		n.engine.Stop(0)
		scripts.Close()
		must(t, db.Close())
	})
	return n
}

func (n *node) Commit(ctx context.Context, batch *store.Batch) (*store.Outcome, error) {
	if intercept := n.intercept.Load(); intercept != nil {
		for _, change := range batch.Changes {
			for _, write := range change.Entries {
				if err := (*intercept)(write); err != nil {
					return nil, err
				}
			}
		}
	}
	return n.Store.Commit(ctx, batch)
}

// failLog makes the store unavailable to the next commit that writes to the log.
func (n *node) failLog() {
	n.intercept.Store(new(func(write state.EntryWrite) error {
		if write.Kind != state.EventLog {
			return nil
		}
		n.intercept.Store(nil)
		return fault.Unavailable("away")
	}))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func decode[T any](t testing.TB, text string) *T {
	t.Helper()
	value := new(T)
	must(t, wire.Decode([]byte(text), value))
	return value
}

func equal[T comparable](t testing.TB, about string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v; want %v", about, got, want)
	}
}

func (n *node) eventually(want string, read func() string) {
	n.t.Helper()
	for deadline := time.Now().Add(patience); read() != want; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			n.t.Fatalf("got %q; want %q", read(), want)
		}
	}
}

func wait(ref string) string {
	return fmt.Sprintf(`{"name": %q, "taskReferenceName": %[1]q, "type": "WAIT"}`, ref)
}

func emit(ref, sink, input string) string {
	return fmt.Sprintf(`{"name": %q, "taskReferenceName": %[1]q, "type": "EVENT", "sink": %q, "inputParameters": {%s}}`, ref, sink, input)
}

func loop(passes int, body string) string {
	return fmt.Sprintf(`{"name": "loop", "taskReferenceName": "loop", "type": "DO_WHILE", "loopCondition": "$.loop.iteration < %d", "loopOver": [%s]}`, passes, body)
}

func action(kind, details string) string {
	return fmt.Sprintf(`{"action": %q, %[1]q: {%s}}`, kind, details)
}

// define takes the members of a definition that follow its name.
func (n *node) define(name, members string) {
	n.t.Helper()
	must(n.t, n.parts.Catalog.SaveWorkflow(n.t.Context(), decode[model.WorkflowDef](n.t, fmt.Sprintf(`{"name": %q, %s}`, name, members)), true))
}

func tasks(list ...string) string { return `"tasks": [` + strings.Join(list, ",") + `]` }

// on creates or replaces an active handler.
func (n *node) on(name, eventName, condition string, actions ...string) {
	n.t.Helper()
	handler := decode[model.EventHandler](n.t, fmt.Sprintf(`{"name": %q, "event": %q, "condition": %q, "active": true, "actions": [%s]}`,
		name, eventName, condition, strings.Join(actions, ",")))
	if n.parts.Catalog.ReplaceHandler(n.t.Context(), handler) != nil {
		must(n.t, n.parts.Catalog.CreateHandler(n.t.Context(), handler))
	}
	n.HandlersChanged()
}

func (n *node) start(name, correlationID string) string {
	n.t.Helper()
	id, err := n.engine.Start(n.t.Context(), &model.StartWorkflowRequest{Name: name, CorrelationID: &correlationID})
	must(n.t, err)
	return id
}

func (n *node) complete(id, ref string) {
	n.t.Helper()
	_, err := n.engine.Tasks.UpdateByRef(n.t.Context(), id, ref, model.TaskCompleted, "", nil)
	must(n.t, err)
}

// deliver hands a message to the handlers as the outbox does, which may be any number of times.
func (n *node) deliver(name, id, payload string) error {
	return engine.Deliver(n.t.Context(), n.engine.Hooks.Event, &state.Event{Name: name, ID: id, Payload: *decode[model.Raw](n.t, payload), Depth: 1})
}

func (n *node) run(id string) *model.Workflow {
	n.t.Helper()
	raw, err := view.New(n.parts.Store, n.engine).Workflow(n.t.Context(), id, true)
	must(n.t, err)
	return decode[model.Workflow](n.t, string(raw))
}

// runs lists a workflow's runs, oldest first.
func (n *node) runs(name string) (runs []*model.Workflow) {
	n.t.Helper()
	refs, err := n.ListRuns(n.t.Context(), store.RunFilter{Name: name})
	must(n.t, err)
	for _, ref := range slices.Backward(refs) {
		runs = append(runs, n.run(ref.ID))
	}
	return runs
}

func (n *node) entries(filter event.Filter) []model.EventLogEntry {
	n.t.Helper()
	var written bytes.Buffer
	var page model.SearchResult[model.EventLogEntry]
	err := cmp.Or(n.Log(n.t.Context(), view.Unmetered{Writer: &written}, filter, 0, 1000), wire.DecodeStored(written.Bytes(), &page))
	must(n.t, err)
	return page.Results
}

// logs waits until the log's entries, sorted, read as "MESSAGE/HANDLER:STATUS ...".
func (n *node) logs(want string) {
	n.t.Helper()
	n.eventually(want, func() string {
		var lines []string
		for _, entry := range n.entries(event.Filter{}) {
			lines = append(lines, fmt.Sprintf("%s/%s:%s", entry.MessageID, entry.Handler, entry.Status))
		}
		slices.Sort(lines)
		return strings.Join(lines, " ")
	})
}

func (n *node) replay(filter event.Filter, want int) {
	n.t.Helper()
	reply, err := n.Replay(n.t.Context(), filter)
	must(n.t, err)
	equal(n.t, "messages replayed", reply.Replayed, want)
}

// Run is the store's, not the feature's.
func (n *node) Run(ctx context.Context, key state.Key) (*state.Run, error) {
	return n.Store.Run(ctx, key)
}
