package cli_test

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/cli"
)

func TestAConcernIsListedAndDismissed(t *testing.T) {
	t.Parallel()
	n := serve(t)
	n.apply(`{"name": "doomed", "tasks": [{"name": "stop", "taskReferenceName": "stop", "type": "TERMINATE",
		"inputParameters": {"terminationStatus": "FAILED", "terminationReason": "no stock"}}]}`)
	id := n.start("doomed")
	n.call("attention").exits(0, `^RUNS_FAILED +doomed +1 .* `+id+` +no stock$`)
	n.call("dismiss", "runs_failed", "domed").exits(cli.ExitFailure, `lists no RUNS_FAILED named "domed"`)
	n.call("dismiss", "runs_failed", "doomed").exits(0, `^dismissed RUNS_FAILED doomed$`)
	n.call("attention").exits(0, `^nothing needs attention$`)
}
