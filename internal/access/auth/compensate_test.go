package auth

import "testing"

func TestACompensateIsJudgedAsAnyTaskIs(t *testing.T) {
	for undoing, want := range map[string]string{
		`"name":"release"`:               "",
		`"name":"release","type":"HTTP"`: "a task of type HTTP",
		`"name":"release","taskDefinition":{"runtimeMetadata":["pin"]}`:      "a task that reads a secret",
		`"name":"release","inputParameters":{"a":"${workflow.secrets.pin}"}`: "a task that reads a secret",
	} {
		tasks := `{"tasks":[{"name":"hold","taskReferenceName":"a","compensate":{"taskReferenceName":"b",` + undoing + `}}]}`
		if got := InData([]byte(tasks)); got != want {
			t.Errorf("as data, %s brings %q, want %q", undoing, got, want)
		}
		if want != "" {
			want = "a skill with " + want
		}
		if got := InSkill([]byte(tasks)); got != want {
			t.Errorf("in a skill, %s brings %q, want %q", undoing, got, want)
		}
	}
}
