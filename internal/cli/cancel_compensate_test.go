package cli_test

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/cli"
)

func TestAFailedUndoingIsExplainedListedAndMadeGood(t *testing.T) {
	t.Parallel()
	n := serve(t)
	n.apply(`{"name": "order", "tasks": [
		{"name": "hold", "taskReferenceName": "hold", "compensate": {"name": "release", "taskReferenceName": "release", "retryCount": 0}},
		{"name": "pay", "taskReferenceName": "pay"}]}`)
	id := n.start("order")
	n.call("signal", id, "--task", "hold").exits(0)
	n.call("compensate", id).exits(cli.ExitFailure, `still RUNNING`)
	n.call("cancel", id, "--reason", "too dear", "--grace", "10s").exits(0, `^cancelled `+id+`$`)
	n.expect(id, "RUNNING hold:COMPLETED pay:CANCELED release:SCHEDULED")
	n.call("explain", id).exits(0, `UNDOING .*will end TERMINATED`, `release .*NO_POLLER`)

	n.call("signal", id, "--task", "release", "--status", "FAILED").exits(0)
	n.call("attention").exits(0, `^COMPENSATION_FAILED +order +1 .* `+id+` +the undoing release is FAILED`)
	n.call("compensate", id, "--skip", "release").exits(0, `^compensating `+id+`$`)
	n.call("get", id).exits(0, `^Compensation +COMPLETED$`, `^Reason +too dear$`, `^hold .* undone$`, `^release .*SKIPPED`)
	n.call("attention").exits(0, `^nothing needs attention$`)
}
