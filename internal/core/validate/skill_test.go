package validate

import (
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

func TestSkills(t *testing.T) {
	const task = `{"name": "a", "taskReferenceName": "a"`
	for document, want := range map[string]string{
		`{"id": "风控-2", "version": 1, "tasks": [` + task + `, "inputParameters": {"n": "${other.output.n}"}}]}`: "",
		`{"id": "s", "version": 2, "remove": true}`:                                                             "",
		`{"id": "s.t", "version": 1, "remove": true}`:                                                           "id: must be letters",
		`{"id": "workflow", "version": 1, "remove": true}`:                                                      "id: is what expressions call",
		`{"id": "s", "remove": true}`:                                                                           "version: must be",
		`{"id": "s", "version": 1}`:                                                                             "tasks: a skill needs",
		`{"id": "s", "version": 1, "before": "x", "after": "y", "tasks": [` + task + `}]}`:                      "after: a skill has one place",
		`{"id": "s", "version": 1, "tasks": [` + task + `}, ` + task + `}]}`:                                    "tasks[1].taskReferenceName: ",
		`{"id": "s", "version": 1, "tasks": [` + task + `, "inputParameters": {"n": "${a.[}"}}]}`:               "tasks[0].inputParameters.n: ",
		`{"id": "s", "version": 1, "tasks": [` + task + `, "type": "JOIN", "joinOn": ["pay"]}]}`:                "tasks[0].joinOn[0]: ",
		`{"id": "s", "version": 1, "tasks": [` + task + `, "type": "FORK_JOIN", "forkTasks": [[]]}]}`:           "tasks[0]: fork \"a\" must be followed",
	} {
		skill := new(model.Skill)
		if err := wire.Decode([]byte(document), skill); err != nil {
			t.Fatal(err)
		}
		if got := Skill(skill, Options{}).Error(); !strings.HasPrefix(got, want) || want == "" && got != "" {
			t.Errorf("%s\ngot  %q\nwant %q", document, got, want)
		}
	}
}
