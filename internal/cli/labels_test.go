package cli_test

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/cli"
	"github.com/attacca-engine/attacca/model"
)

func TestLabels(t *testing.T) {
	n := serveWaits(t)
	id := n.start("waits", "--label", `city=a*;"b`, "--label", "k8s.io/team=x=y")
	n.start("waits", "--label", `city=ax;"b`, "--label", "k8s.io/team=x=y")
	n.call("get", id).exits(0, `^Labels +city=a\*;"b, k8s.io/team=x=y$`)
	var page model.SearchResult[model.WorkflowSummary]
	n.call("list", "--json", "--label", `city=a*;"b`, "--label", "k8s.io/team=x=y").exits(0).decode(&page)
	equal(t, "hits", page.TotalHits, 1)
	n.call("list", "--label", "k8s.io/team=x=y").exits(0, `LABELS$`, `^`+id+` .* city=a\*`)
	n.call("list", "--query", "*", "--label", "k8s.io/team=x=y").exits(0, `^`+id+` `)
	n.call("list", "--label", "a b=c").exits(cli.ExitUsage, `--label a b: a label's key must be`)
	n.call("start", "waits", "--label", "a b=c").exits(cli.ExitFailure, `labels.a b: a label's key must be`)
}
