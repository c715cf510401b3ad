package sim

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/feature/agent"
	"github.com/attacca-engine/attacca/internal/feature/event"
	"github.com/attacca-engine/attacca/internal/feature/partition"
	"github.com/attacca-engine/attacca/internal/feature/rollout"
	"github.com/attacca-engine/attacca/internal/feature/webhook"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

// process is one life of a server.
type process struct {
	name  string
	skew  int64
	slots *engine.Slots
	// A dead process reaches the stores no more, and a frozen one runs nothing.
	dead, stopping bool
	frozenUntil    int64
	// nodes has one for each world, in their order.
	nodes []*node
}

// node is a process's part for one namespace. It is its engine's Runtime and log handler.
type node struct {
	*process
	w        *world
	engine   *engine.Engine
	store    *faultyStore
	catalog  *catalog.Catalog
	view     *view.Reader
	host     *feature.Host
	events   *event.Service
	rollouts *rollout.Service

	partitions *partition.Service
	webhooks   *webhook.Service
	extraServices
	// One that is cut off meets only errors.
	cutUntil int64
	// topics holds the announcements that it has yet to hear.
	topics    []string
	hasTopics chan struct{}
}

// boot starts a process, and returns this world's part of it.
func (w *world) boot() *node {
	w.born++
	p := &process{name: fmt.Sprintf("node%d", w.born), slots: engine.NewSlots(w.slots)}
	if w.shared {
		p.skew = int64(w.between(-20, 20))
	}
	for _, each := range w.worlds {
		p.nodes = append(p.nodes, each.newNode(p))
	}
	w.logf("%s starts", p.name)
	return p.nodes[slices.Index(w.worlds, w)]
}

func (w *world) newNode(p *process) *node {
	n := &node{process: p, w: w, hasTopics: make(chan struct{}, 1)}
	n.store = &faultyStore{Store: w.store, node: n}
	n.catalog = catalog.New(n.store, catalog.Options{Now: n.Now, Shared: w.shared, SecretKey: []byte("key")})
	parts := engine.Options{
		Store: n.store, Catalog: n.catalog, Namespace: w.namespace, Neighbours: p, Quota: w.presentQuota,
		Scripts: scripts{n}, Calls: task.Registry{model.TypeLLMChatComplete: chatModel{n}, model.TypeHTTP: remote{n}, model.TypeHTTPPoll: polled{remote{n}}}, Runtime: n, Logger: slog.New(n), Host: n.name, Zone: time.UTC, Steps: w.steps,
		Slots: p.slots,
	}
	n.engine = engine.New(parts)
	n.host = feature.NewHost(n.engine, parts)
	n.view = view.New(n.store, n.engine)
	n.events = event.New(n.host, event.Options{})
	n.webhooks = webhook.New(n.host, n.events, webhook.Options{})
	agent.New(n.host, n.engine, n.view)
	n.rollouts = rollout.New(n.host)
	n.partitions = partition.New(n.host)
	running := append([]feature.Feature{n.events, n.rollouts}, n.addExtras()...)
	n.engine.Launch()
	n.host.Launch(running...)
	return n
}

func (w *world) crash(n *node) {
	if !n.dead {
		n.dead, n.frozenUntil = true, 0
		w.logf("%s dies", n.name)
	}
	if !n.stopping {
		n.stopping = true
		for _, each := range n.nodes {
			w.spawn(each, func() { each.engine.Stop(0) })
		}
	}
}

// replace crashes a node, and starts another in its place.
func (w *world) replace(n *node) {
	w.crash(n)
	if at := slices.Index(w.live, n); at >= 0 && !w.over {
		w.tally["crash"]++
		for _, next := range w.boot().nodes {
			next.w.live[at] = next
		}
	}
}

// injectNodeFault is the actor that kills, stops, freezes and cuts off nodes.
func (w *world) injectNodeFault() {
	w.sleep(w.between(100, 5000))
	if w.recovering || w.over {
		return
	}
	n, until := oneOf(w.random, w.live...), w.now+int64(oneOf(w.random, 50, 700, 4000, 10_000))
	if n.stopping { // another namespace's actor is at it
		return
	}
	switch w.IntN(5) {
	case 0:
		w.logf("%s freezes for %d ms", n.name, until-w.now)
		w.tally["freeze"]++
		n.frozenUntil = until
	case 1:
		w.logf("%s loses the store for %d ms", n.name, until-w.now)
		w.tally["outage"]++
		n.cutUntil = until
	case 2:
		w.logf("%s shuts down", n.name)
		n.stopping = true
		for _, each := range n.nodes {
			each.engine.Stop(time.Duration(w.between(1, 1000)) * time.Millisecond)
		}
		w.replace(n)
	default:
		w.replace(n)
	}
}

// call makes a request of any node, on that node's time. An error that is neither a refusal nor an outage is a violation.
func (w *world) call(what string, request func(ctx context.Context, e *engine.Engine) error) error {
	n, caller := oneOf(w.random, w.live...), w.current
	caller.node = n
	w.sleep(0)
	w.logf("%s is asked to %s", n.name, what)
	err := request(context.Background(), n.engine)
	caller.node = nil
	if err != nil {
		w.logf("%s does not %s: %v", n.name, what, err)
	}
	if n.stopping && errors.Is(err, context.Canceled) { // the API answers 503
		err = fault.Unavailable("%w", err)
	}
	if err != nil && !fault.IsRefusal(err) && !errors.Is(err, fault.ErrUnavailable) {
		w.fail("no internal error", "%s failed to %s: %v", n.name, what, err)
	}
	return err
}

func (n *node) Now() int64     { return n.w.now + n.skew }
func (n *node) Go(task func()) { n.w.spawn(n, task) }
func (n *node) Uint64() uint64 { return n.w.Uint64() }

func (n *node) Wait(ctx context.Context, signal <-chan struct{}, timeout time.Duration) bool {
	if timeout == 0 {
		return n.w.wait(ctx, signal, never)
	}
	return n.w.wait(ctx, signal, n.w.now+max(timeout.Milliseconds(), 1))
}

func (*node) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
func (n *node) WithAttrs([]slog.Attr) slog.Handler             { return n }
func (n *node) WithGroup(string) slog.Handler                  { return n }

// Handle takes any complaint but that of an injected outage for a violation.
func (n *node) Handle(_ context.Context, record slog.Record) error {
	text, injected := record.Message, false
	record.Attrs(func(attr slog.Attr) bool {
		err, _ := attr.Value.Any().(error)
		text, injected = text+" "+attr.String(), injected || errors.Is(err, errInjected)
		return true
	})
	if !injected {
		n.w.fail("no internal error", "%s logged: %s", n.name, text)
	}
	return nil
}
