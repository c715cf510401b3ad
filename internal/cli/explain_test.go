package cli_test

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/cli"
	"github.com/attacca-engine/attacca/model"
)

func TestExplain(t *testing.T) {
	n := serveWaits(t)
	id := n.start("waits")
	n.call("pause", id).exits(0)
	n.call("explain", id).exits(0, `^TASK +CAUSE +UNTIL +DETAIL$`, `^ +PAUSED +the run is paused`, `^a +SIGNAL +it has no duration`)
	var entries []model.Explanation
	n.call("explain", id, "--json").exits(0).decode(&entries)
	equal(t, "the last cause", entries[1].Cause, model.CauseSignal)

	n.call("terminate", id).exits(0)
	n.call("explain", id).exits(0, `^the run is TERMINATED, and waits for nothing$`)
	n.call("explain", "absent").exits(cli.ExitFailure, `^attacca: .*absent`)
}
