package validate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/model"
)

func awaiting(t *testing.T, name, input string) *model.WorkflowDef {
	return decode[model.WorkflowDef](t, fmt.Sprintf(
		`{"name":%q,"tasks":[{"name":"up","taskReferenceName":"up","type":"AWAIT_WORKFLOW","inputParameters":{%s}}]}`, name, input))
}

func TestACycleOfAwaitsIsWarnedOfUnlessItLeadsToAnEarlierDate(t *testing.T) {
	for _, c := range []struct{ a, b, cycle string }{
		{`"name":"a"`, ``, "a needs a"},
		{`"name":"a","offsetDays":-1`, ``, ""},
		{`"name":"b"`, `"name":"c"`, "a needs b needs c needs a"},
		{`"name":"b"`, `"name":"c","offsetDays":-1`, ""},
		{`"name":"b","offsetDays":1`, `"name":"a","offsetDays":"-1","partition":"${workflow.partition}"`, "a needs b needs a"},
		{`"name":"b"`, `"name":"a","partition":"${workflow.input.day}"`, ""},
		{`"name":"b"`, `"name":"a","namespace":"finance"`, ""},
		{`"name":"b"`, `"name":"b"`, ""},
	} {
		known := map[string]*model.WorkflowDef{"b": awaiting(t, "b", c.b), "c": awaiting(t, "c", `"name":"a"`)}
		warnings := validate.Warnings(awaiting(t, "a", c.a), validate.Options{LatestWorkflow: func(name string) *model.WorkflowDef { return known[name] }})
		var cycle string
		for _, warning := range warnings {
			_, cycle, _ = strings.Cut(warning.Message, "wait forever: ")
		}
		if cycle != c.cycle {
			t.Errorf("a awaits {%s} and b {%s}: got %v, want the cycle %q", c.a, c.b, warnings, c.cycle)
		}
	}
}

func TestTheLiteralInputsOfAnAwaitAreChecked(t *testing.T) {
	for input, want := range map[string]string{
		`"name":"b","offsetDays":"${workflow.input.n}"`: "",
		`"name":""`:                         "needs name",
		`"name":"b","offsetDays":"-1d"`:     "offsetDays: must be a whole number",
		`"name":"b","startIfMissing":"yes"`: "startIfMissing: must be true or false",
		`"name":"b","offsetDay":-1`:         `the nearest is "offsetDays"`,
		`"name":"b","timeoutSeconds":-1`:    "timeoutSeconds: must be a whole number",
	} {
		got := validate.Workflow(awaiting(t, "a", input), validate.Options{}).Error()
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("{%s}: got %q, want %q", input, got, want)
		}
	}
}
