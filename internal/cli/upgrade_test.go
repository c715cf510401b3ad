package cli_test

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/cli"
)

func TestRunsAreUpgraded(t *testing.T) {
	t.Parallel()
	n := serve(t)
	n.apply(cart)
	first, second := n.start("cart"), n.start("cart")
	n.apply(`name: cart
version: 2
tasks:
  - {name: greet, taskReferenceName: greet, type: NOOP}
  - {name: item, taskReferenceName: item, type: PULL_WORKFLOW_MESSAGES, inputParameters: {name: item}}
`)
	n.call("upgrade", first, "--version=3").exits(cli.ExitFailure, `version: 3`)
	n.call("upgrade", first, "--version=2", "--dry-run").exits(0, `^would upgrade .* from version 1 to 2\n.*: greet$`)
	n.call("upgrade", first, "--version=2").exits(0, `^upgraded .* from version 1 to 2`)
	n.call("upgrade", first, "--version=2").exits(0, `is at version 2 already`)
	n.call("rollout", "create", "fix", "--workflow=cart").exits(cli.ExitUsage, `--version`)
	n.call("rollout", "create", "fix", "--workflow=cart", "--version=2", "--wait").exits(0, `^fix +cart +version 2 +100 +DONE +0 +SAME=1 UPGRADED=1$`)
	if version := n.get(second).WorkflowVersion; version != 2 {
		t.Errorf("the rollout has left a run at version %d", version)
	}
}
