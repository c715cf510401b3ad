package auth

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/model"
)

const maxTaskTypes = 100

var namePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.@-]{0,99}$`)

func check(key model.Key) error {
	var broken fault.Violations
	broken.Need(namePattern.MatchString(key.Name), "name", "must be 1 to 100 letters, digits, '_', '.', '@' or '-', and begin with a letter or digit")
	broken.Need(model.Known(key.Role), "role", "must be viewer, worker, operator or admin")
	broken.Need(len(key.TaskTypes) == 0 || key.Role == model.RoleWorker, "taskTypes", "only a worker's key can be limited to task types")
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

// WorksOn reports whether a key's task types take in a type.
func WorksOn(key *model.Key, taskType string) bool {
	return len(key.TaskTypes) == 0 || slices.ContainsFunc(key.TaskTypes, func(allowed string) bool {
		prefix, open := strings.CutSuffix(allowed, "*")
		return allowed == taskType || open && strings.HasPrefix(taskType, prefix)
	})
}
