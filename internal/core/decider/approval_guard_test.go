package decider

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// needsAdmin tries a command as an operator and as an admin, and stores nothing.
func (p *player) needsAdmin(what string, command Command, needs bool) {
	p.t.Helper()
	_, err := p.decide(From{&state.Actor{Name: "ops", Role: model.RoleOperator}, command})
	if needs && !errors.Is(err, fault.ErrForbidden) || !needs && err != nil {
		p.t.Errorf("%s: an operator got %v", what, err)
	}
	if _, err := p.decide(From{&state.Actor{Name: "root", Role: model.RoleAdmin}, command}); err != nil {
		p.t.Errorf("%s: an admin got %v", what, err)
	}
}

func inlineChild(ref, tasks string) string {
	return fmt.Sprintf(`{ref: %s, type: SUB_WORKFLOW, subWorkflowParam: {name: c, workflowDefinition: {name: c, tasks: [%s]}}}`, ref, tasks)
}

func assignedTo(expression string) string {
	return `{ref: ok, type: HUMAN, inputParameters: {title: "${workflow.variables.note}", assignees: ["${` + expression + `}"]}}`
}

func TestOnlyAnAdminSetsTheVariablesThatChooseAssignees(t *testing.T) {
	passes := `type: SUB_WORKFLOW, inputParameters: {who: "${workflow.variables.boss}", why: "${workflow.variables.note}"}`
	for _, tasks := range []string{
		assignedTo("workflow.variables.boss"),
		assignedTo("workflow['variables']['boss']"),
		`{ref: copy, type: SET_VARIABLE, inputParameters: {who: "${workflow.variables.boss}", why: "${workflow.variables.note}"}}, ` + assignedTo("workflow.variables.who"),
		`{ref: find, inputParameters: {of: "${workflow.variables.boss}"}}, ` + assignedTo("find.output.name"),
		`{ref: each, type: FOR_EACH, inputParameters: {items: ["${workflow.variables.boss}"]}, loopOver: [` + assignedTo("each.output.loopItem") + `]}`,
		strings.Replace(inlineChild("sub", assignedTo("workflow.input.who")), "type: SUB_WORKFLOW", passes, 1),
	} {
		p := &player{memory: newMemory(t)}
		p.play(`define {name: w, variables: {boss: ada}, tasks: [{ref: first}, ` + tasks + `]}`)
		p.play("start")
		p.needsAdmin(tasks, &SetVariables{Variables: p.object("{boss: ops}")}, true)
		p.needsAdmin(tasks, &SetVariables{Variables: p.object("{boss: ada, note: hurry}")}, false)
	}
}

func TestOnlyAnAdminSuppliesWhatChoosesAssignees(t *testing.T) {
	p := &player{memory: newMemory(t)}
	p.play(`define {name: w, tasks: [{ref: pick, type: SET_VARIABLE, inputParameters: {}}, {ref: first}, {ref: other},
  {ref: find, inputParameters: {of: "${workflow.variables.team}"}}, ` + assignedTo("find.output.name") + `]}`)
	p.play("start")
	p.needsAdmin("skip", Skip{Ref: "find", Request: &model.SkipTaskRequest{}}, true)
	p.needsAdmin("another skip", Skip{Ref: "other", Request: &model.SkipTaskRequest{}}, false)
	for variable, needs := range map[string]bool{"team": true, "note": false} {
		skill := &model.Skill{}
		p.decode(`{id: s, version: 1, before: find, tasks: [{ref: set, type: SET_VARIABLE, inputParameters: {`+variable+`: ops}}]}`, skill)
		prepared := must(PrepareSkill(skill, p, func(source []byte) (*plan.Plan, error) { return p.compile(source, nil) }))
		p.needsAdmin("a skill that sets "+variable, &AddSkills{Skills: []*Skill{prepared}, Strict: true}, needs)
	}
	p.play("terminate")
	p.needsAdmin("rerun", Rerun{From: p.named("pick").N, Request: &model.RerunRequest{TaskInput: p.object("{team: ops}")}}, true)
	p.needsAdmin("another rerun", Rerun{From: p.named("first").N, Request: &model.RerunRequest{TaskInput: p.object("{team: ops}")}}, false)
}

