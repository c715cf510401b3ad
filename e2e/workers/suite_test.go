package workers

import (
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
)

// Each story has a server of its own.
var stories = map[string]func(*testing.T, rig){
	"tasks": oneWorkerDoesTasks, "stop": aStoppedWorkerHandsBack, "outage": aWorkerOutlastsItsServer, "deploy": deploysWithKeysInANamespace,
	"approvals": approvalsAreAnswered, "files": filesAreStreamed,
}

func TestWorkers(t *testing.T) {
	t.Parallel()
	together(t, languages, func(t *testing.T, program language) {
		command := program(t)
		together(t, stories, func(t *testing.T, story func(*testing.T, rig)) {
			story(t, newRig(t, command, harness.Options{Args: []string{"--max-body", "1MB", "--max-file", "8MB"}}))
		})
	})
}
