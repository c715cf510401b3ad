package kind

import (
	"slices"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/model"
)

// released lists the types of each version. A release appends to it, and changes nothing.
var released = []string{
	0: "DAG DECISION DO_WHILE DYNAMIC EVENT EXCLUSIVE_JOIN FORK_JOIN FORK_JOIN_DYNAMIC FOR_EACH HTTP HUMAN INLINE JOIN JSON_JQ_TRANSFORM " +
		"KAFKA_PUBLISH LAMBDA NOOP PULL_WORKFLOW_MESSAGES SET_VARIABLE SIMPLE START_WORKFLOW SUB_WORKFLOW SWITCH TERMINATE WAIT",
}

func TestAReleasedVersionKeepsItsTypes(t *testing.T) {
	for version, want := range released {
		var types []string
		for _, k := range Table {
			if k.Since == Version(version) {
				types = append(types, k.Type)
			}
		}
		slices.Sort(types)
		if got := strings.Join(types, " "); got != want {
			t.Errorf("version %d has %s; a new type needs Since: %d", version, got, len(released))
		}
	}
}

func TestEachVersionNamesItsFormat(t *testing.T) {
	if len(firstFormats) != int(Latest())+1 || KnownIn(3) != 0 || KnownIn(6) != 1 {
		t.Errorf("versions go up to %d, and their first formats are %v", Latest(), firstFormats)
	}
}

func TestEachOutgoingTypeHasAFormThatTheConsoleCanDraw(t *testing.T) {
	controls := []string{"", "expression", "value", "members", "amount", "toggle", "code", "select", "suggest"}
	for _, k := range Table {
		if k.Class != Outgoing {
			continue
		}
		if k.Form == nil || k.Form.Title == "" || k.Form.Summary == "" || k.Form.Ref == "" {
			t.Fatalf("%s needs a Form with a Title, a Summary and a Ref", k.Type)
		}
		for _, input := range k.Form.Inputs {
			if input.Key == "" || input.Label == "" || !slices.Contains(controls, input.Control) {
				t.Errorf("%s has the input %+v", k.Type, input)
			}
		}
	}
}

func TestWhatATaskRunsAs(t *testing.T) {
	for _, c := range []struct{ taskType, name, want string }{
		{"SIMPLE", "pack", "SIMPLE"},
		{"SIMPLE", "HTTP", "HTTP"},
		{"SIMPLE", "WAIT", "WAIT"},
		{"SIMPLE", "JOIN", "SIMPLE"},
		{"NOOP", "HTTP", "NOOP"},
		{"USER_DEFINED", "HTTP", "SIMPLE"},
		{"SKILL", "s", "SIMPLE"},
	} {
		if got := Latest().RunsAs(&model.WorkflowTask{Type: c.taskType, Name: c.name}).Type; got != c.want {
			t.Errorf("a %s named %s runs as %s, want %s", c.taskType, c.name, got, c.want)
		}
	}
}
