package auth

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/access/namespace"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

const (
	maxTaskTypes  = 100
	maxNamespaces = 100
	// latestExpiry is the end of the year 9999.
	latestExpiry = 253_402_300_799_999
)

var namePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.@-]{0,99}$`)

func check(key model.Key) error {
	var broken fault.Violations
	broken.Need(namePattern.MatchString(key.Name), "name", "must be 1 to 100 letters, digits, '_', '.', '@' or '-', and begin with a letter or digit")
	broken.Need(model.Known(key.Role), "role", "must be viewer, worker, operator or admin")
	broken.Need(len(key.TaskTypes) == 0 || key.Role == model.RoleWorker, "taskTypes", "only a worker's key can be limited to task types")
	broken.Need(key.Expires == 0 || key.Expires > key.CreateTime && key.Expires <= latestExpiry, "expires", "must be a time to come, in milliseconds since 1970")
	broken = append(broken, checkNamespaces(key.Namespaces)...)
	if len(key.TaskTypes) > maxTaskTypes {
		return append(broken, fault.Violation{Path: "taskTypes", Message: fmt.Sprintf("lists %d types, and the limit is %d", len(key.TaskTypes), maxTaskTypes)})
	}
	for i, taskType := range key.TaskTypes {
		path := fmt.Sprintf("taskTypes[%d]", i)
		broken.Need(taskType != "", path, "must not be empty")
		broken = append(broken, validate.Name(path, taskType)...)
	}
	return broken.Err()
}

// checkNamespaces does not ask that they exist, so that a key can be made before its namespace.
func checkNamespaces(names []string) (broken fault.Violations) {
	if len(names) > maxNamespaces {
		return fault.Violations{{Path: "namespaces", Message: fmt.Sprintf("lists %d, and the limit is %d", len(names), maxNamespaces)}}
	}
	broken.Need(names == nil || len(names) > 0, "namespaces", "must not be empty: leave it out for a key of all namespaces")
	for i, name := range names {
		broken.Need(namespace.ValidName(name), fmt.Sprintf("namespaces[%d]", i), namespace.NameRule)
	}
	return broken
}

// manages reports whether a caller is an admin wherever a key reaches.
func manages(caller *route.Caller, key model.Key) bool {
	return caller.ReachesAll(model.RoleAdmin) || key.Namespaces != nil && !slices.ContainsFunc(key.Namespaces, func(name string) bool {
		own := caller.KeyIn(name)
		return own == nil || own.Role != model.RoleAdmin
	})
}

// managesStill asks the stored keys, which a node's memory may lag behind. Otherwise a key that has just been revoked,
// or has lost a deleted namespace, could leave a successor.
func managesStill(caller *route.Caller, stored []storedKey, key model.Key) bool {
	return caller == nil || caller.Person || slices.ContainsFunc(stored, func(own storedKey) bool {
		return own.Name == caller.Name() && manages(&route.Caller{Keys: []model.Key{own.Key}}, key)
	})
}

// WorksOn reports whether a key's task types take in a type.
func WorksOn(key *model.Key, taskType string) bool {
	return len(key.TaskTypes) == 0 || slices.ContainsFunc(key.TaskTypes, func(allowed string) bool {
		prefix, open := strings.CutSuffix(allowed, "*")
		return allowed == taskType || open && strings.HasPrefix(taskType, prefix)
	})
}
