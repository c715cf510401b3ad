package cli_test

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/cli"
)

// in returns the node as one namespace sees it.
func (n *node) in(namespace string) *node {
	return &node{command: n.command, data: n.data, url: n.url + "/ns/" + namespace}
}

func TestNamespacesAreMadeChangedAndRemoved(t *testing.T) {
	t.Parallel()
	n := serve(t)
	n.call("namespaces", "create", "dispatch", "--retain=30d", "--grant-env=A,B", "--grant-env=C", "--grant-python", "--description=Couriers").exits(0, `^Made`)
	n.call("namespaces", "create", "Dispatch").exits(cli.ExitFailure, `name: must be 1 to 40`)
	n.call("namespaces", "update", "dispatch", "--max-open-runs=5").exits(0)
	n.call("namespaces", "list").exits(0, `^default +- +- +- +all`, `^dispatch +30d +5 +- +env=A,B,C python +Couriers`)
	n.call("namespaces", "update", "dispatch", "--grant-env=", "--no-grant-python", "--retain=").exits(0)
	n.call("namespaces", "get", "dispatch").exits(0, `^dispatch +- +5 +- +- +Couriers`)
	n.call("namespaces", "delete", "dispatch").exits(cli.ExitFailure, `--confirm dispatch`)
	n.call("namespaces", "delete", "dispatch", "--confirm=dispatch").exits(0)
	n.call("list", "--namespace=dispatch").exits(cli.ExitFailure, `no such namespace: dispatch`)
}

func TestAnAddressLimitsKeysToItsNamespace(t *testing.T) {
	t.Parallel()
	n := serve(t, "--no-auth")
	n.call("namespaces", "create", "dispatch").exits(0)
	n.call("keys", "create", "root", "--role=admin").exits(0, `namespaces: all;`)
	n.call("keys", "create", "shop", "--role=viewer", "--namespace=default").exits(0)
	n.in("dispatch").call("keys", "create", "ci", "--role=admin").exits(0, `namespaces: dispatch;`)
	n.in("dispatch").call("keys", "revoke", "shop").exits(cli.ExitFailure, `no key named shop reaches`)
}

func TestCommandsWorkInANamespace(t *testing.T) {
	n := serve(t)
	t.Setenv("ATTACCA_NAMESPACE", "dispatch")
	n.call("namespaces", "create", "dispatch").exits(0)
	t.Setenv("ATTACCA_NAMESPACE", "")
	n.in("dispatch").apply(twoWaits)
	id := n.start("waits", "--namespace=dispatch")
	n.call("get", id).exits(cli.ExitFailure)
	n.call("get", id, "--namespace=../x").exits(cli.ExitUsage, `--namespace must be`)
	n.in("default").call("get", id, "--namespace=dispatch").exits(cli.ExitUsage, `give one`)

	t.Setenv("ATTACCA_NAMESPACE", "dispatch")
	n.call("get", id).exits(0, `attacca signal .* --server `+n.url+`/ns/dispatch$`)
	n.call("get", id, "--namespace=default").exits(cli.ExitFailure)
	n.in("default").call("get", id).exits(cli.ExitFailure)
}
