package validate_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/script"
	"github.com/attacca-engine/attacca/model"
)

// realOptions checks scripts with the real interpreters, and knows version 2 of the workflow "child".
func realOptions(t *testing.T) validate.Options {
	pool := script.NewPool(script.Options{})
	t.Cleanup(pool.Close)
	return validate.Options{
		CheckScript: func(source string) error { return pool.Check(t.Context(), eval.JavaScript, source) },
		CheckSchema: func(source string) error { return pool.Check(t.Context(), eval.Schema, source) },
		ReviewScript: func(language eval.Language, source string) eval.Review {
			review, err := pool.Review(t.Context(), language, source)
			if err != nil {
				t.Error(err)
			}
			return review
		},
		HasWorkflow: func(name string, version *int) bool { return name == "child" && (version == nil || *version == 2) },
	}
}

// wantMistakes holds each definition to its warnings, and to being registered nonetheless.
func wantMistakes(t *testing.T, cases map[string][]string) {
	t.Helper()
	options := realOptions(t)
	for text, want := range cases {
		def := decode[model.WorkflowDef](t, text)
		wantFindings(t, text, validate.Workflow(def, options), nil)
		wantWarnings(t, text, validate.Warnings(def, options), want)
	}
}

func inline(source string) string {
	return task("i", "INLINE", input(`"evaluatorType":"graaljs","expression":`+strconv.Quote(source)))
}

func query(source string) string {
	return task("q", "JSON_JQ_TRANSFORM", input(`"queryExpression":`+strconv.Quote(source)))
}

func loopWhile(condition string, body ...string) string {
	return task("l", "DO_WHILE", input(`"n":3`), `"loopCondition":`+strconv.Quote(condition), `"loopOver":`+list(body...))
}

func chooseBy(evaluator, expression, inputs string) string {
	return task("s", "SWITCH", fmt.Sprintf(`"evaluatorType":%q,"expression":%q`, evaluator, expression), input(inputs), `"decisionCases":{"a":[]}`)
}

func TestMistakesInScripts(t *testing.T) {
	const (
		inInline = "tasks[0].inputParameters.expression:…"
		inQuery  = "tasks[0].inputParameters.queryExpression:…"
	)
	a := simple("a")
	wantMistakes(t, map[string][]string{
		workflow(inline("`$${$.a}` + '${workflow.input.a}' + ${workflow.input.b}")): nil,
		workflow(inline("$.a ${workflow.input.operator} $.b")):                      nil,
		workflow(inline("${workflow.input.script}")):                                nil,
		workflow(query(`.${workflow.input.key}[${workflow.input.i}] | length`)):     nil,
		workflow(query(`def twice: . * 2; .n | twice | tostring | test("\\d")`)):    nil,
		workflow(task("m", "LAMBDA", input(`"scriptExpression":"return 1"`))):       nil,

		workflow(inline("1 +* 2")): {inInline + "does not compile"},
		workflow(inline("(1).toLocaleString('${workflow.input.locale}')")): nil,
		workflow(inline("${workflow.input.n}.toLocaleString('tlh')")):      {inInline + "tlh"},
		workflow(inline("return 1")):                                       {inInline + "does not compile"},
		workflow(inline("f('${workflow.input.a}'")):                        {inInline + "does not compile"},
		workflow(query(".items[")):                                         {inQuery + "byte 7"},
		workflow(query("count, count")):                                    {inQuery + "count/0 is not defined"},
		workflow(query("$x | @yaml")):                                      {inQuery + "$x is not defined", inQuery + "@yaml"},
		workflow(query(`test("(")`)):                                       {inQuery + "not a valid regex"},
		workflow(query(`gsub("a"; ""; "l")`)):                              {inQuery + "not supported"},
		workflow(query(`nope(${workflow.input.a})`)):                       {inQuery + "nope/1"},
		workflow(loop(query("{"))):                                         {"tasks[0].loopOver[0].inputParameters.queryExpression:…does not compile"},
		workflow(sub(workflow(inline("{")))):                               {"tasks[0].subWorkflowParam.workflowDefinition." + inInline + "does not compile"},

		workflow(task("m", "LAMBDA", input(`"scriptExpression":"return )"`))): {"tasks[0].inputParameters.scriptExpression:…does not compile"},

		workflow(loopWhile("$.l['iteration'] < $.n && $.a.more && $.loopItem", a)): nil,
		workflow(loopWhile("$.get('n') > 1", a)):                                   nil,
		workflow(loopWhile("if ($.n { true }", a)):                                 {"tasks[0].loopCondition:…does not compile"},
		workflow(loopWhile("$.typo.iteration < 3", a)):                             {"tasks[0].loopCondition:…$.typo is always undefined"},
		workflow(simple("b"), loopWhile("$.b.more", a)):                            {"tasks[1].loopCondition:…pass ${b.output}"},
	})
}

