package feature

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/model"
)

type node struct {
	*Host
	t      *testing.T
	engine *engine.Engine
	log    bytes.Buffer
}

// unrouted is a broker with no queue for any event.
type unrouted struct{ broker.Provider }

func (unrouted) Publish(context.Context, string, broker.Message) error { return broker.ErrUnrouted }

type brokers struct{ broker.Providers }

func (brokers) Provider(string) (broker.Provider, error) { return unrouted{}, nil }

// newNode returns a node whose engine has not been launched.
func newNode(t *testing.T) *node {
	n := &node{t: t}
	db, err := sqlite.OpenMemory(t.Context())
	n.ok(err)
	parts := engine.Options{
		Store: db, Catalog: catalog.New(db, catalog.Options{Now: db.Now}), Brokers: brokers{}, Logger: slog.New(slog.NewTextHandler(&n.log, nil)),
	}
	n.engine = engine.New(parts)
	n.Host = NewHost(n.engine, parts)
	t.Cleanup(func() {
		n.engine.Stop(0)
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

// join adds one user to every hook. It sends the name of each that is called.
func (n *node) join(user string, called chan<- string) {
	note := func(hook string) { called <- user + " " + hook }
	n.Hooks.Event.Add(func(context.Context, *state.Event) error { note("Event"); return nil })
	n.Hooks.EarlyOutcome.Add(func(context.Context, *state.EarlyOutcome) error { note("EarlyOutcome"); return nil })
	n.Hooks.Unrouted.Add(func(context.Context, *state.Event) error { note("Unrouted"); return nil })
	n.Hooks.Claimed.Add(func([]*state.Task) { note("Claimed") })
	n.Hooks.Polled.Add(func(string, int) { note("Polled") })
	n.OnDue("test", func(state.EntryRef) { note("Due") })
	n.OnDue("other", func(state.EntryRef) { n.t.Error("the hook of another kind was called") })
	n.Hooks.Observers.Add(func(graph.Source, decider.Transition) []state.EntryWrite {
		note("Observers")
		return nil
	})
	n.Hooks.Trace.Add(func(starter *state.Trace) *state.Trace {
		return &state.Trace{ID: cmp.Or(starter, new(state.Trace)).ID + strings.Repeat(user, 16)}
	})
	n.Hooks.Starting.Add(func(context.Context, *catalog.View, string, string) ([]decider.Command, func() []state.EntryWrite, error) {
		signal := &decider.Deliver{Signals: []*model.Signal{{Name: user}}}
		return []decider.Command{signal}, func() []state.EntryWrite {
			return []state.EntryWrite{{Entry: state.Entry{EntryRef: state.EntryRef{Kind: "start", ID: user}, Body: []byte(signal.Answers[0].Verdict)}}}
		}, nil
	})
}

func TestEveryHookCallsBothOfItsUsers(t *testing.T) {
	n, called, ctx := newNode(t), make(chan string, 1000), t.Context()
	n.join("a", called)
	n.join("b", called)
	n.engine.Launch()

	request := new(model.StartWorkflowRequest)
	n.ok(wire.Decode([]byte(`{"name": "w", "workflowDef": {"name": "w", "tasks": [
		{"name": "tell", "taskReferenceName": "tell", "type": "EVENT", "sink": "amqp_exchange:nowhere"},
		{"name": "work", "taskReferenceName": "work"}]}}`), request))
	id, err := n.engine.Start(ctx, request)
	n.ok(err)
	_, err = n.engine.Queues.Poll(ctx, queue.Poll{TaskTypes: []string{"work"}, Count: 1, Timeout: 30 * time.Second})
	n.ok(err)
	due := state.EntryWrite{Entry: state.Entry{EntryRef: state.EntryRef{Kind: "test", ID: "due"}, Due: n.Now()}}
	n.ok(n.CommitMessages([]state.EntryWrite{due}, &state.Message{Event: &state.Event{Name: "e"}}, &state.Message{EarlyOutcome: &state.EarlyOutcome{Token: "t"}}))

	missing := map[string]bool{}
	for _, hook := range strings.Fields("Event EarlyOutcome Unrouted Claimed Polled Due Observers") {
		missing["a "+hook], missing["b "+hook] = true, true
	}
	for timeout := time.After(30 * time.Second); len(missing) > 0; {
		select {
		case call := <-called:
			delete(missing, call)
		case <-timeout:
			t.Fatalf("never called: %v", missing)
		}
	}
	run, err := n.Header(ctx, id)
	if n.ok(err); run.Trace.ID != strings.Repeat("a", 16)+strings.Repeat("b", 16) {
		t.Errorf("the trace %s did not pass through both users in order", run.Trace.ID)
	}
	for _, user := range []string{"a", "b"} {
		entry, err := n.Store.Entry(ctx, state.EntryRef{Kind: "start", ID: user})
		if n.ok(err); string(entry.Body) != string(model.SignalAccepted) {
			t.Errorf("the start committed %q for %s", entry.Body, user)
		}
	}
}

// running is a feature that is only its Run.
type running struct {
	Feature
	run func(ctx context.Context) error
}

func (r running) Run(ctx context.Context) error { return r.run(ctx) }

func TestDrainEndsAFeatureAndStopWaitsForIt(t *testing.T) {
	n := newNode(t)
	n.engine.Launch()
	draining, lastWrite := make(chan struct{}), errors.New("it has not written")
	n.Launch(running{run: func(ctx context.Context) error {
		<-ctx.Done()
		close(draining)
		lastWrite = n.CommitEntries(state.EntryWrite{Entry: state.Entry{EntryRef: state.EntryRef{Kind: "test", ID: "last"}}})
		return ctx.Err()
	}})
	n.engine.Drain()
	<-draining
	n.engine.Stop(time.Minute)
	if n.ok(lastWrite); n.log.Len() > 0 {
		t.Errorf("an orderly stop logged %s", &n.log)
	}
}

func TestAFeatureThatFailsIsLogged(t *testing.T) {
	n := newNode(t)
	n.Engine = inline{}
	n.Launch(running{run: func(context.Context) error { return errors.New("no such folder") }})
	if logged := n.log.String(); !strings.Contains(logged, "feature.running") || !strings.Contains(logged, "no such folder") {
		t.Errorf("it logged %q", logged)
	}
}

// inline does background work at once.
type inline struct{ Engine }

func (inline) Background(task func(intake, life context.Context)) {
	task(context.Background(), context.Background())
}

func TestAnEntryThatFallsDueWhileItIsHandledIsHandledOnceMore(t *testing.T) {
	n := newNode(t)
	n.Engine = inline{}
	var hook func(state.EntryRef)
	var calls []string
	hook = n.InBackground("a test", func(_ context.Context, ref state.EntryRef) error {
		calls = append(calls, "begin")
		if len(calls) == 1 {
			hook(ref)
			hook(ref)
		}
		calls = append(calls, "end")
		return nil
	})
	if hook(state.EntryRef{ID: "a"}); strings.Join(calls, " ") != "begin end begin end" {
		t.Errorf("it was handled as %v", calls)
	}
}
