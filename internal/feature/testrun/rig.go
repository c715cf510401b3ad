package testrun

import (
	"context"
	"net/http"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/internal/task"
)

// Rig turns a node into the private one of attacca test. That keeps its runs in memory, does not listen, exports
// nothing, and does only the work that a request or a due row sets off.
type Rig struct {
	// Calls is given the real ones, and returns those to use.
	Calls func(task.Registry) task.Registry
	// Mocked is engine.Hooks.Mocked.
	Mocked func(*state.Task) bool
	// Now is the clock of scripts.
	Now func() int64
	// Launched is called once the node can be used.
	Launched func(Node)
}

// Node is what a test drives.
type Node struct {
	Handler http.Handler
	Engine  *engine.Engine
	Store   store.Store
}

type rigKey struct{}

// WithRig returns a context under which package server opens a private node, as engine.WithRuntime does for its clock.
func WithRig(ctx context.Context, rig *Rig) context.Context {
	return context.WithValue(ctx, rigKey{}, rig)
}

// RigIn returns the Rig of [WithRig], or nil.
func RigIn(ctx context.Context) *Rig {
	rig, _ := ctx.Value(rigKey{}).(*Rig)
	return rig
}

// OpenStores returns a set in memory, which has only the default namespace.
func OpenStores(ctx context.Context) (store.Set, error) {
	home, err := sqlite.OpenMemory(ctx)
	return memorySet{ownStore{home}}, err
}

type ownStore struct{ *sqlite.Store }

func (ownStore) Shared() bool { return false }

type memorySet struct{ home store.Store }

var errOneNamespace = fault.Invalid("a test has only one namespace")

func (s memorySet) Default() store.Store                              { return s.home }
func (memorySet) Open(context.Context, string) (store.Store, error)   { return nil, store.ErrNoNamespace }
func (memorySet) Create(context.Context, string) (store.Store, error) { return nil, errOneNamespace }
func (memorySet) Names(context.Context) ([]string, error)             { return nil, nil }
func (memorySet) Drop(context.Context, string) error                  { return errOneNamespace }
func (memorySet) Outdated() context.Context                           { return context.Background() }
func (s memorySet) Close() error                                      { return s.home.Close() }
