package engine

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine/calls"
	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/publish"
	"github.com/attacca-engine/attacca/model"
)

// Evaluator runs users' scripts.
type Evaluator interface {
	Eval(ctx context.Context, request eval.Request) (jsonv.Raw, error)
	// Detach returns an equal request whose Input is a jsonv.Raw, so that another goroutine can evaluate it.
	Detach(ctx context.Context, request eval.Request) (eval.Request, error)
}

// Options are an engine's parts. The first three are required.
type Options struct {
	Store   store.Store
	Catalog *catalog.Catalog
	Scripts Evaluator

	// Namespace is the one whose store this is, by default "default". Without Neighbours there is no other.
	Namespace  string
	Neighbours Neighbours
	// AdminOnlyIn is decider.Conditions.AdminOnlyIn.
	AdminOnlyIn func(payload []byte) string
	// Slots are shared with the neighbours. By default the engine has its own.
	Slots *Slots
	// Quota, unless nil, returns the namespace's present one. It must be cheap.
	Quota func() state.Quota

	// Calls make the requests of outgoing tasks. A task whose type has none stays in its queue.
	Calls task.Registry
	// Files, unless nil, gives those calls the files of their runs.
	Files func(t *state.Task) task.Files
	// Brokers may be nil.
	Brokers broker.Providers
	// Runtime defaults to goroutines, timers and the store's clock.
	Runtime Runtime
	// ClockJumps has a gap in time count as time that passed, and not as an outage that workers get a grace after.
	ClockJumps bool
	Logger     *slog.Logger
	// Host is the worker id of outgoing tasks.
	Host string
	// Zone is for a WAIT whose time names none. It defaults to the machine's.
	Zone *time.Location
	// ServerVariable answers for the variables that ${NAME} may read.
	ServerVariable func(name string) (string, bool)
	// Steps is decider.Conditions.Steps.
	Steps  int
	Limits limit.Limits
}

// OrDefaults returns the options as New takes them, for whoever shares the engine's clock or logger.
func (o Options) OrDefaults() Options {
	if o.Runtime == nil {
		o.Runtime = realRuntime{o.Store}
	}
	o.Namespace = cmp.Or(o.Namespace, model.DefaultNamespace)
	if o.Slots == nil {
		o.Slots = NewSlots(0)
	}
	o.Scripts = namespaceScripts{o.Scripts, o.Namespace}
	o.Logger, o.Zone = cmp.Or(o.Logger, slog.Default()), cmp.Or(o.Zone, time.Local)
	return o
}

// Engine is one node. It is safe for concurrent use between Launch and Stop.
type Engine struct {
	Hooks  Hooks
	Queues *queue.Queues
	Tasks  *Tasks
	Runs   *Runs
	Plans  *Plans

	*node
	options     Options
	mailboxes   mailboxes
	committer   committer
	outbox      outbox
	throttle    throttle
	timer       timer
	evaluations evaluations
	watchers    watchers
	followers   followers
	calls       *calls.Runner
	// repeatsUntil is until when a start looks its idempotency key up first, because keys are being repeated.
	repeatsUntil atomic.Int64

	endLife, endIntake context.CancelFunc
	launch             sync.Once
}

