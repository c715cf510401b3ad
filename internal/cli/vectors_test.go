package cli_test

import (
	"path/filepath"
	"testing"

	"github.com/attacca-engine/attacca/internal/cli"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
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
	n.call("vectors", "delete", "a/b").exits(cli.ExitFailure, `either --all`)
	n.call("vectors", "delete", "a/b", "--doc-id", "one").exits(0, `^deleted 1 of`)
	n.call("vectors").exits(0, `^a/b +1 `)
	n.call("vectors", "delete", "a/b", "--all").exits(0, `^deleted a/b$`)
	n.call("vectors", "delete", "a/b", "--all").exits(cli.ExitFailure, `no vector index`)
}

func TestVectorsMoveToPostgreSQLWithTheirMaskedFields(t *testing.T) {
	t.Parallel()
	db, data := pgtest.URL(t), t.TempDir()
	old := serveFrom(t, data)
	old.apply(`{"name": "store", "maskedFields": ["card"], "tasks": [{"name": "store", "taskReferenceName": "store", "type": "LLM_STORE_EMBEDDINGS",
		"inputParameters": {"index": "orders", "text": "A refund", "metadata": {"card": "card-of-the-buyer"}, "embeddings": [-1, 0]}}]}`)
	old.apply(`{"name": "find", "tasks": [{"name": "find", "taskReferenceName": "find", "type": "LLM_SEARCH_EMBEDDINGS",
		"inputParameters": {"index": "orders", "embeddings": [2, 4]}}]}`)
	old.call("start", "store", "--watch").exits(0)
	old.stop()
	launch(t, "migrate-store", "--data", data, "--db", db).exits(0)

	serve(t, "--db", db).call("start", "find", "--watch").exits(0, `"text": ?"A refund"`, `"score": ?5\.0`, `"card": ?"\*\*\*"`)
}
