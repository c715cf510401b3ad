package validate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

func TestACompensateIsCheckedWhereverItStands(t *testing.T) {
	const loop = `{"name": "l", "taskReferenceName": "l", "type": "DO_WHILE", "loopCondition": "true", "inputParameters": {%s}, "loopOver": [%s]}`
	task := func(undoing string) string {
		return `{"name": "a", "taskReferenceName": "a", "inputParameters": {"key": "${a.idempotencyKey}"}, "compensate": {"name": "u", ` + undoing + `}}`
	}
	const ref = `"taskReferenceName": "u"`
	for tasks, want := range map[string]string{
		task(ref + `, "inputParameters": {"of": "${a.output.id}"}`): "",
		fmt.Sprintf(loop, "", task(ref)):                            "",
		task(ref + `, "optional": true`):                            "tasks[0].compensate.optional",
		task(ref + `, "type": "WAIT"`):                              "tasks[0].compensate.type",
		task(ref + `, "inputParameters": {"of": "${b.output}"}`):    "tasks[0].compensate.inputParameters.of",
		fmt.Sprintf(loop, "", task(ref+`, "type": "HTTP"`)):         "tasks[0].loopOver[0].compensate",
		fmt.Sprintf(loop, "", task(`"type": "SIMPLE"`)):             "tasks[0].loopOver[0].compensate.taskReferenceName",
		fmt.Sprintf(loop, `"keepLastN": 3`, task(ref)):              "tasks[0].loopOver[0].compensate",
	} {
		def := model.NewWorkflowDef()
		if err := wire.Decode([]byte(`{"name": "w", "tasks": [`+tasks+`]}`), def); err != nil {
			t.Fatal(err)
		}
		found := validate.Workflow(def, validate.Options{})
		if got := append(found, fault.Violation{})[0].Path; got != want {
			t.Errorf("%s is refused at %q, not %q: %v", tasks, got, want, found)
		}
		for _, warning := range validate.Warnings(def, validate.Options{}) {
			if want == "" && strings.Contains(warning.Message, "null") {
				t.Errorf("%s is warned of: %v", tasks, warning)
			}
		}
	}
}