func TestOnlyAnAdminSkipsWhatDataWillFill(t *testing.T) {
	const join = `, {ref: join, type: JOIN}`
	for tasks, needs := range map[string]bool{
		`{ref: it, type: SUB_WORKFLOW, subWorkflowParam: {name: "${workflow.input.name}"}}`:                                                                                         true,
		`{ref: it, type: SUB_WORKFLOW, subWorkflowParam: {name: c, workflowDefinition: "${workflow.input.def}"}}`:                                                                   true,
		inlineChild("it", `{ref: inner, type: SUB_WORKFLOW, subWorkflowParam: {name: "${workflow.input.name}"}}`):                                                                   true,
		`{ref: it, type: DYNAMIC, dynamicTaskNameParam: n, inputParameters: {n: "${workflow.input.name}", assignees: ada}}`:                                                         true,
		`{ref: it, type: FORK_JOIN_DYNAMIC, dynamicForkTasksParam: t, dynamicForkTasksInputParamName: i, inputParameters: {t: "${first.output.t}", i: "${first.output.i}"}}` + join: true,
		`{ref: it, type: FORK_JOIN_DYNAMIC, inputParameters: {forkTaskName: pack, forkTaskInputs: "${first.output.all}"}}` + join:                                                   false,
		inlineChild("it", `{ref: pack}`): false,
	} {
		p := &player{memory: newMemory(t)}
		p.play(`define {name: w, tasks: [{ref: first}, ` + tasks + `]}`)
		p.play("start")
		p.needsAdmin(tasks, Skip{Ref: "it", Request: &model.SkipTaskRequest{}}, needs)
	}
}

func TestOnlyAnAdminUpgradesToAVersionThatAvoidsAnApproval(t *testing.T) {
	const definition = `define {name: w, version: 1, variables: {unused: 1}, tasks: [{ref: first, inputParameters: {a: 1}},
  {ref: risk, inputParameters: {limit: 100}}, {ref: find, inputParameters: {team: finance, acting: "${workflow.variables.acting}"}},
  {ref: choose, type: SWITCH, evaluatorType: value-param, expression: level, inputParameters: {level: "${risk.output.level}", other: low},
   decisionCases: {high: [{ref: ok, type: HUMAN, inputParameters: {assignees: "${find.output.names}"}}]}}, {ref: pay}]}`
	exit := func(status string) string {
		return `{ref: exit, type: TERMINATE, inputParameters: {terminationStatus: ` + status + `}}`
	}
	for _, c := range []struct {
		old, next string
		needs     bool
	}{
		{"expression: level", "expression: other", true},
		{`"${risk.output.level}"`, "low", true},
		{"limit: 100", "limit: 1000000", true},
		{"team: finance", "team: ops", true},
		{"unused: 1", "acting: ops", true},
		{"{ref: choose", exit("COMPLETED") + ", {ref: choose", true},
		{"{ref: choose", exit("FAILED") + ", {ref: choose", false},
		{"{ref: pay}", "{ref: pay}, " + exit("COMPLETED"), false},
		{"{ref: pay}", "{ref: pay, inputParameters: {fast: true}}", false},
		{"a: 1", "a: 2", false},
	} {
		p := &player{memory: newMemory(t)}
		p.play(definition)
		p.play("start")
		p.play(strings.NewReplacer("version: 1", "version: 2", c.old, c.next).Replace(definition))
		p.needsAdmin(c.next, &Upgrade{To: p.plan}, c.needs)
	}
}

