package store

import (
	"context"
	"regexp"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/model"
)

// DefaultNamespace is the namespace that every Set has.
const DefaultNamespace = model.DefaultNamespace

// ErrNoNamespace is the error for a namespace that has no store. It is also all that an open store answers once its
// namespace is dropped, even if the name is used again.
var ErrNoNamespace = fault.NotFound("the namespace does not exist")

// Set is a node's stores, one for each namespace. It is safe for concurrent use.
type Set interface {
	// Default returns the store of DefaultNamespace, which is open until the Set closes.
	Default() Store
	// Open opens the store of another namespace and brings its schema up to date, which may take long.
	// The caller closes it, and until then does not open it again.
	Open(ctx context.Context, name string) (Store, error)
	// Create is Open, but first makes an empty store if the namespace has none.
	Create(ctx context.Context, name string) (Store, error)
	// Names lists the namespaces that have a store, in order and without DefaultNamespace.
	Names(ctx context.Context) ([]string, error)
	// Drop deletes a namespace's store, if it has one, even while nodes have it open.
	// It fails with fault.ErrConflict if that has an open run, and no run can start meanwhile.
	Drop(ctx context.Context, name string) error
	// Outdated ends, with the reason as its cause, once a later release has left this one too old for the stores. Writes then fail.
	Outdated() context.Context
	// Close waits for the calls under way, and closes every store.
	Close() error
}

var namespaceName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,63}$`)

// CheckNamespace refuses a name that a Set cannot open, create or drop.
func CheckNamespace(name string) error {
	switch {
	case name == DefaultNamespace:
		return fault.Conflict("the namespace %s always exists", name)
	case !namespaceName.MatchString(name):
		return fault.Invalid("a store's name has 1 to 64 lower-case letters, digits, _ and -, and starts with a letter")
	}
	return nil
}
