package definition_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/cli/definition"
)

func load(text string) ([]*definition.Definition, error) {
	return definition.Load([]string{"-"}, strings.NewReader(text))
}

func TestKindsAreToldByShape(t *testing.T) {
	for text, want := range map[string]string{
		`{"name": "w", "tasks": []}`:                                        `[workflow "w" version 1]`,
		`{"name": "w", "version": "3", "schemaVersion": 2}`:                 `[workflow "w" version 3]`,
		`{"name": "t", "description": "d"}`:                                 `[task "t"]`,
		`{"name": "t", "retryCount": 0, "tags": [], "tasks": null}`:         `[task "t"]`,
		`[{"name": "t"}, {"name": "t", "tasks": []}]`:                       `[task "t" workflow "t" version 1]`,
		"name: a\n---\n- name: b\n- name: a\n  retryCount: 3":               `[task "a" task "b"]`,
		"name: a\n---\nname: a\nretryCount: 4":                              `standard input:3:1: task "a" is defined differently at standard input:1`,
		`{"name": "app", "version": "1.0.0"}`:                               "standard input:1:1: this is neither a workflow",
		`{"name": "h", "event": "e", "actions": []}`:                        `[event handler "h"]`,
		`{"name": "s", "cronExpression": "* * * * *"}`:                      `[schedule "s"]`,
		`{"workflowId": "1", "tasks": []}`:                                  "this is a run",
		`{"name": "t", "taskReferenceName": "t", "retryCount": 1}`:          "this is one step of a workflow",
		"[{\"name\": \"t\"},\n 7]":                                          "standard input:2:2: expected a definition",
		"name: w\ntasks:\n  - name: t\n    startDelay: soon":                "standard input:4:5: tasks[0].startDelay: ",
		"{\"name\": \"w\", \"tasks\": [],\n  \"timeoutPolicy\": \"NEVER\"}": "standard input:2:3: timeoutPolicy: ",
		"": "there is no definition in it",
	} {
		definitions, err := load(text)
		got := fmt.Sprint(definitions)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s; want %s", text, got, want)
		}
	}
}

func TestFolders(t *testing.T) {
	folder := t.TempDir()
	for name, text := range map[string]string{
		"b.JSON": `{"name": "b"}`, "a/deep.yml": "name: a", "notes.txt": "{", ".hidden.json": "{", ".git/c.json": "{", "bad.yaml": "[", "z.yaml": "name: z",
	} {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	definitions, err := definition.Load([]string{folder, filepath.Join(folder, "bad.yaml"), t.TempDir(), "absent.json"}, nil)
	if got, want := fmt.Sprint(definitions), `[task "a" task "b" task "z"]`; got != want {
		t.Errorf("got %s; want %s", got, want)
	}
	findings := definition.FindingsOf(err)
	if len(findings) != 3 || !strings.Contains(findings[0].Message, "there is no .json") ||
		filepath.Base(findings[1].File) != "bad.yaml" || !strings.HasPrefix(findings[2].Message, "absent.json: ") {
		t.Errorf("the faults are %v", findings)
	}
}

func TestDifferences(t *testing.T) {
	const schema = `{"type": "JSON", "data": {"required": ["a"]}}`
	workflow := func(header, task string) string {
		return `{"name": "w", ` + header + ` "tasks": [{"name": "t", "taskReferenceName": "REF" ` + task + `}]}`
	}
	input := func(members string) string { return workflow("", `, "inputParameters": {`+members+`}`) }
	typed := func(taskType, members string) string {
		return workflow("", `, "type": "`+taskType+`", "inputParameters": {`+members+`}`)
	}
	for text, want := range map[string]string{
		`{"name": "t", "retryCount": 2, "inputSchema": ` + schema + `}`:                                "",
		`{"name": "t", "enforceSchema": true, "outputSchema": ` + schema + `}`:                         "outputSchema",
		`{"name": "t", "concurrentExecLimit": 1, "rateLimitPerFrequency": 1, "pollTimeoutSeconds": 1}`: "concurrentExecLimit rateLimitPerFrequency pollTimeoutSeconds",

		workflow(`"inputSchema": {"name": "stored elsewhere"}, "maskedFields": [],`, ""):                                 "",
		workflow(`"inputSchema": `+schema+`, "maskedFields": ["pin"],`, ""):                                              "inputSchema maskedFields",
		workflow(`"rateLimitConfig": {"concurrentExecLimit": 1}, "inputTemplate": {"a": 1},`, ""):                        "rateLimitConfig inputTemplate",
		workflow(`"failureWorkflow": "${workflow.input.x}",`, `, "optional": true`):                                      "failureWorkflow tasks[0].optional",
		workflow("", `, "taskDefinition": {"concurrentExecLimit": 2}`):                                                   "tasks[0].taskDefinition.concurrentExecLimit",
		workflow("", `, "type": "DO_WHILE", "loopOver": [{"type": "DO_WHILE", "loopOver": [{"type": "GENERATE_PDF"}]}]`): "tasks[0].loopOver[0] tasks[0].loopOver[0].loopOver[0].type",

		input(`"a": "${CPEWF_TASK_ID} ${REF} ${workflow.input.HOME} $${HOME}"`): "",
		input(`"a": ["${HOME}"], "b": "${workflow.secrets.key}"`):               "tasks[0].inputParameters.a[0] tasks[0].inputParameters.b",

		typed("GENERATE_PDF", ""):                            "tasks[0].type",
		typed("INLINE", `"expression": "$.a + 1"`):           "",
		typed("INLINE", `"expression": "Object.keys($.a)"`):  "tasks[0]",
		typed("INLINE", `"evaluatorType": "python"`):         "tasks[0]",
		typed("HTTP", `"http_request": {"uri": "/a%20b"}`):   "tasks[0]",
		typed("HTTP", `"uri": "/a", "accept": "text/plain"`): "tasks[0]",
	} {
		definitions, err := load(text)
		if err != nil {
			t.Fatal(err)
		}
		var paths []string
		for _, finding := range definition.Differences(definitions) {
			paths = append(paths, finding.Path)
		}
		if got := strings.Join(paths, " "); got != want {
			t.Errorf("%s: got %q; want %q", text, got, want)
		}
	}
}
