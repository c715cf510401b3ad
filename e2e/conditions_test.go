package e2e

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
)

// The answers in this file are Conductor 3.32's. The conditions are model-made, after what definitions commonly hold.

const conditionInput = `{"buyer": {"tier": "gold"}, "stock": {"nuts": 4, "bolts": 6}, "tags": ["b", "a", "c"], "none": [], "note": null,
	"n": 7, "sum": 1234567.891, "text": "Re: order #4471", "ms": 1772978709000}`

const conditionFails = "FAILED"

type conditionRun struct {
	Status string
	Tasks  []struct {
		OutputData struct{ EvaluationResult []string }
	}
}

// runCondition runs a task whose JSON has a place for the condition and one for the input.
func runCondition(node *harness.Node, task, condition string) (run conditionRun) {
	quoted, _ := json.Marshal(condition)
	var id string
	node.Must("POST", "/workflow", `{"name": "w", "workflowDef": {"name": "w", "tasks": [`+fmt.Sprintf(task, quoted, conditionInput)+`]}}`, &id)
	node.AwaitEnd(id)
	node.Must("GET", "/workflow/"+id, nil, &run)
	return run
}

func TestSwitchesChooseAsOnConductor(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	for expression, want := range map[string]string{
		`$.n > 5 ? 'big' : 'small'`:  "big",
		`$.n > 5`:                    "true",
		`$.n`:                        "7",
		`$.n / 2`:                    "3.5",
		`$.n * 1.0`:                  "7",
		`$.sum * 100000`:             "123456789100",
		`$.note`:                     "null",
		`$.absent`:                   "null",
		`$.buyer.tier.toUpperCase()`: "GOLD",
		`(function () { if ($.none.length == 0) return 'empty'; return 'full' })()`: "empty",
		`$.tags.contains('a') ? 'yes' : 'no'`:                                       "yes",
		`$.tags`:                                                                    "[b, a, c]",
		`['x']`:                                                                     "[x]",
		`$.stock`:                                                                   "{nuts=4, bolts=6}",
		`''`:                                                                        "",
		`$.ms`:                                                                      "1772978709000",
		`1e21`:                                                                      "1.0E21",
		`0 / 0`:                                                                     "NaN",
		`$.buyer.address.city`:                                                      conditionFails,
		`/#(\d+)/.test($.text) && RegExp.$1`:                                        "4471",
	} {
		run := runCondition(node, `{"name": "s", "taskReferenceName": "s", "type": "SWITCH", "evaluatorType": "javascript", "expression": %s,
			"inputParameters": %s, "decisionCases": {"other": [{"name": "n", "taskReferenceName": "n", "type": "NOOP"}]}}`, expression)
		got := run.Status
		if got != conditionFails {
			got = run.Tasks[0].OutputData.EvaluationResult[0]
		}
		if got != want {
			t.Errorf("%s chooses %q, want %q", expression, got, want)
		}
	}
}

func TestLoopsRunAsManyPassesAsOnConductor(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	for condition, want := range map[string]string{
		`if ($.L['iteration'] < 3) { true; } else { false; }`:    "3",
		`$.L.iteration < $.tags.length`:                          "3",
		`$.L['iteration'] < $.tags.size()`:                       "3",
		`$.L.get('iteration') < 2`:                               "2",
		`(function () { return $.L.iteration < 2 })();`:          "2",
		`$.B['result'] < 2`:                                      "2",
		`3 - $.L.iteration`:                                      "3",
		`$.L.iteration < 2 ? 'true' : 'false'`:                   "1",
		`$.L.iteration < 2 && $.tags`:                            "1",
		`$.L.iteration < 2 ? 0.5 : 0`:                            "2",
		`$.L.iteration < $.absent`:                               "1",
		`$.L.iteration < '3'`:                                    "3",
		`$.B.result !== 2 && !$.stock.isEmpty()`:                 "2",
		`$.L[$.L.iteration] == null ? false : $.L.iteration < 2`: "2",
		`$.absent.more`:                                          conditionFails,
		`var unused = 1`:                                         "1",
	} {
		run := runCondition(node, `{"name": "L", "taskReferenceName": "L", "type": "DO_WHILE", "loopCondition": %s, "inputParameters": %s,
			"loopOver": [{"name": "B", "taskReferenceName": "B", "type": "INLINE",
				"inputParameters": {"evaluatorType": "graaljs", "expression": "$.i", "i": "${L.output.iteration}"}}]}`, condition)
		got := run.Status
		if got != conditionFails {
			got = fmt.Sprint(len(run.Tasks) - 1)
		}
		if got != want {
			t.Errorf("%s runs %s passes, want %s", condition, got, want)
		}
	}
}
