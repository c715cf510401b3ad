package definition

import (
	"errors"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/cli/document"
	"github.com/attacca-engine/attacca/internal/core/agent"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// isAgent reports whether a document is an agent's config. That is deployed, not applied.
func isAgent(source *document.Document) bool {
	object, _ := source.Value.(*jsonv.Object)
	return hasAny(object, "name") && hasAny(object, "model", "agents", "instructions") && kindOf(object) == nil
}

// CheckAgents returns the reasons for which agents' configs do not compile.
func CheckAgents(sources []*document.Document) (faults []error) {
	for _, source := range sources {
		config, err := source.JSON()
		if err == nil {
			_, err = agent.Compile(config)
		}
		violations, _ := errors.AsType[fault.Violations](err)
		for _, v := range violations {
			path := strings.TrimPrefix(v.Path, "agentConfig.")
			faults = append(faults, source.Errorf(path, "%s: %s", path, v.Message))
		}
		if err != nil && violations == nil {
			faults = append(faults, source.Errorf("", "%w", err))
		}
	}
	return faults
}
