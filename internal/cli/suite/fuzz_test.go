package suite

import (
	"slices"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/cli/definition"
	"github.com/attacca-engine/attacca/internal/cli/document"
)

func FuzzATestFileIsPlayableOrRefused(f *testing.F) {
	f.Add(`
workflow: order
definitions: order.yaml
mocks: {pay: [{reason: declined, takes: 1d 2h}, {output: {n: 1}}], HTTP: {response: {statusCode: 503}}}
tests:
  - name: late
    now: 2030-01-31T09:00:00Z
    steps: [{waitFor: pay, after: 90s}, {signal: {name: go}}, {approve: {task: h}}, {skill: {id: s}}]
    expect: {status: FAILED, takes: 90s, path: [pay, ...], tasks: {pay: {attempts: 2}}}
`)
	f.Add(`{"workflow": "w", "tests": [{"name": 1, "steps": [{"after": "1s"}], "mocks": {"a": null}, "expect": {"tasks": {"a": null}}}]}`)
	f.Add(`{"tests": [null, {"name": "a", "steps": [null, {"aftr": -1}], "now": 5}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		const name = "input.test.yaml"
		sources, _ := document.Parse(name, strings.NewReader(text))
		for _, source := range slices.DeleteFunc(sources, func(d *document.Document) bool { return !definition.IsTest(d) }) {
			suites, faults := Read([]*document.Document{source})
			if (len(suites) == 0) == (len(faults) == 0) {
				t.Fatalf("%d suites, and the faults %v", len(suites), faults)
			}
			for _, fault := range faults {
				if !strings.HasPrefix(fault.Error(), name) {
					t.Errorf("a fault has no place: %v", fault)
				}
			}
			for _, suite := range suites {
				checkPlayable(t, suite)
			}
		}
	})
}

// checkPlayable wants what the player takes for granted.
func checkPlayable(t *testing.T, suite *Suite) {
	var lengths []Duration
	scripts := []Mocks{suite.Mocks}
	for _, test := range suite.Tests {
		if _, err := test.Now.parse(); test.Workflow == "" || test.Name == "" || test.Now != "" && err != nil {
			t.Errorf("the test %q of %q starts at %q", test.Name, test.Workflow, test.Now)
		}
		scripts, lengths = append(scripts, test.Mocks), append(lengths, test.Expect.Takes)
		for _, step := range test.Steps {
			lengths = append(lengths, step.After)
		}
		for key, want := range test.Expect.Tasks {
			if want == nil {
				t.Errorf("nothing is expected of %q", key)
			}
		}
	}
	for _, mocks := range scripts {
		for key, list := range mocks {
			if len(list) == 0 {
				t.Errorf("%q has no mock to give out", key)
			}
			for _, mock := range list {
				lengths = append(lengths, mock.Takes)
			}
		}
	}
	for _, length := range lengths {
		if _, err := length.parse(); length != "" && err != nil {
			t.Errorf("%q would be played as no time at all", length)
		}
	}
}
