package decider

import (
	"slices"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/validate"
)

func memberNames[T any](table []field[T]) (names []string) {
	for _, field := range table {
		names = append(names, field.name)
	}
	return names
}

func TestValidateKnowsWhatExpressionsCanRead(t *testing.T) {
	if got := memberNames(workflowFields); !slices.Equal(got, validate.WorkflowMembers) {
		t.Errorf("a workflow has %v", got)
	}
	if got := memberNames(attemptFields); !slices.Equal(got, validate.TaskMembers) {
		t.Errorf("a task has %v", got)
	}
}
