package namespace

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/core/grant"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/eventname"
	"github.com/attacca-engine/attacca/model"
)

// Every node reads the whole list again and again, so each namespace's part is small.
const (
	maxDescriptionBytes = 1000
	maxGrants           = 100
	maxGrantBytes       = 200
)

// NameRule says what ValidName wants.
const NameRule = validate.NamespaceRule

// ValidName reports whether a namespace can have a name.
func ValidName(name string) bool { return validate.IsNamespace(name) }

// Retain returns the age in a namespace's settings, and false if it has none.
func Retain(settings *model.Namespace) (time.Duration, bool) {
	age, err := limit.ParseDuration(settings.Retain)
	return age, err == nil
}

func check(settings model.Namespace) error {
	var broken fault.Violations
	broken.Need(ValidName(settings.Name), "name", NameRule)
	broken.Need(len(settings.Description) <= maxDescriptionBytes, "description", fmt.Sprintf("must be at most %d bytes", maxDescriptionBytes))
	_, isAge := Retain(&settings)
	broken.Need(settings.Retain == "" || isAge && len(settings.Retain) <= 40, "retain", "must be an age such as 12h or 30d")
	broken.Need(settings.MaxOpenRuns >= 0, "maxOpenRuns", "must not be negative")
	broken.Need(settings.StartsPerSecond >= 0, "startsPerSecond", "must not be negative")
	g := settings.Grants
	broken = slices.Concat(broken, checkGrants("grants.events", g.Events), checkGrants("grants.env", g.Env),
		checkGrants("grants.providers", g.Providers), checkGrants("grants.connections", g.Connections))
	for i, pattern := range g.Events[:min(len(g.Events), maxGrants)] {
		broken.Need(grant.NamesBroker(pattern), fmt.Sprintf("grants.events[%d]", i),
			"must begin with a broker and a colon, as in kafka:orders.*. The brokers are "+strings.Join(eventname.Brokers, ", "))
	}
	granted := g.Python || len(g.Events)+len(g.Env)+len(g.Providers)+len(g.Connections) > 0
	broken.Need(!granted || settings.Name != model.DefaultNamespace, "grants", "must be empty: the default namespace has them all")
	return broken.Err()
}

func checkGrants(path string, names []string) (broken fault.Violations) {
	if len(names) > maxGrants {
		return fault.Violations{{Path: path, Message: fmt.Sprintf("lists %d, and the limit is %d", len(names), maxGrants)}}
	}
	for i, name := range names {
		broken.Need(name != "" && len(name) <= maxGrantBytes, fmt.Sprintf("%s[%d]", path, i), fmt.Sprintf("must be 1 to %d bytes", maxGrantBytes))
	}
	return broken
}
