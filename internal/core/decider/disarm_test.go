package decider

import (
	"fmt"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

const (
	expression = "${workflow.secrets.key}"
	disarmed   = "${foreign.secrets.key}"
)

// echoing defines a workflow that names the secret, and whose last task returns what it is handed for a template.
func echoing(t *testing.T, first, template string) *player {
	p := &player{memory: newMemory(t)}
	p.play(`define {name: w, inputTemplate: {token: "` + expression + `"}, tasks: [` + first +
		`, {ref: echo, type: INLINE, inputParameters: {expression: "$.s", s: "` + template + `"}}]}`)
	return p
}

func (p *player) mustEcho(want string) {
	p.t.Helper()
	if got := p.play("output echo"); got != `{"result":"`+want+`"}` {
		p.t.Errorf("the task was handed %s, want %s", got, want)
	}
}

func TestAnInputNeverBecomesASecret(t *testing.T) {
	for _, c := range []struct {
		name, input, template, want string
		inherited                   []string
	}{
		{name: "whole", input: `{"s":"a ` + expression + `"}`, template: "${workflow.input.s}", want: "a " + disarmed},
		{name: "escaped", input: `{"s":"\u0024{workflow.secrets.key}"}`, template: "${workflow.input.s}.", want: disarmed + "."},
		{name: "in two parts", input: `{"s":"${workflow.secrets.k","t":"ey}"}`, template: "${workflow.input.s}${workflow.input.t}", want: disarmed},
		{name: "another is kept", input: `{"s":"${workflow.secrets.keys}"}`, template: "${workflow.input.s}", want: "${workflow.secrets.keys}"},
		{name: "a default works", input: `{"s":"` + expression + `"}`, template: "${workflow.input.token}", want: "hunter2"},
		{name: "a default is sent back", input: `{"token":"` + expression + `"}`, template: "${workflow.input.token}", want: "hunter2"},
		{name: "a parent passes its own", input: `{"s":"` + expression + `"}`, template: "${workflow.input.s}", want: "hunter2", inherited: []string{"key"}},
		{name: "a parent passes data", input: `{"s":"` + expression + `"}`, template: "${workflow.input.s}", want: disarmed, inherited: []string{"other"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			const key = epoch << state.KeyCounterBits
			p := echoing(t, "{ref: first, type: NOOP}", c.template)
			begin := &Begin{Key: key, ID: state.RunID(key, 0), Plan: p.plan, Request: &model.StartWorkflowRequest{Input: model.Object(c.input)}}
			if c.inherited != nil {
				begin.Launch = &state.Launch{Relation: state.Detached, Secrets: c.inherited}
			}
			p.do(begin)
			p.mustEcho(c.want)
		})
	}
}

func TestNoResultNamesASecret(t *testing.T) {
	const yaml, output = `{s: "` + expression + `"}`, "${first.output.s}"
	sent := model.Object(`{"s":"` + expression + `"}`)
	plays := func(commands ...string) func(*player) {
		return func(p *player) { p.play(strings.Join(commands, " ")) }
	}
	for _, c := range []struct {
		name, first, template, want string
		send                        func(*player)
	}{
		{"a worker", "{ref: first}", output, disarmed, plays("complete first", yaml)},
		{"a reason", "{ref: first, optional: true, taskDefinition: {name: first, retryCount: 0}}", "${first.reasonForIncompletion}", disarmed, plays("fail first", expression)},
		{"an argument", "{ref: first}", "${workflow.input.concat($.first.output.s)}", disarmed, plays("complete first", yaml)},
		{"a join", "{ref: fork, type: FORK_JOIN, forkTasks: [[{ref: first}]]}, {ref: join, type: JOIN, joinOn: [first]}",
			"${join.output.first.s}", disarmed, plays("complete first", yaml)},
		{"by way of a variable", `{ref: first}, {ref: set, type: SET_VARIABLE, inputParameters: {v: "` + output + `"}}`,
			"${workflow.variables.v}", disarmed, plays("complete first", yaml)},
		{"but the definition's variable does", `{ref: set, type: SET_VARIABLE, inputParameters: {v: "` + expression + `"}}`,
			"${workflow.variables.v}", "hunter2", func(*player) {}},
		{"and its task's input", `{ref: first, inputParameters: {v: "` + expression + `"}}`, "${first.input.v}", "hunter2", plays("complete first {}")},
		{"an answer", "{ref: first, type: WAIT}", output, disarmed, plays("complete first", yaml)},
		{"an event", "{ref: first}", output, disarmed, plays("event first", yaml)},
		{"a variable", "{ref: first}", "${workflow.variables.s}", disarmed, func(p *player) {
			p.play("set " + yaml)
			p.play("complete first {}")
		}},
		{"a signal", "{ref: first, type: PULL_WORKFLOW_MESSAGES}", "${first.output.messages[0].payload.s}", disarmed, func(p *player) {
			p.do(&Deliver{Signals: []*model.Signal{{Payload: sent}}})
		}},
		{"a reply", `{ref: first, type: HTTP, inputParameters: {uri: "http://site.invalid"}}`, output, disarmed, func(p *player) {
			p.claim("first")
			p.do(&Called{Claim: p.named("first"), Output: sent})
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := echoing(t, c.first, c.template)
			p.play("start")
			c.send(p)
			p.mustEcho(c.want)
		})
	}
}

const echoTask = `{ref: echo, type: INLINE, inputParameters: {expression: "$.s", key: "` + expression + `", s: "%s"}}`

func played(t *testing.T, commands ...string) *player {
	p := &player{memory: newMemory(t)}
	for _, command := range commands {
		if log := p.play(command); strings.HasPrefix(log, "refused") {
			t.Fatalf("%s: %s", command, log)
		}
	}
	return p
}

func TestAnOutputIsStoredAsItCame(t *testing.T) {
	p := played(t, "define {name: w, tasks: [{ref: first}, "+fmt.Sprintf(echoTask, "")+"]}", "start", `complete first {s: "`+expression+`"}`)
	if got := p.play("output first"); got != `{"s":"`+expression+`"}` {
		t.Errorf("the output is %s", got)
	}
}

func TestDataNamesNoSecretOfALaterSkillOrVersion(t *testing.T) {
	const data = `{s: "` + expression + `"}`
	for _, template := range []string{"${workflow.input.s}", "${workflow.variables.s}", "${first.output.s}", "${first.input.s}"} {
		tasks := `{ref: first, inputParameters: {s: "${workflow.input.s}"}}, {ref: second}`
		before := []string{"define {name: w, version: 1, tasks: [" + tasks + "]}", "start " + data, "set " + data, "complete first " + data}
		echo := fmt.Sprintf(echoTask, template)
		next := "define {name: w, version: 2, tasks: [" + tasks + ", " + echo + "]}"
		played(t, append(before, next, "upgrade", "complete second {}")...).mustEcho(disarmed)
		played(t, append(before, "terminate", next, "restart latest", "complete first "+data, "complete second {}")...).mustEcho(disarmed)

		p := played(t, append(before, "skills [{id: k, version: 1, after: second, tasks: ["+echo+"]}]", "complete second {}")...)
		if got := p.play("output k.echo"); got != `{"result":"`+disarmed+`"}` {
			t.Errorf("%s hands a skill %s", template, got)
		}
	}
}

func TestALoopsItemNamesASecretOnlyIfADefinitionWroteIt(t *testing.T) {
	define := func(version int, items, body string) string {
		return fmt.Sprintf(`define {name: w, version: %d, tasks: [{ref: each, type: FOR_EACH, inputParameters: {items: ["%s"]}, loopOver: [{ref: first}%s]}]}`, version, items, body)
	}
	echo := ", " + fmt.Sprintf(echoTask, "${each.output.loopItem}")
	start := `start {s: "` + expression + `"}`
	for want, p := range map[string]*player{
		"hunter2": played(t, define(1, expression, echo), start),
		disarmed:  played(t, define(1, "${workflow.input.s}", ""), start, define(2, "${workflow.input.s}", echo), "upgrade"),
	} {
		p.play("complete first__1 {}")
		if got := p.play("output echo__1"); got != `{"result":"`+want+`"}` {
			t.Errorf("the task was handed %s, want %s", got, want)
		}
	}
}

func TestANewInputOfARerunNamesNoSecret(t *testing.T) {
	p := echoing(t, "{ref: first, type: NOOP}", "${workflow.input.s} ${workflow.input.token}")
	p.play("start")
	p.do(Rerun{Request: &model.RerunRequest{WorkflowInput: model.Object(`{"s":"` + expression + `","token":"` + expression + `"}`)}})
	p.mustEcho(disarmed + " hunter2")
}

func TestOnlyDescribedTasksNameASecretInADynamicFork(t *testing.T) {
	const (
		described = `dynamicForkTasksParam: tasks, dynamicForkTasksInputParamName: inputs, inputParameters: {tasks: "${first.output.tasks}", inputs: {}}`
		items     = `inputParameters: {forkTaskType: INLINE, forkTaskName: e, forkTaskInputs: "${first.output.items}"}`
	)
	for _, c := range []struct{ fork, output, ref, want string }{
		{described, `tasks: [{taskReferenceName: e, name: e, type: INLINE, inputParameters: {expression: $.s, s: "` + expression + `"}}]`, "e", "hunter2"},
		{items, `items: [{expression: $.s, s: "` + expression + `"}]`, "_e_0", ""},
		{items, `items: [{expression: $.s, s: "${ workflow.secrets.key }"}]`, "_e_0", ""},
		{items, `items: [{expression: $.s, s: "${ workflow.secrets.k${}ey}"}]`, "_e_0", ""},
	} {
		p := played(t, `define {name: w, inputTemplate: {token: "`+expression+`"}, tasks: [{ref: first}, {ref: fork, type: FORK_JOIN_DYNAMIC, `+
			c.fork+`}, {ref: join, type: JOIN}]}`, "start", "complete first {"+c.output+"}")
		if got := p.play("output " + c.ref); got != `{"result":"`+c.want+`"}` && (c.want != "" || got != `{"result":null}`) {
			t.Errorf("%s hands the task %s, want %s", c.output, got, c.want)
		}
	}
}

func TestAForksItemGrantsItselfNoSecret(t *testing.T) {
	p := played(t, `define {name: w, tasks: [{ref: fork, type: FORK_JOIN_DYNAMIC,
		inputParameters: {forkTaskType: INLINE, forkTaskName: e, forkTaskInputs: "${workflow.input.items}"}}, {ref: join, type: JOIN}]}`,
		`start {items: [{expression: $.s, taskDefinition: {name: e, inputTemplate: {s: "`+expression+`"}}}]}`)
	if got := p.play("output _e_0"); !strings.Contains(got, "result") || strings.Contains(got, "hunter2") {
		t.Errorf("the task was handed %s", got)
	}
}

func (p *player) mustNotReveal(ref string) {
	p.t.Helper()
	if got := p.play("output " + ref); !strings.Contains(got, "result") || strings.Contains(got, "hunter2") {
		p.t.Errorf("%s was handed %s", ref, got)
	}
}

func TestAForksItemReachesNoSecretByAnotherWay(t *testing.T) {
	for _, item := range []string{
		`s: "${workflow.input.token}"`,
		`taskDefinition: {name: e, inputTemplate: {s: "${workflow.input.token}"}}`,
		`taskDefinition: {name: e, inputTemplate: {s: "${ workflow.secrets.key }"}}`,
		`taskDefinition: {name: e, inputTemplate: {s: "${\n\u2003workflow.secrets.k${}ey}"}}`,
	} {
		played(t, `define {name: w, inputTemplate: {token: "`+expression+`"}, tasks: [{ref: fork, type: FORK_JOIN_DYNAMIC,
			inputParameters: {forkTaskType: INLINE, forkTaskName: e, forkTaskInputs: "${workflow.input.items}"}}, {ref: join, type: JOIN}]}`,
			`start {items: [{expression: $.s, `+item+`}]}`).mustNotReveal("_e_0")
	}
}

// describing defines a workflow whose fork runs the tasks that a template gives.
func describing(version int, tasks, after string) string {
	return fmt.Sprintf(`define {name: w, version: %d, tasks: [{ref: first}, {ref: fork, type: FORK_JOIN_DYNAMIC, dynamicForkTasksParam: tasks,
		dynamicForkTasksInputParamName: inputs, inputParameters: {tasks: %s, inputs: {}}}, {ref: join, type: JOIN}%s]}`, version, tasks, after)
}

func TestAWorkersTextInADescribedTaskNamesNoSecret(t *testing.T) {
	tasks := `[{taskReferenceName: e, name: e, type: INLINE, inputParameters: {expression: $.s, key: "` + expression + `", s: "${first.output.s}"}}]`
	played(t, describing(1, tasks, ""), "start", `complete first {s: "`+expression+`"}`).mustNotReveal("e")
}

func TestASharedRunsWorkerGrantsItselfNoSecret(t *testing.T) {
	p := played(t, describing(1, `"${first.output.tasks}"`, ""), "start")
	p.run.Caller.Namespace = "other"
	p.play(`complete first {tasks: [{taskReferenceName: e, name: e, type: INLINE, inputParameters: {expression: $.s},
		taskDefinition: {name: e, inputTemplate: {s: "` + expression + `"}}}]}`)
	p.mustNotReveal("e")
}

func TestAForkedTasksInputIsReadAfterAnUpgrade(t *testing.T) {
	tasks, echo := `[{taskReferenceName: e, name: e, inputParameters: {s: "`+expression+`"}}]`, ", "+fmt.Sprintf(echoTask, "${e.input.s}")
	played(t, describing(1, tasks, ""), "start", "complete first {}", describing(2, tasks, echo), "upgrade", "complete e {}").mustEcho("hunter2")
}

func TestAQueuedTaskGetsNoSecretOfALaterVersion(t *testing.T) {
	const first = `{ref: first, inputParameters: {s: "${workflow.input.s}"}}`
	p := played(t, "define {name: w, version: 1, tasks: ["+first+"]}", `start {s: "`+expression+`"}`,
		"define {name: w, version: 2, tasks: ["+first+", "+fmt.Sprintf(echoTask, "")+"]}", "upgrade")
	if grants := graph.Grants(New(p.run, p, Conditions{}), p.run, p.named("first")); len(grants) > 0 {
		t.Errorf("the task is granted %v", grants)
	}
}

func TestAnEventPublishesOnlyTheSecretsThatItsDefinitionWrote(t *testing.T) {
	const key = epoch << state.KeyCounterBits
	for _, topic := range []string{"${ workflow.secrets.key }", "${workflow.input.token}"} {
		p := played(t, `define {name: w, inputTemplate: {token: "`+expression+`"}, tasks: [{ref: tell, type: EVENT,
			sink: "kafka:${workflow.secrets.prefix}${workflow.input.topic}"}]}`)
		p.do(&Begin{Key: key, ID: state.RunID(key, 0), Plan: p.plan, Request: &model.StartWorkflowRequest{
			Input: model.Object(`{"topic":"` + topic + `"}`), CorrelationID: new(expression),
		}})
		if got := p.play("output tell"); strings.Contains(got, expression) || !strings.Contains(got, "kafka:${workflow.secrets.prefix}") {
			t.Errorf("the event is %s", got)
		}
		p.do(&Update{N: p.named("tell").N, Result: &model.TaskResult{Status: model.TaskInProgress, OutputData: model.Object(`{"s":"` + expression + `"}`)}})
		if got := p.play("output tell"); got != `{"s":"`+disarmed+`"}` {
			t.Errorf("the updated event is %s", got)
		}
	}
}

func TestASkippedTasksInputNamesNoSecret(t *testing.T) {
	p := echoing(t, "{ref: first}, {ref: second}", "${second.input.s}")
	p.play("start")
	p.do(Skip{Ref: "second", Request: &model.SkipTaskRequest{TaskInput: model.Object(`{"s":"` + expression + `"}`)}})
	p.play("complete first {}")
	p.mustEcho(disarmed)
}

func TestAnImportedInputNamesNoSecret(t *testing.T) {
	p := echoing(t, "{ref: first}", "${workflow.input.s} ${workflow.input.token}")
	p.do(&Import{Key: epoch << state.KeyCounterBits, Plan: p.plan, Record: &model.Workflow{
		WorkflowID: "run", Status: model.WorkflowRunning, StartTime: epoch, Input: model.Object(`{"s":"` + expression + `","token":"` + expression + `"}`),
		Tasks: []*model.Task{{TaskID: "a", ReferenceTaskName: "first", TaskType: "first", Status: model.TaskScheduled, Seq: 1}},
	}})
	p.play("complete first {}")
	p.mustEcho(disarmed + " hunter2")
}