// New returns an engine that does nothing until Launch.
func New(options Options) *Engine {
	options = options.OrDefaults()
	n := &node{
		id: int64(options.Runtime.Uint64()>>1 | 1), store: options.Store, catalog: options.Catalog, runtime: options.Runtime, logger: options.Logger,
		namespace: options.Namespace, shared: options.Store.Shared(), loops: newGroup(options.Runtime), background: newGroup(options.Runtime),
	}
	e := &Engine{options: options, node: n, Plans: newPlans(n)}
	n.life, e.endLife = context.WithCancel(context.Background())
	n.intake, e.endIntake = context.WithCancel(n.life)
	cache, claims, wake := newRunCache(n.shared), &claims{e}, newSignal()
	e.Runs = &Runs{node: n, cache: cache, plans: e.Plans}
	e.Queues = queue.New(queue.Options{Store: n.store, Clock: n.runtime, Host: claims, Intake: n.intake, Wake: wake.fire})
	e.Tasks = &Tasks{node: n, runs: e.Runs, queues: e.Queues, mailboxes: &e.mailboxes, committer: &e.committer, hooks: &e.Hooks}
	e.mailboxes = mailboxes{e: e, node: n, cache: cache, steps: options.Slots.steps, waiting: map[state.Key][]*job{}}
	e.committer = committer{node: n, cache: cache, queues: e.Queues, claims: claims, outbox: &e.outbox, wake: wake}
	e.outbox = outbox{node: n, hooks: &e.Hooks, cache: cache, mailboxes: &e.mailboxes, committer: &e.committer, create: e.create, neighbour: e.Neighbour, throttle: &e.throttle}
	e.throttle = throttle{e: e, ended: newSignal()}
	e.Hooks.Due.Add(e.receiptDue)
	e.Hooks.Due.Add(e.throttle.markDue)
	e.timer = timer{node: n, hooks: &e.Hooks, mailboxes: &e.mailboxes, outbox: &e.outbox, clockJumps: options.ClockJumps, age: e.age, wake: newSignal()}
	e.timer.deadlines = deadlines{node: n, mailboxes: &e.mailboxes, leased: map[state.TaskAddress]bool{}}
	e.followers = followers{node: n, runs: map[state.Key]*followed{}, wanted: map[interest]int64{}}
	e.evaluations = evaluations{node: n, scripts: options.Scripts, mailboxes: &e.mailboxes}
	e.calls = calls.New(e.registry(), calls.Host{
		Store: n.store, Clock: n.runtime, Queues: e.Queues, Tasks: e.Tasks, Runs: e.Runs, WorkerID: options.Host,
		Namespace: n.namespace, Grants: n.catalog.Grants, Eval: options.Scripts.Eval, Files: options.Files, Slots: options.Slots.calls,
		Intake: n.intake, Life: n.life, Go: n.background.Go, LogFailure: n.logFailureAt,
	})
	return e
}

// registry adds the publishing of EVENT tasks to Calls. An engine with neither calls nor brokers reaches nothing outside.
func (e *Engine) registry() task.Registry {
	if e.options.Calls == nil && e.options.Brokers == nil {
		return nil
	}
	unrouted := func(ctx context.Context, event *state.Event) error { return Deliver(ctx, e.Hooks.Unrouted, event) }
	registry := task.Registry{model.TypeEvent: publish.Call{Brokers: e.options.Brokers, Unrouted: unrouted, Logger: e.logger}}
	maps.Copy(registry, e.options.Calls)
	return registry
}

// age forgets what has not been used since a time, which is that of the last call.
func (e *Engine) age(since int64) {
	e.Runs.cache.age()
	e.Queues.ForgetPolls(since)
	e.followers.forget(since)
}

// Launch starts the background work.
func (e *Engine) Launch() {
	e.launch.Do(func() {
		e.outages.recovered.Store(e.now())
		e.outages.upSince.Store(e.now())
		e.loops.Go(e.committer.run)
		e.loops.Go(e.calls.KeepClaims)
		e.background.Go(e.timer.run)
		e.calls.Launch()
		if e.shared {
			e.loops.Go(func() { e.store.Listen(e.life, e.heard) })
		}
	})
}

func (e *Engine) heard(topic string) {
	if !e.followers.heard(topic) {
		e.Queues.Heard(topic)
	}
}

// Drain stops taking on background work, and answers the polls and other calls that are only waiting.
func (e *Engine) Drain() {
	e.endIntake()
	e.Queues.ReleasePolls()
	e.followers.wakeAll()
}

// Stop drains, gives the work under way up to grace to finish, and returns once every goroutine has ended.
// Whatever is cut short is taken up again from the store.
func (e *Engine) Stop(grace time.Duration) {
	e.Drain()
	if grace > 0 {
		e.background.Wait(grace)
	}
	e.endLife()
	e.loops.Wait(0)
	e.background.Wait(0)
}

// Intake returns a context that ends with Drain.
func (e *Engine) Intake() context.Context { return e.intake }

// ErrStopped is the answer to whatever a node leaves undone because it is stopping.
var ErrStopped = fault.Unavailable("the server is shutting down")

// Healthy fails while the store does, and once the engine drains.
func (e *Engine) Healthy(context.Context) error {
	if e.intake.Err() != nil {
		return ErrStopped
	}
	if e.outages.away.Load() {
		return fault.Unavailable("the store cannot be reached")
	}
	return nil
}
