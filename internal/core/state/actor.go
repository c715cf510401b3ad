package state

import (
	"context"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/model"
)

// Actor is who sends a command. A nil Actor is the server itself, as in a rollout.
type Actor struct {
	// Name is a key's or a person's. It and Role are empty while keys are off.
	Name   string
	Role   model.Role
	Groups []string
	// Handler is true of an event handler, which acts for whoever sent its message and so for nobody in particular.
	Handler bool

	// These describe the request to the audit log. Peer is a host and a port.
	Peer, Method, Path string
}

// EventHandler is the Actor of every handler.
var EventHandler = &Actor{Handler: true}

// unchecked reports whether no key limits the actor.
func (a *Actor) unchecked() bool { return a == nil || a.Name == "" && !a.Handler }

// IsAdmin is true of everyone but a handler while keys are off.
func (a *Actor) IsAdmin() bool { return a.unchecked() || a.Role == model.RoleAdmin }

// IsAmong reports whether the actor counts as one of a task's assignees. A key that is named like a group is not in it.
func (a *Actor) IsAmong(assignees []string) bool {
	return a.unchecked() || slices.ContainsFunc(assignees, func(assignee string) bool {
		if group, isGroup := strings.CutPrefix(assignee, model.GroupPrefix); isGroup {
			return slices.Contains(a.Groups, group)
		}
		return assignee == a.Name
	})
}

type actorKey struct{}

// Into returns a context whose commands are the actor's.
func (a *Actor) Into(ctx context.Context) context.Context {
	return context.WithValue(ctx, actorKey{}, a)
}

// ActorIn returns the actor that a context holds, or nil.
func ActorIn(ctx context.Context) *Actor {
	actor, _ := ctx.Value(actorKey{}).(*Actor)
	return actor
}
