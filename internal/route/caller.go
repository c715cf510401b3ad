package route

import (
	"slices"

	"github.com/attacca-engine/attacca/model"
)

// Caller is the key or the person that sent a request. A nil Caller, as while keys are off, may do everything.
// It is shared between requests, so nothing may change it.
type Caller struct {
	// Keys is never empty, and all have the caller's name. A person has one for each role that their groups give them.
	Keys []model.Key
	// Person is true of one whom the identity provider signed in.
	Person bool
	Groups []string
}

// Name is empty while keys are off.
func (c *Caller) Name() string {
	if c == nil {
		return ""
	}
	return c.Keys[0].Name
}

// KeyIn returns the key with the caller's highest role in a namespace, or nil if there is none.
func (c *Caller) KeyIn(namespace string) (best *model.Key) {
	for i := 0; c != nil && i < len(c.Keys); i++ {
		if key := &c.Keys[i]; key.Reaches(namespace) && (best == nil || key.Role.Includes(best.Role)) {
			best = key
		}
	}
	return best
}

// Reaches reports whether the caller has any role in a namespace.
func (c *Caller) Reaches(namespace string) bool { return c == nil || c.KeyIn(namespace) != nil }

// ReachesAll reports whether the caller has at least a role in every namespace, present and future.
func (c *Caller) ReachesAll(role model.Role) bool {
	return c == nil || slices.ContainsFunc(c.Keys, func(key model.Key) bool { return key.Namespaces == nil && key.Role.Includes(role) })
}

// Namespaces lists by name those that the caller is limited to. It is nil for one who reaches all.
func (c *Caller) Namespaces() (names []string) {
	if c.ReachesAll(model.RoleViewer) {
		return nil
	}
	for _, key := range c.Keys {
		names = append(names, key.Namespaces...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// OnlyNamespace returns the namespace of a caller who has exactly one, and otherwise "".
func (c *Caller) OnlyNamespace() (only string) {
	for i := 0; c != nil && i < len(c.Keys); i++ {
		names := c.Keys[i].Namespaces
		if len(names) != 1 || only != "" && only != names[0] {
			return ""
		}
		only = names[0]
	}
	return only
}
