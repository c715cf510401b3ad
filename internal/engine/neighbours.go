package engine

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/catalog"
)

// Neighbours finds the engines of a node's other namespaces.
type Neighbours interface {
	// Engine returns a launched engine. It fails with fault.ErrNotFound only if there is no such namespace, on any node.
	Engine(ctx context.Context, namespace string) (*Engine, error)
}

// Namespace returns the name of the engine's namespace.
func (e *Engine) Namespace() string { return e.namespace }

// Neighbour returns the engine of a namespace, which may be this one. One that does not exist is a fault.ErrNotFound.
func (e *Engine) Neighbour(ctx context.Context, namespace string) (*Engine, error) {
	switch {
	case namespace == e.namespace:
		return e, nil
	case e.options.Neighbours == nil:
		return nil, fault.NotFound("no such namespace: %.100s", namespace)
	}
	return e.options.Neighbours.Engine(ctx, namespace)
}

// Sharer returns the engine of a namespace that lets this one use a workflow, as of now. Its own namespace always does.
// A namespace or a workflow that does not exist gets the same refusal as one that is not shared.
func (e *Engine) Sharer(ctx context.Context, namespace, workflow string) (*Engine, error) {
	owner, err := e.Neighbour(ctx, namespace)
	switch {
	case errors.Is(err, fault.ErrNotFound):
		return nil, notShared(namespace, workflow, e.namespace)
	case err != nil || owner == e:
		return owner, err
	}
	view, err := owner.catalog.Fresh(ctx)
	if err == nil {
		err = owner.checkShared(ctx, view, workflow, e.namespace)
	}
	if err != nil {
		return nil, err
	}
	return owner, nil
}

// checkShared refuses a caller that the workflow's latest version does not name.
func (n *node) checkShared(ctx context.Context, view *catalog.View, workflow, caller string) error {
	latest, err := view.Workflow(ctx, workflow, nil)
	if errors.Is(err, fault.ErrNotFound) || err == nil && !latest.IsSharedWith(caller) {
		return notShared(n.namespace, workflow, caller)
	}
	return err
}

func notShared(owner, workflow, caller string) error {
	return fault.Invalid("workflow %.200s of the namespace %.100s is not shared with %s", workflow, owner, caller)
}
