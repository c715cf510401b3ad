package cli_test

import (
	"path/filepath"
	"testing"

	"github.com/attacca-engine/attacca/internal/cli"
)

func TestVectorsStayInTheirNamespaceAndInBackups(t *testing.T) {
	t.Parallel()
	data, restored, file := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "backup")
	n := serveFrom(t, data)
	n.apply(`{"name": "store", "tasks": [{"name": "store", "taskReferenceName": "store", "type": "LLM_STORE_EMBEDDINGS",
		"inputParameters": {"index": "a/b", "namespace": "shop", "id": "${workflow.input.id}", "text": "We refund", "embeddings": [1, 2]}}]}`)
	for _, id := range []string{"one", "two"} {
		n.call("start", "store", "--input", `{"id": "`+id+`"}`, "--watch").exits(0)
	}
	n.call("namespaces", "create", "team").exits(0)
	n.call("vectors", "documents", "a/b", "--namespace", "team").exits(cli.ExitFailure, `no vector index "a/b"`)
	launch(t, "backup", file, "--data", data).exits(0)
	launch(t, "restore", file, "--data", restored).exits(0)

	n = serveFrom(t, restored)
	n.call("vectors").exits(0, `^a/b +2 +2 +l2 `)
	n.call("vectors", "documents", "a/b", "--limit", "1").exits(0, `^one +shop .* We refund$`, `^1 of 2; --start 1 `)
	n.call("vectors", "delete", "a/b", "--doc-id", "").exits(cli.ExitFailure, `either --all`)
	n.call("vectors", "delete", "a/b", "--doc-id", "one").exits(0, `^deleted 1 of`)
	n.call("vectors").exits(0, `^a/b +1 `)
	n.call("vectors", "delete", "a/b", "--all").exits(0, `^deleted a/b$`)
	n.call("vectors", "delete", "a/b", "--all").exits(cli.ExitFailure, `no vector index`)
}