func TestMistakesInSwitches(t *testing.T) {
	wantMistakes(t, map[string][]string{
		workflow(chooseBy("value-param", "v", `"v":false`)):  nil,
		workflow(chooseBy("javascript", "$.v > 1", `"v":1`)): nil,
		workflow(chooseBy("value-param", "v", `"other":1`)):  {"tasks[0].expression:…no value"},
		workflow(chooseBy("value-param", "v", `"v":""`)):     {"tasks[0].inputParameters.v:…no value"},
		workflow(chooseBy("value-param", "v", `"v":null`)):   {"tasks[0].inputParameters.v:…no value"},
		workflow(chooseBy("javascript", "", ``)):             {"tasks[0].expression:…no value"},
		workflow(chooseBy("javascript", "$.w > 1", `"v":1`)): {"tasks[0].expression:…$.w is always undefined"},
		workflow(chooseBy("graaljs", "$.v >", `"v":1`)):      {"tasks[0].expression:…does not compile"},
		workflow(loop(chooseBy("javascript", "(", `"v":1`))): {"tasks[0].loopOver[0].expression:…not valid JavaScript"},

		workflow(task("d", "DECISION", `"caseValueParam":"v","decisionCases":{"a":[]}`)): {"tasks[0].caseValueParam:…no value"},
	})
}

func TestMistakesInExpressions(t *testing.T) {
	const at = "tasks[1].inputParameters.x:…"
	reading := func(text string) string {
		return `{"name":"w","inputParameters":["id","buyer.name"],"inputTemplate":{"tier":1},"tasks":` +
			list(simple("a"), simple("b", input(`"x":`+strconv.Quote(text)))) + `}`
	}
	wantMistakes(t, map[string][]string{
		reading("${a.output.x} ${a.status} ${a.*} $${open ${workflow.env.A} ${workflow.secrets.B.c}"):            nil,
		reading("${workflow.input} ${workflow.input.id} ${workflow.input.buyer.age} ${workflow.input.tier}"):     nil,
		reading("${workflow.input._scheduledTime} ${workflow.input.${a.output.key}} ${workflow.input.length()}"): nil,
		workflow(simple("a", input(`"x":"${workflow.input.anything}"`))):                                         nil,

		reading("${a.output.x"):                   {at + "no closing brace"},
		reading("${a.output.x} and ${a.output.y"): {at + "${a.output.y has no closing brace"},
		reading("${a.outputs.x}"):                 {at + "write output"},
		reading("${a.outputData.${a.output.k}}"):  {at + "write output"},
		reading("${a.output.x.trim()}"):           {at + "calls a function"},
		reading("${a.result}"):                    {at + "only input, output"},
		reading("${workflow.inputs.id}"):          {at + "write input"},
		reading("${workflow.input.ID}"):           {at + "do not list"},
		reading("${workflow.input['idd'][0]}"):    {at + "do not list"},

		`{"name":"w","outputParameters":{"x":"${a.outputs}","y":"${a"},"tasks":` + list(simple("a")) + `}`: {
			"outputParameters.y:…no closing brace", "outputParameters.x:…write output",
		},
	})
}

func TestReadsOfTasksThatNeedNotHaveRun(t *testing.T) {
	a, b, c := simple("a"), simple("b"), simple("c")
	dag := func(members ...string) string { return task("g", "DAG", `"tasks":`+list(members...)) }
	each := task("e", "FOR_EACH", input(`"items":[]`), `"loopOver":`+list(a, simple("b", reads("a"))))
	wantMistakes(t, map[string][]string{
		workflow(c, fork(list(a, simple("a2", reads("a"))), list(simple("b", reads("c")))), join(`"a2","b"`), simple("z", reads("a"))): nil,

		workflow(fork(list(a), list(task("k", "JOIN", `"joinOn":["a"]`), simple("b", reads("a")))), join(`"b"`)): nil,
		workflow(fork(list(a), list(loop(simple("b", reads("a"))))), join(`"a","l"`)):                            nil,
		workflow(fork(list(a), list(simple("b", input(`"x":"${a.status}"`)))), join(`"a","b"`)):                  nil,
		workflow(fork(list(loop(a)), list(b)), join(`"l","b"`), simple("z", reads("a"))):                         nil,
		workflow(fork(list(choice(list(a), list(b)), c)), join(`"c"`), simple("z", reads("b"))):                  nil,
		workflow(dag(a, simple("b", `"dependsOn":["a"]`), simple("c", `"dependsOn":["b"]`, reads("a")))):         nil,
		workflow(dag(loop(a), simple("b", `"dependsOn":["l"]`, reads("a"))), simple("z", reads("b"))):            nil,
		workflow(each, simple("z", reads("e"))):                                                                  nil,

		workflow(fork(list(simple("a", reads("b"))), list(b)), join(`"a","b"`)):   {"tasks[0].forkTasks[0][0].inputParameters.x:…another branch"},
		workflow(loop(fork(list(simple("a", reads("b"))), list(b)), join(`"a"`))): {"tasks[0].loopOver[0].forkTasks[0][0].inputParameters.x:…another branch"},
		workflow(fork(list(a), list(b)), join(`"a"`), simple("z", reads("b"))):    {"tasks[2].inputParameters.x:…no joinOn"},
		workflow(fork(list(a, b)), join(`"a"`), simple("z", reads("b"))):          {"tasks[2].inputParameters.x:…no joinOn"},
		workflow(dag(a, simple("b", reads("a")))):                                 {"tasks[0].tasks[1].inputParameters.x:…dependsOn"},
		workflow(dag(simple("a", reads("b")), simple("b", `"dependsOn":["a"]`))):  {"tasks[0].tasks[0].inputParameters.x:…dependsOn"},
		workflow(dag(a, loop(simple("b", reads("a"))))):                           {"tasks[0].tasks[1].loopOver[0].inputParameters.x:…dependsOn"},
		workflow(each, simple("z", reads("a"))):                                   {"tasks[1].inputParameters.x:…${e.output.results}"},
	})
}

