package cli_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/attacca-engine/attacca/internal/cli/definition"
	"github.com/attacca-engine/attacca/internal/cli/document"
)

const schemaFile = "../../docs/attacca.schema.json"

func TestThePublishedSchemaIsFresh(t *testing.T) {
	t.Parallel()
	if published, err := os.ReadFile(schemaFile); err != nil || string(published) != launch(t, "schema").exits(0).stdout.String() {
		t.Errorf("%v; run: go run ./cmd/attacca schema > docs/attacca.schema.json", err)
	}
}

func TestTheSchemaTellsGoodFilesFromBad(t *testing.T) {
	t.Parallel()
	schema, err := jsonschema.NewCompiler().Compile(write(t, "schema.json", launch(t, "schema").exits(0).stdout.String()))
	if err != nil {
		t.Fatal(err)
	}
	check := func(file string) error {
		documents, err := document.ReadFile(file)
		for i := 0; err == nil && i < len(documents); i++ {
			text, _ := documents[i].JSON()
			value, _ := jsonschema.UnmarshalJSON(bytes.NewReader(text))
			err = schema.Validate(value)
		}
		return err
	}
	files, faults := definition.FindFiles([]string{
		examples, "testdata/suites/passing", write(t, "a.yaml", everyKind), write(t, "skill.yaml", "[{id: a, tasks: [{name: a, taskReferenceName: a, type: MINE}]}]"),
	})
	for _, file := range files {
		if err := check(file); err != nil || faults != nil {
			t.Errorf("%s: %v %v", file, err, faults)
		}
	}
	for text, place := range map[string]string{
		`{name: a, tasks: [{name: b}]}`:                             "taskReferenceName",
		`{name: a, tasks: [], timeoutPolicy: NEVER}`:                "/timeoutPolicy",
		`[{name: a, retryCount: many}]`:                             "/0/retryCount",
		`{name: a, type: RUN_FAILED, sinc: b}`:                      "sinc",
		`{name: a, model: b/c, tools: [{name: d, toolType: ftp}]}`:  "/tools/0/toolType",
		`{name: a, verifier: NONE}`:                                 "/verifier",
		`{tests: [{name: a, mocks: {b: [{outptu: {}}]}}]}`:          "outptu",
		`{tests: [{name: a, steps: [{approve: {output: {}}}]}]}`:    "task",
		`{name: a, event: b, actions: [{action: start_workflows}]}`: "/actions/0/action",
	} {
		if err := check(write(t, "a.yaml", text)); err == nil || !strings.Contains(err.Error(), place) {
			t.Errorf("%s: got %v; want an error at %s", text, err, place)
		}
	}
}
