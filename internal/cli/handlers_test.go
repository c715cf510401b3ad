package cli_test

import (
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/cli"
	"github.com/attacca-engine/attacca/model"
)

const eventsExample = "../../examples/events"

func TestEventsExample(t *testing.T) {
	t.Parallel()
	launch(t, "validate", eventsExample, "--strict").exits(0, `^4 definitions, 0 errors, 0 warnings$`)
	var run model.Workflow
	launch(t, "run", eventsExample+"/workflows.yaml", "--with", eventsExample+"/handlers.yaml", "--input", `{"item": "tea"}`, "--json").
		exits(0).decode(&run)
	equal(t, "output", strings.Join(strings.Fields(string(run.Output)), ""), `{"item":"tea","price":12}`)
}

func TestApplyHandlers(t *testing.T) {
	t.Parallel()
	n := serve(t)
	n.call("apply", eventsExample).exits(0, `\Acreated +workflow "order" version 1\n.*\ncreated +event handler "start_quote"\n`)
	n.call("apply", eventsExample).exits(0, `^0 created, 0 updated, 4 unchanged`)

	// Names are checked against what the server holds too.
	const changed = "name: start_quote\nevent: conductor:order:ask\nactions: [{action: start_workflow, start_workflow: {name: quote}}]\n"
	applied := n.call("apply", write(t, "changed.yaml", changed)).exits(0, `^updated +event handler "start_quote"`, `warning: active: `)
	equal(t, "warnings", strings.Count(applied.output(), "warning"), 1)
	launch(t, "validate", write(t, "changed.yaml", changed)).
		exits(0, `changed.yaml:2:1: warning: event: no known workflow emits`, `warning: actions\[0\].start_workflow.name: no known workflow`)

	n.call("apply", write(t, "python.yaml", changed+"evaluatorType: python\ncondition: return True")).
		exits(cli.ExitFailure, `python.yaml:4:1: error: evaluatorType: .*--python`)
	n.call("apply", write(t, "empty.yaml", "name: h\nevent: e")).exits(cli.ExitFailure, `error: actions: `)
}
