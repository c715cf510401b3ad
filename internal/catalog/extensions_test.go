package catalog

import (
	"fmt"
	"testing"

	"github.com/attacca-engine/attacca/internal/lang/extension"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// saveWith saves the workflow w as a request with these further fields does, and describes the extensions of what is then stored.
func saveWith(t *testing.T, c *Catalog, fields string) string {
	t.Helper()
	written := model.Raw(`{"name":"w","tasks":[{"name":"a","taskReferenceName":"a"}],` + fields + `}`)
	def := new(model.WorkflowDef)
	if err := wire.Decode(written, def); err != nil {
		t.Fatal(err)
	}
	if err := c.SaveWorkflow(extension.With(t.Context(), written), def, true); err != nil {
		t.Fatal(err)
	}
	stored := must(must(c.Fresh(t.Context())).Workflow(t.Context(), "w", &def.Version))
	return fmt.Sprint(stored.MaskedFields, stored.Labels, stored.AllowsSkills(), model.Value(stored.FailureWorkflowVersion))
}

func TestWhatASaveKeeps(t *testing.T) {
	const all = `"version":2,"maskedFields":["pin"],"labels":{"a":"b"},"allowSkills":false,"failureWorkflow":"f","failureWorkflowVersion":7`
	for fields, want := range map[string]string{
		`"version":2,"failureWorkflow":"f"`:                 "[pin] map[a:b] false 7",
		`"version":2,"failureWorkflow":"other"`:             "[pin] map[a:b] false 0",
		`"version":2,"maskedFields":[],"labels":{}`:         "[] map[] false 0",
		`"version":2,"allowSkills":null,"labels":{"c":"d"}`: "[pin] map[c:d] true 0",
		`"version":3,"createTime":1`:                        "[pin] map[a:b] false 0",
		`"version":3`:                                       "[pin] map[] true 0",
		`"version":3,"maskedFields":[]`:                     "[] map[] true 0",
		`"version":1`:                                       "[] map[] true 0",
	} {
		c := open(newStore(t), Options{})
		saveWith(t, c, all)
		if got := saveWith(t, c, fields); got != want {
			t.Errorf("after a save with %s: got %s, want %s", fields, got, want)
		}
	}
}

func TestASaveKeepsWhatAnotherNodeHasJustWritten(t *testing.T) {
	metadata := newStore(t)
	c, other := open(metadata, Options{Shared: true}), open(metadata.Metadata, Options{Shared: true})
	saveWith(t, c, `"labels":{"a":"b"}`)
	metadata.onWrite = func(commit func() error) error {
		metadata.onWrite = nil
		saveWith(t, other, `"labels":{},"maskedFields":["pin"]`)
		return commit()
	}
	if got, want := saveWith(t, c, `"allowSkills":false`), "[pin] map[] false 0"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