func TestOnlyAnAdminUpgradesToAVersionThatDoesNotWaitForAnApproval(t *testing.T) {
	const approval = `{ref: ok, type: HUMAN, inputParameters: {assignees: [finance]}}`
	dag := func(needs string) string {
		return `{ref: dag, type: DAG, tasks: [` + approval + `, {ref: pack}, {ref: pay, dependsOn: [` + needs + `]}]}`
	}
	fork := func(more, joinOn string) string {
		return `{ref: fork, type: FORK_JOIN, forkTasks: [[` + approval + more + `], [{ref: pack}]]}, {ref: join, type: JOIN, joinOn: ` + joinOn + `}, {ref: pay}`
	}
	for _, c := range []struct {
		old, next string
		needs     bool
	}{
		{approval + ", {ref: pay}", "{ref: pay}, " + approval, true},
		{"{ref: pay}, " + approval, approval + ", {ref: pay}", false},
		{approval + ", {ref: pay}", "{ref: screen}, " + approval + ", {ref: pay}", false},
		{dag("ok, pack"), dag("pack"), true},
		{dag("ok, pack"), dag("ok"), false},
		{fork("", "[ok, pack]"), fork("", "[pack]"), true},
		{fork("", "[ok, pack]"), fork("", "[ok, pack], optional: true"), true},
		{fork("", "[ok, pack]"), fork(", {ref: thank}", "[thank, pack]"), false},
	} {
		p := &player{memory: newMemory(t)}
		p.play(`define {name: w, version: 1, tasks: [{ref: first}, ` + c.old + `]}`)
		p.play("start")
		p.play(`define {name: w, version: 2, tasks: [{ref: first}, ` + c.next + `]}`)
		p.needsAdmin(c.next, &Upgrade{To: p.plan}, c.needs)
	}
}

func TestOnlyAnAdminOverrulesTheAnswerThatASwitchReads(t *testing.T) {
	const definition = `define {name: w, version: 1, tasks: [{ref: ok, type: HUMAN, inputParameters: {assignees: [finance]}},
  {ref: note, type: SET_VARIABLE, inputParameters: {approved: "${ok.output.approved}", comment: "${ok.output.comment}"}},
  {ref: tell, inputParameters: {text: "${workflow.variables.comment}"}},
  {ref: choose, type: SWITCH, evaluatorType: value-param, expression: go, inputParameters: {go: "${workflow.variables.approved}"},
   decisionCases: {"false": [{ref: stop, type: TERMINATE, inputParameters: {terminationStatus: FAILED}}]}},
  {ref: route, type: SWITCH, evaluatorType: value-param, expression: bank, inputParameters: {bank: "${workflow.variables.bank}"},
   decisionCases: {home: [{ref: pay, inputParameters: {text: "${workflow.variables.comment}"}}]}}]}`
	p := &player{memory: newMemory(t)}
	p.play(definition)
	p.play("start")
	for ref, needs := range map[string]bool{"note": true, "choose": true, "tell": false, "route": false} {
		p.needsAdmin("skipping "+ref, Skip{Ref: ref, Request: &model.SkipTaskRequest{}}, needs)
	}
	p.play("complete ok {approved: false}")
	for variables, needs := range map[string]bool{"{approved: true}": true, "{comment: fine, bank: home}": false} {
		p.needsAdmin(variables, &SetVariables{Variables: p.object(variables)}, needs)
	}
	for _, c := range []struct {
		old, next string
		needs     bool
	}{{`"${workflow.variables.approved}"`, "true", true}, {`"${workflow.variables.bank}"`, "home", false}} {
		p.play(strings.NewReplacer("version: 1", "version: 2", c.old, c.next).Replace(definition))
		p.needsAdmin("an upgrade without "+c.old, &Upgrade{To: p.plan}, c.needs)
	}
	p.play("complete tell")
	p.needsAdmin("a rerun with a yes", Rerun{From: p.named("choose").N, Request: &model.RerunRequest{TaskInput: p.object("{go: true}")}}, true)
	p.needsAdmin("a rerun as it is", Rerun{From: p.named("choose").N, Request: &model.RerunRequest{}}, false)
}