func TestUnknownWorkflows(t *testing.T) {
	call := func(param string) string { return workflow(task("c", "SUB_WORKFLOW", `"subWorkflowParam":`+param)) }
	wantMistakes(t, map[string][]string{
		call(`{"name":"child"}`):                   nil,
		call(`{"name":"child","version":2}`):       nil,
		call(`{"name":"w"}`):                       nil,
		call(`{"name":"${workflow.input.which}"}`): nil,
		call(`{"name":"typo"}`):                    {"tasks[0].subWorkflowParam.name:…no known workflow"},
		call(`{"name":"child","version":3}`):       {"tasks[0].subWorkflowParam.version:…no known version 3"},

		workflow(task("s", "START_WORKFLOW", input(`"startWorkflow":{"name":"typo"}`))): {"tasks[0].inputParameters.startWorkflow.name:…no known workflow"},
		`{"name":"w","failureWorkflow":"typo","tasks":` + list(simple("a")) + `}`:       {"failureWorkflow:…no known workflow"},
	})
}

func TestUnknownVariablesOfASchedule(t *testing.T) {
	schedule := decode[model.Schedule](t, `{"name":"s","cronExpression":"0 0 2 * * *","expandRequest":true,"startWorkflowRequest":{"name":"w",
		"input":{"day":"${scheduledDate}","at":["${scheduleTime}"],"cut":"${scheduledDate"},"correlationId":"${workflow.input.day}","labels":{"d":"${date}"}}}`)
	wantWarnings(t, "", validate.ScheduleWarnings(schedule), []string{
		"startWorkflowRequest.input.cut:…no closing brace",
		"startWorkflowRequest.input.at[0]:…${scheduleTime} stays as text",
		"startWorkflowRequest.correlationId:…stays as text",
		"startWorkflowRequest.labels.d:…stays as text",
	})
}

func TestAMisspeltDateOfAScheduleIsRefusedOnlyIfItWouldBeExpanded(t *testing.T) {
	schedule := decode[model.Schedule](t, `{"name":"s","cronExpression":"0 0 2 * * *","startWorkflowRequest":{"name":"w",
		"partition":"${scheduledDate-1}","input":{"day":"${scheduledDate+30d}"}}}`)
	if violations := validate.Schedule(schedule, validate.Options{}); violations != nil {
		t.Errorf("without expandRequest: %v", violations)
	}
	schedule.ExpandRequest = true
	if violations := validate.Schedule(schedule, validate.Options{}); len(violations) != 1 || violations[0].Path != "startWorkflowRequest.partition" {
		t.Errorf("with expandRequest: %v", violations)
	}
}

func TestASchemaThatRefersToNothingIsRefused(t *testing.T) {
	const schema = `{"data":{"properties":{"a":{"$ref":"#/$defs/typo"}}}}`
	options := realOptions(t)
	def := decode[model.WorkflowDef](t, `{"name":"w","inputSchema":`+schema+`,"tasks":`+list(loop(simple("a", `"taskDefinition":{"outputSchema":`+schema+`}`)))+`}`)
	wantFindings(t, "workflow", validate.Workflow(def, options), []string{
		"inputSchema.data:…#/$defs/typo", "tasks[0].loopOver[0].taskDefinition.outputSchema.data:…cannot be resolved",
	})
	wantFindings(t, "task", validate.TaskDef(decode[model.TaskDef](t, `{"name":"a","inputSchema":`+schema+`}`), options), []string{"inputSchema.data:…#/$defs/typo"})
}
