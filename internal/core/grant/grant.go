// Package grant says what of the server's own settings a namespace may use.
package grant

import (
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/eventname"
	"github.com/attacca-engine/attacca/model"
)

// These start the names of the server's variables that stand in for environment values and secrets.
const (
	EnvPrefix    = "CONDUCTOR_ENV_"
	SecretPrefix = "CONDUCTOR_SECRET_"
)

// Set is one namespace's grants at one moment. The zero value has them all. Each refusal is a fault.ErrInvalid.
type Set struct {
	// limited is nil for a namespace that has them all.
	limited *model.Namespace
}

// Of returns the grants in a namespace's settings.
func Of(settings *model.Namespace) Set {
	if settings.Name == model.DefaultNamespace {
		return Set{}
	}
	return Set{settings}
}

// Event refuses a broker's event that no pattern matches. Other events stay within the namespace.
//
// A wildcard matches only within the name of a topic, subject, queue or exchange. Otherwise "nats:*.maps" would
// take in the subject "payroll" with the queue group "x.maps".
func (s Set) Event(event string) error {
	provider, _ := eventname.Split(event)
	if s.limited == nil || !slices.Contains(eventname.Brokers, provider) {
		return nil
	}
	if patterns := s.limited.Grants.Events; slices.Contains(patterns, event) || matchesAny(patterns, eventname.WithoutOptions(event)) {
		return nil
	}
	return s.refuse("the event "+event, "events")
}

// NamesBroker reports whether a pattern can match any broker's event.
func NamesBroker(pattern string) bool {
	start, _, isOpen := strings.Cut(pattern, "*")
	return slices.ContainsFunc(eventname.Brokers, func(broker string) bool {
		return strings.HasPrefix(start, broker+":") || isOpen && strings.HasPrefix(broker, start)
	})
}

// Variable refuses a variable of the server, by its whole name.
func (s Set) Variable(name string) error {
	if s.limited == nil || matchesAny(s.limited.Grants.Env, name) {
		return nil
	}
	return s.refuse("the server's variable "+name, "env")
}

// Provider refuses one of the server's model providers. Their names match in any case.
func (s Set) Provider(name string) error {
	names := func(pattern string) bool { return matches(strings.ToLower(pattern), strings.ToLower(name)) }
	if s.limited == nil || slices.ContainsFunc(s.limited.Grants.Providers, names) {
		return nil
	}
	return s.refuse("the provider "+name, "providers")
}

// Connection refuses one of the server's named connections to a database.
func (s Set) Connection(name string) error {
	if s.limited == nil || matchesAny(s.limited.Grants.Connections, name) {
		return nil
	}
	return s.refuse("the connection "+name, "connections")
}

// Python refuses the python evaluator.
func (s Set) Python() error {
	if s.limited == nil || s.limited.Grants.Python {
		return nil
	}
	return s.refuse("the python evaluator", "python")
}

func (s Set) refuse(what, grant string) error {
	return fault.Invalid("%.300s is not granted to the namespace %s (grants.%s)", what, s.limited.Name, grant)
}

func matchesAny(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, text) })
}

// matches reads each * as any text. Unlike path.Match it has no other special character, and none that * stops at.
func matches(pattern, text string) bool {
	parts := strings.Split(pattern, "*")
	if len(parts) == 1 {
		return pattern == text
	}
	text, found := strings.CutPrefix(text, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if found {
			_, text, found = strings.Cut(text, part)
		}
	}
	return found && strings.HasSuffix(text, parts[len(parts)-1])
}
