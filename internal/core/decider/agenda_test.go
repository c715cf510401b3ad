package decider

import (
	"fmt"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/model"
)

func TestCostlyExpressionsEndADecisionEarly(t *testing.T) {
	const children, task = 100, `inputParameters: {x: "${workflow.input.words[?(@ =~ /a+/)]}"}`
	var members, sequence, forked []string
	for i := range children {
		members = append(members, fmt.Sprintf("{ref: t%d, %s}", i, task))
		sequence = append(sequence, fmt.Sprintf("{ref: t%d, type: SET_VARIABLE, %s}", i, task))
		forked = append(forked, `{x: "$${workflow.input.words[?(@ =~ /a+/)]}"}`)
	}
	for name, tasks := range map[string]string{
		"sequence": strings.Join(sequence, ", ") + ", {ref: last}",
		"DAG":      "{ref: dag, type: DAG, tasks: [" + strings.Join(members, ", ") + "]}",
		"FOR_EACH": "{ref: each, type: FOR_EACH, inputParameters: {items: " + numbers(children) + "}, loopOver: [" + members[0] + "]}",
		"dynamic fork": "{ref: fan, type: FORK_JOIN_DYNAMIC, inputParameters: {forkTaskName: s, forkTaskInputs: [" + strings.Join(forked, ", ") + "]}}," +
			"{ref: join, type: JOIN}",
	} {
		p := &player{memory: newMemory(t)}
		p.play("define {name: w, tasks: [" + tasks + "]}")
		if p.play("start {words: [aaa]}"); !p.run.Busy() || len(p.tasks) > children/2 {
			t.Errorf("%s: the first decision made %d attempts", name, len(p.tasks))
		}
		if p.settled("continue"); len(p.tasks) <= children || p.run.Status != model.WorkflowRunning {
			t.Errorf("%s: the run is %s with %d attempts", name, p.run.Status, len(p.tasks))
		}
	}
}

func TestMembersWithLargeInputsStartAFewAtATime(t *testing.T) {
	p := &player{memory: newMemory(t)}
	const input = `inputParameters: {all: "${workflow.input}"}`
	p.play(`define {name: w, tasks: [{ref: first}, {ref: dag, type: DAG, tasks: [{ref: a, ` + input + `}, {ref: b, ` + input + `}, {ref: c, ` + input + `}]}]}`)
	large := model.Object(`{"a":"` + strings.Repeat("x", budgetBytes) + `"}`)
	must(p.apply(&Begin{Key: 1, ID: "id", Plan: p.plan, Request: &model.StartWorkflowRequest{Input: large}}))
	decision := New(p.run, p, Conditions{Now: p.now})
	must(0, decision.Apply(p.completion("first")))
	if decision.budget.stepBytes > 2*budgetBytes {
		t.Errorf("one step took on %d bytes, on its way to the limit that fails a run", decision.budget.stepBytes)
	}
}
