// Package engine drives the decider against a store: mailboxes, group commit, long polls, deadlines and messages.
//
// A node holds no truth. Whatever it caches is either immutable or checked by the guards of the next commit,
// and whatever it has yet to do is also a row with a due time.
//
// All waiting, time and randomness go through a Runtime, no lock is held across a wait or a call to the store,
// and map order never reaches a result. That lets package sim run this same code deterministically.
package engine

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/base/cache"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/script"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/internal/store"
	httptask "github.com/attacca-engine/attacca/internal/task/http"
)

// Evaluator runs users' scripts.
type Evaluator interface {
	Eval(ctx context.Context, request script.Request) (jsonv.Raw, error)
	// Detach returns an equal request whose Input is a jsonv.Raw, so that another goroutine can evaluate it.
	Detach(ctx context.Context, request script.Request) (script.Request, error)
}

// Caller makes the request of an HTTP task.
type Caller interface {
	Run(ctx context.Context, input any) httptask.Result
}

// Options are an engine's parts. The first four are required.
type Options struct {
	Store   store.Store
	Catalog *catalog.Catalog
	Scripts Evaluator
	HTTP    Caller

	// Brokers may be nil.
	Brokers Brokers
	// Runtime defaults to goroutines, timers and the store's clock.
	Runtime Runtime
	// ClockJumps has a gap in time count as time that passed, and not as an outage that workers get a grace after.
	ClockJumps bool
	Logger     *slog.Logger
	// Host is the worker id of HTTP tasks.
	Host string
	// Zone is for a WAIT whose time names none. It defaults to the machine's.
	Zone *time.Location
	// ServerVariable answers for the variables that ${NAME} may read.
	ServerVariable func(name string) (string, bool)
	// Steps is decider.Conditions.Steps.
	Steps  int
	Limits limit.Limits
}

// Engine is one node. It is safe for concurrent use between Launch and Stop.
type Engine struct {
	Options
	Hooks  Hooks
	node   int64
	shared bool

	// life ends when the engine has stopped; intake ends earlier, when it stops taking on work.
	life, intake       context.Context
	endLife, endIntake context.CancelFunc
	// loops run for as long as life. errands end by themselves.
	loops, errands *group

	keys      keyMaker
	plans     plans
	runs      *cache.Cache[state.Key, *cachedRun]
	endings   *cache.Cache[state.Key, *state.Run]
	blobs     *cache.Cache[blobKey, *jsonv.Doc]
	mailboxes mailboxes
	committer committer
	courier   courier
	timer     timer
	callers   []*caller
	watchers  watchers

	evaluations evaluations

	// recovered is when the store was last found to be back; away is true while it fails.
	recovered atomic.Int64
	away      atomic.Bool
	downtime  downtime
	// contendedUntil is until when cached headers are checked before use, because other nodes keep changing runs.
	contendedUntil atomic.Int64
	launch         sync.Once
}

var _ service.Engine = (*Engine)(nil)

// New returns an engine that does nothing until Launch.
func New(options Options) *Engine {
	if options.Runtime == nil {
		options.Runtime = realRuntime{options.Store}
	}
	options.Logger, options.Zone = cmp.Or(options.Logger, slog.Default()), cmp.Or(options.Zone, time.Local)
	e := &Engine{
		Options: options, node: int64(options.Runtime.Uint64()>>1 | 1), shared: options.Store.Shared(),
		loops: newGroup(options.Runtime), errands: newGroup(options.Runtime),
		plans: newPlans(), runs: cache.New[state.Key, *cachedRun](48 << 20), blobs: cache.New[blobKey, *jsonv.Doc](256 << 20),
		endings: cache.New[state.Key, *state.Run](2 << 20), committer: newCommitter(), timer: timer{wake: newSignal()},
	}
	e.callers = e.newCallers()
	e.life, e.endLife = context.WithCancel(context.Background())
	e.intake, e.endIntake = context.WithCancel(e.life)
	return e
}

// Launch starts the background work.
func (e *Engine) Launch() {
	e.launch.Do(func() {
		e.recovered.Store(e.now())
		e.downtime.ended.Store(e.now())
		e.loops.Go(e.commitForever)
		e.loops.Go(e.beatForever)
		e.errands.Go(e.takeDueForever)
		for _, c := range e.callers {
			e.errands.Go(func() { e.callForever(c) })
		}
		if e.shared {
			e.loops.Go(func() { e.Store.Listen(e.life, e.heard) })
		}
	})
}

// Drain stops taking on background work, and answers the polls and other calls that are only waiting.
func (e *Engine) Drain() {
	e.endIntake()
	e.committer.sendHome()
}

// Stop drains, gives the work under way up to grace to finish, and returns once every goroutine has ended.
// Whatever is cut short is taken up again from the store.
func (e *Engine) Stop(grace time.Duration) {
	e.Drain()
	if grace > 0 {
		e.errands.Wait(grace)
	}
	e.endLife()
	e.loops.Wait(0)
	e.errands.Wait(0)
}

var errStopped = fault.Unavailable("the server is shutting down")

// Healthy fails while the store does, and once the engine drains.
func (e *Engine) Healthy(context.Context) error {
	if e.intake.Err() != nil {
		return errStopped
	}
	if e.away.Load() {
		return fault.Unavailable("the store cannot be reached")
	}
	return nil
}

func (e *Engine) now() int64 { return e.Runtime.Now() }

func (e *Engine) conditions() decider.Conditions {
	return decider.Conditions{Now: e.now(), Recovered: e.recovered.Load(), Zone: e.Zone, Steps: e.Steps, Limits: e.Limits, WatchTasks: e.Hooks.WatchTasks}
}

// noteStore keeps track of outages, from the result of a write.
func (e *Engine) noteStore(err error) {
	switch {
	case e.life.Err() != nil:
	case errors.Is(err, fault.ErrUnavailable):
		if !e.away.Swap(true) {
			e.downtime.began.Store(e.now())
			e.Logger.Error("the store is unavailable", "error", err)
		}
	case err == nil && e.away.Load():
		e.recovered.Store(e.now())
		e.downtime.storeIsBack(e.now())
		if e.away.Swap(false) {
			e.Logger.Info("the store is available again")
		}
	}
}
