package cli_test

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/cli"
)

func TestAnUnsetVariableWidensNoCommand(t *testing.T) {
	t.Parallel()
	n := serve(t)
	for _, args := range [][]string{
		{"keys", "create", "packer", "--role=worker", "--task-type"},
		{"keys", "revoke", "packer", "--namespace"},
		{"vectors", "delete", "manuals", "--vector-namespace=bikes", "--doc-id"},
		{"vectors", "delete", "manuals", "--doc-id=7", "--vector-namespace"},
		{"agent", "respond", "id", "--approve", "--task"},
		{"signal", "id", "--task"},
		{"rerun", "id", "--from"},
		{"send", "paid", "--correlation-id=7", "--workflow"},
		{"start", "order", "--namespace"},
	} {
		n.call(append(args, "")...).exits(cli.ExitUsage, args[len(args)-1]+" is empty")
	}
	launch(t, "rekey", "--forget", "--data", t.TempDir(), "--namespace", "").exits(cli.ExitUsage, "--namespace is empty")
}
