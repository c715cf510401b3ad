package catalog

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/extension"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// saveWith saves the workflow w as a request with these further fields does, and describes the extensions of what is then stored.
func saveWith(t *testing.T, c *Catalog, fields string) string {
	t.Helper()
	stored := saveWritten(t, c, model.Raw(`{"name":"w","tasks":[{"name":"a","taskReferenceName":"a"}],`+fields+`}`))
	return fmt.Sprint(stored.MaskedFields, stored.Labels, stored.AllowsSkills(), model.Value(stored.FailureWorkflowVersion))
}

func saveWritten(t *testing.T, c *Catalog, written model.Raw) *model.WorkflowDef {
	t.Helper()
	def := new(model.WorkflowDef)
	if err := wire.Decode(written, def); err != nil {
		t.Fatal(err)
	}
	if err := c.SaveWorkflow(extension.With(t.Context(), written), def, true); err != nil {
		t.Fatal(err)
	}
	return must(must(c.Fresh(t.Context())).Workflow(t.Context(), "w", &def.Version))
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

func TestACopyThatAnSDKHasStrippedKeepsItsUndoings(t *testing.T) {
	const (
		undoing = `,"compensate":{"name":"refund","taskReferenceName":"refund"}`
		full    = `{"name":"w","version":1,"createTime":1,"tasks":[{"name":"charge","taskReferenceName":"a"` + undoing + `},
			{"name":"sub","taskReferenceName":"sub","type":"SUB_WORKFLOW","subWorkflowParam":{"name":"c",
			"workflowDefinition":{"name":"c","tasks":[{"name":"b","taskReferenceName":"b"` + undoing + `}]}}}]}`
	)
	stripped := strings.ReplaceAll(full, undoing, "")
	for _, edit := range []struct{ old, next, want string }{
		{`"version":1`, `"version":1,"description":"new"`, "true true"},
		{`"version":1`, `"version":2`, "true true"},
		{`"charge"`, `"authorize"`, "false true"},
		{`"createTime":1,`, ``, "false false"},
		{`"version":1`, `"version":1,"compensateOnFailure":null`, "false false"},
		{`"name":"charge"`, `"name":"charge","compensate":null`, "false true"},
		{`"name":"sub"`, `"name":"sub","compensate":null`, "false true"},
		{`"name":"b"`, `"name":"b","compensate":null`, "true false"},
		{`"name":"b"`, `"name":"b"` + undoing, "true true"},
		{`"name":"charge"`, `"name":"charge","inputParameters":{"compensate":true}`, "true true"},
	} {
		c := open(newStore(t), Options{})
		saveWritten(t, c, model.Raw(full))
		tasks := saveWritten(t, c, model.Raw(strings.Replace(stripped, edit.old, edit.next, 1))).Tasks
		if got := fmt.Sprint(tasks[0].Compensate != nil, tasks[1].SubWorkflowParam.WorkflowDefinition.Definition.Tasks[0].Compensate != nil); got != edit.want {
			t.Errorf("with %s in place of %s: got %s, want %s", edit.next, edit.old, got, edit.want)
		}
	}
}

// marked is a definition with what the SDKs drop between angle brackets.
const marked = `{"name":"w","version":1,"createTime":1,"tasks":[
	{"name":"dag","taskReferenceName":"dag","type":"DAG"<,"tasks":[{"name":"a","taskReferenceName":"a"},{"name":"b","taskReferenceName":"b","dependsOn":["a"]}]>},
	{"name":"loop","taskReferenceName":"loop","type":"DO_WHILE"<,"items":"${a.output.list}">,"loopOver":[
		{"name":"far","taskReferenceName":"far","type":"SUB_WORKFLOW","subWorkflowParam":{"name":"c"<,"namespace":"other","labels":{"k":"v"}>}}]},
	{"name":"fork","taskReferenceName":"fork","type":"FORK_JOIN","forkTasks":[[
		{"name":"own","taskReferenceName":"own"<,"metadata":{"k":1}>,"taskDefinition":{"name":"own"<,"backoffJitterMs":5>}}]]},
	{"name":"join","taskReferenceName":"join","type":"JOIN","joinOn":["own"]<,"joinMode":"SYNC">},
	{"name":"sub","taskReferenceName":"sub","type":"SUB_WORKFLOW","subWorkflowParam":{"name":"c",
		"workflowDefinition":{"name":"c"<,"maskedFields":["pin"]>,"tasks":[{"name":"b","taskReferenceName":"b"}]}}}]}`

func TestACopyThatAnSDKHasStrippedKeepsAllThatItsTasksHad(t *testing.T) {
	full, stripped := strings.NewReplacer("<", "", ">", "").Replace(marked), regexp.MustCompile(`<.*?>`).ReplaceAllString(marked, "")
	c := open(newStore(t), Options{})
	tasksAfter := func(written string) string {
		return string(must(wire.Encode(saveWritten(t, c, model.Raw(written)).Tasks)))
	}
	want := tasksAfter(full)
	for _, written := range []string{stripped, strings.Replace(stripped, `"version":1`, `"version":2`, 1)} {
		if got := tasksAfter(written); got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
	// What nothing mends is refused, in a list too.
	for old, next := range map[string]string{`"createTime":1`: `"createTime":9`, `"name":"w"`: `"name":"new"`, `"taskReferenceName":"join"`: `"taskReferenceName":"a"`} {
		written, def := model.Raw(strings.Replace(stripped, old, next, 1)), new(model.WorkflowDef)
		must(0, wire.Decode(written, def))
		ctx := extension.With(t.Context(), written)
		for _, err := range []error{c.SaveWorkflow(ctx, def, true), c.SaveWorkflows(ctx, []*model.WorkflowDef{def})} {
			if !errors.Is(err, fault.ErrInvalid) {
				t.Errorf("with %s: got %v", next, err)
			}
		}
	}
	if got := tasksAfter(strings.Replace(stripped, `{"name":"c"}`, `{"name":"w","namespace":null}`, 1)); strings.Contains(got, "other") {
		t.Errorf("null has not cleared the namespace: %s", got)
	}
}
