package formats

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// flight is a run that a fixture catches halfway. Its exported fields are stored with the fixture,
// so changing a case here affects only the fixtures that are written later.
type flight struct {
	Name string
	// tasks, result and extra make the definition: its task list, its one output "is", and further fields.
	tasks, result, extra string
	input                map[string]any
	// before leads up to the state that is stored; see player.play. steps bounds the work of one decision.
	before []string
	steps  int

	IDs []string
	// After is played on the opened fixture. Workers do the rest.
	After []string `json:",omitempty"`
	// Status and Output are how each run ends. Others are the runs that it leads to, as "name STATUS", sorted.
	Status string
	Output any
	Others []string `json:",omitempty"`
}

const (
	secretName, secretValue = "bank", "made-up-secret"
	// site never resolves. The test is the server's HTTP proxy, so a fixture holds no port.
	site = "http://fixture.invalid"

	taskDefs = `[
		{"name": "add", "retryCount": 0, "timeoutSeconds": 0},
		{"name": "held", "retryCount": 3, "retryDelaySeconds": 0, "timeoutSeconds": 0},
		{"name": "brief", "retryCount": 100, "retryDelaySeconds": 0, "responseTimeoutSeconds": 2, "timeoutSeconds": 0},
		{"name": "patient", "retryCount": 3, "retryDelaySeconds": 600, "timeoutSeconds": 0},
		{"name": "single", "retryCount": 3, "retryDelaySeconds": 0, "timeoutSeconds": 0, "concurrentExecLimit": 1},
		{"name": "hourly", "retryCount": 3, "retryDelaySeconds": 0, "timeoutSeconds": 0, "rateLimitPerFrequency": 1, "rateLimitFrequencyInSeconds": 3600}]`
)

// workerTypes are the tasks whose workers answer {"sum": a + b, "echo": echo}.
var workerTypes = []string{"add", "held", "brief", "patient", "single", "hourly", "recalled", "mail:send"}

func worker(name, ref, a, b string) string {
	return fmt.Sprintf(`{"name": %q, "taskReferenceName": %q, "inputParameters": {"a": %s, "b": %s}}`, name, ref, a, b)
}

func add(ref, a, b string) string { return worker("add", ref, a, b) }

func op(kind, ref, fields string) string {
	return fmt.Sprintf(`{"name": %[2]q, "taskReferenceName": %[2]q, "type": %[1]q, %[3]s}`, kind, ref, fields)
}

func params(kind, ref, members string) string {
	return op(kind, ref, `"inputParameters": {`+members+`}`)
}

func list(tasks ...string) string { return strings.Join(tasks, ",") }

func definition(name, tasks, result, extra string) string {
	return fmt.Sprintf(`{"name": %q, %s "outputParameters": {"is": %q}, "tasks": [%s]}`, name, extra, result, tasks)
}

// leaf adds 100 to n.
var leaf = definition("leaf", add("inner", `"${workflow.input.n}"`, "100"), "${inner.output.sum}", "")

var (
	subWorkflow   = op("SUB_WORKFLOW", "it", `"subWorkflowParam": {"name": "leaf"}, "inputParameters": {"n": 1}`)
	startWorkflow = params("START_WORKFLOW", "it", `"startWorkflow": {"name": "leaf", "input": {"n": 1}}`)
	request       = `"http_request": {"method": "POST", "uri": "` + site + `/echo", "body": {"token": "${workflow.secrets.bank}"}}`
	eventTask     = op("EVENT", "it", `"sink": "conductor", "inputParameters": {"n": 7}`)
	branches      = `"decisionCases": {"left": [` + add("left", "1", "2") + `], "right": [` + add("right", "10", "20") + `]}`
	fanOut        = list(params("FORK_JOIN_DYNAMIC", "it", `"forkTaskName": "add", "forkTaskInputs": [{"a": 1, "b": 1}, {"a": 2, "b": 2}, {"a": 3, "b": 3}, {"a": 4, "b": 4}]`),
		op("JOIN", "join", `"joinOn": []`), params("JSON_JQ_TRANSFORM", "total", `"all": "${join.output}", "queryExpression": "[.all[].sum] | add"`))
	leafCompleted = []string{"leaf COMPLETED"}
)

// owed catches a task that the server has scheduled and has yet to carry out.
func owed(name, tasks, result string, output any, others ...string) flight {
	return flight{Name: "owed " + name, tasks: tasks, result: result, steps: 1, before: []string{"cut", "start", "await cut"}, Output: output, Others: others}
}

func flights() []flight {
	return slices.Concat(workerFlights(), operatorFlights(), familyFlights(), skillFlights(), undoFlights(), signalFlights(), entryFlights())
}

func workerFlights() []flight {
	second := add("second", `"${it.output.sum}"`, "10")
	pair := func(name string) string {
		return list(op("FORK_JOIN", "fork", `"forkTasks": [[`+worker(name, "it", "1", "2")+`], [`+worker(name, "other", "1", "2")+`]]`),
			op("JOIN", "join", `"joinOn": ["it", "other"]`), add("both", `"${it.output.sum}"`, `"${other.output.sum}"`))
	}
	const completeIt = `POST /tasks/{id}/it/COMPLETED {"sum": 3}`
	return []flight{
		{Name: "queued", tasks: list(add("it", "1", "2"), second), result: "${second.output.sum}",
			before: []string{"start", completeIt, "await second SCHEDULED", "POST /tasks/{task}/log packed"},
			After:  []string{"GET /tasks/{task}/log => packed", `POST /workflow {"name": "queued", "idempotencyKey": "queued-0", "idempotencyStrategy": "RETURN_EXISTING"} => {id}`},
			Output: 13},
		{Name: "held", tasks: list(worker("held", "it", "1", "2"), second), result: "${second.output.sum}",
			before: []string{"start", "GET /tasks/poll/held?workerid=w => {id}", `POST /tasks/{task}/heartbeat {"workerId": "w", "checkpoint": "row 7"}`},
			After:  []string{"GET /tasks/{task} => row 7", completeIt}, Output: 13},
		{Name: "released", tasks: worker("recalled", "it", "1", "2"), result: "${it.output.sum}",
			before: []string{"start", "GET /tasks/poll/recalled?workerid=gone => {id}", "PUT /workers/gone/drain", "POST /workers/gone/release => 1"},
			After:  []string{"GET /tasks/poll/batch/recalled?workerid=gone => []", `POST /tasks/{id}/it/COMPLETED?workerid=gone {"sum": 99}`}, Output: 3},
		{Name: "colon in a type", tasks: worker("mail:send", "it", "1", "2"), result: "${it.output.sum}",
			before: []string{"start", "await it SCHEDULED"}, Output: 3},
		{Name: "abandoned", tasks: worker("brief", "it", "1", "2"), result: "${it.output.sum}",
			before: []string{"start", "GET /tasks/poll/brief => {id}"}, Output: 3},
		{Name: "retry delayed", tasks: worker("patient", "it", "1", "2"), result: "${it.output.sum}",
			before: []string{"start", "POST /tasks/{id}/it/FAILED {}", "await it SCHEDULED"}, Output: 3},
		{Name: "dynamic", tasks: op("DYNAMIC", "it", `"dynamicTaskNameParam": "kind", "inputParameters": {"kind": "add", "a": 1, "b": 2}`),
			result: "${it.output.sum}", before: []string{"start", "await it SCHEDULED"}, Output: 3},
		{Name: "concurrency limit", tasks: pair("single"), result: "${both.output.sum}",
			before: []string{"start", "GET /tasks/poll/single => {id}", "await it IN_PROGRESS"}, After: []string{completeIt}, Output: 6},
		{Name: "rate limit", tasks: pair("hourly"), result: "${both.output.sum}",
			before: []string{"start", "GET /tasks/poll/hourly => {id}", "await it IN_PROGRESS", completeIt}, Output: 6},
		{Name: "workflow rate limit", tasks: add("it", "1", "2"), result: "${it.output.sum}",
			extra: `"rateLimitConfig": {"rateLimitKey": "all", "concurrentExecLimit": 1},`, before: []string{"start", "start", "start"}, Output: 3},
		{Name: "paused", tasks: list(add("it", "1", "2"), second), result: "${second.output.sum}",
			before: []string{"start", "PUT /workflow/{id}/pause", completeIt}, After: []string{"PUT /workflow/{id}/resume"}, Output: 13},
		{Name: "failed", tasks: list(add("it", "1", "2"), second), result: "${second.output.sum}",
			before: []string{"start", completeIt, "POST /tasks/{id}/second/FAILED {}", "GET /workflow/{id}/status => FAILED"},
			After:  []string{"POST /workflow/{id}/retry"}, Output: 13},
		{Name: "completed", tasks: add("it", "1", "2"), result: "${it.output.sum}", before: []string{"start", completeIt}, Output: 3},
		{Name: "overdue", tasks: params("HUMAN", "it", ""), extra: `"timeoutSeconds": 600, "timeoutPolicy": "TIME_OUT_WF",`,
			result: "late", before: []string{"start"}, Status: "TIMED_OUT", Output: "late"},
		{Name: "large payload", input: map[string]any{"text": strings.Repeat("é0123456789", 30_000)}, result: "${size.output.result}",
			tasks: list(params("SIMPLE", "add", `"echo": "${workflow.input.text}"`),
				params("JSON_JQ_TRANSFORM", "size", `"text": "${add.output.echo}", "queryExpression": ".text | length"`)),
			before: []string{"start", "await add SCHEDULED"}, Output: 330_000},
		{Name: "secret and environment", tasks: params("SIMPLE", "add", `"echo": "${workflow.secrets.bank} in ${workflow.env.REGION}"`),
			result: "${add.output.echo}", before: []string{"start", "await add SCHEDULED"},
			After: []string{"GET /environment/REGION => north"}, Output: secretValue + " in north"},
	}
}

func operatorFlights() []flight {
	inLeft := []string{"start", "await left SCHEDULED"}
	return []flight{
		{Name: "switch and exclusive join", result: "${join.output.sum}", before: inLeft, Output: 3, tasks: list(
			op("SWITCH", "it", `"evaluatorType": "value-param", "expression": "side", "inputParameters": {"side": "left"}, `+branches),
			op("EXCLUSIVE_JOIN", "join", `"joinOn": ["left", "right"]`))},
		{Name: "decision", result: "${left.output.sum}", before: inLeft, Output: 3,
			tasks: op("DECISION", "it", `"caseValueParam": "side", "inputParameters": {"side": "left"}, `+branches)},
		{Name: "fork and join", result: "${join.output.left.sum} ${join.output.right.sum}", Output: "3 30",
			tasks: list(op("FORK_JOIN", "it", `"forkTasks": [[`+add("left", "1", "2")+`], [`+add("right", "10", "20")+`]]`),
				op("JOIN", "join", `"joinOn": ["left", "right"]`)),
			before: []string{"start", `POST /tasks/{id}/right/COMPLETED {"sum": 30}`, "await join IN_PROGRESS"}},
		{Name: "dynamic fork", tasks: fanOut, result: "${total.output.result}", before: []string{"start", "await join IN_PROGRESS"}, Output: 20},
		{Name: "loop", result: "${workflow.variables.total}", extra: `"variables": {"total": 0},`, Output: 21,
			tasks: op("DO_WHILE", "it", `"loopCondition": "$.it.iteration < 3", "loopOver": [`+
				list(add("pass", `"${workflow.variables.total}"`, "7"), params("SET_VARIABLE", "keep", `"total": "${pass.output.sum}"`))+`]`),
			before: []string{"start", `POST /tasks/{id}/pass__1/COMPLETED {"sum": 7}`, "await pass__2 SCHEDULED"}},
		{Name: "for each", result: "${total.output.result}", Output: 50, tasks: list(
			op("FOR_EACH", "it", `"inputParameters": {"items": [1, 2, 3, 4], "maxConcurrency": 2}, "loopOver": [`+add("each", `"${it.output.loopItem}"`, "10")+`]`),
			params("JSON_JQ_TRANSFORM", "total", `"all": "${it.output.results}", "queryExpression": "[.all[].sum] | add"`)),
			before: []string{"start", `POST /tasks/{id}/each__1/COMPLETED {"sum": 11}`, "await each__3 SCHEDULED"}},
		{Name: "dag", result: "${both.output.sum}", Output: 33, tasks: op("DAG", "it", `"tasks": [`+list(add("left", "1", "2"), add("right", "10", "20"),
			`{"name": "add", "taskReferenceName": "both", "dependsOn": ["left", "right"], "inputParameters": {"a": "${left.output.sum}", "b": "${right.output.sum}"}}`)+`]`),
			before: []string{"start", `POST /tasks/{id}/right/COMPLETED {"sum": 30}`, "await left SCHEDULED"}},
		{Name: "wait for a time", tasks: list(params("WAIT", "it", `"duration": "1h"`), add("then", "1", "2")), result: "${then.output.sum}",
			before: []string{"start", "await it IN_PROGRESS"}, Output: 3},
		{Name: "wait for a signal", tasks: params("WAIT", "it", ""), result: "${it.output.word}",
			before: []string{"start", "await it IN_PROGRESS"}, After: []string{`POST /tasks/{id}/COMPLETED/signal {"word": "go"}`}, Output: "go"},
		{Name: "human", tasks: params("HUMAN", "it", ""), result: "${it.output.word}",
			before: []string{"start", "await it IN_PROGRESS"}, After: []string{`POST /tasks/{id}/it/COMPLETED {"word": "yes"}`}, Output: "yes"},
		{Name: "imported", tasks: params("HUMAN", "it", ""), result: "${it.output.word}", before: []string{"start", "await it IN_PROGRESS", "import"}, Output: "yes",
			After: []string{`POST /tasks {"workflowInstanceId": "{id}", "taskId": "{task}", "status": "COMPLETED", "outputData": {"word": "yes"}}`}},
		{Name: "http under way", tasks: params("HTTP", "it", request), result: "${it.output.response.body.token}",
			before: []string{"start", "await it IN_PROGRESS"}, Output: secretValue},
		{Name: "budget used up", extra: `"maxTokens": 10,`, result: "${it.output.result}",
			tasks:  list(params("LLM_TEXT_COMPLETE", "it", ""), add("next", "1", "2"), params("LLM_TEXT_COMPLETE", "again", "")),
			before: []string{"start", "await next SCHEDULED"}, After: []string{`GET /workflow/{id} => "totalTokens":10`}, Status: "FAILED", Output: "said"},
		{Name: "between polls", tasks: params("HTTP_POLL", "it", request+`, "terminationCondition": "true"`), result: "${it.output.response.body.token}",
			before: []string{"start", "GET /workflow/{id} => Poll 1"}, Output: secretValue},
		{Name: "http delayed", tasks: op("HTTP", "it", `"startDelay": 600, "inputParameters": {`+request+`}`), result: "${it.output.response.body.token}",
			before: []string{"start", "await it SCHEDULED"}, Output: secretValue},
		{Name: "event in the outbox", tasks: eventTask, result: "${it.output.n}", before: []string{"cut", "start", "await it COMPLETED"},
			After: []string{"GET /event/log?event=conductor:event_in_the_outbox:it => {task}"}, Output: 7},
		owed("dynamic fork", fanOut, "${total.output.result}", 20),
		owed("event", eventTask, "${it.output.n}", 7),
		owed("noop", list(params("NOOP", "it", ""), add("then", "1", "2")), "${then.output.sum}", 3),
		owed("set variable", params("SET_VARIABLE", "it", `"word": "set"`), "${workflow.variables.word}", "set"),
		owed("inline", params("INLINE", "it", `"evaluatorType": "graaljs", "expression": "$.n * 2", "n": 4`), "${it.output.result}", 8),
		owed("lambda", params("LAMBDA", "it", `"scriptExpression": "return $.n * 3", "n": 4`), "${it.output.result}", 12),
		owed("jq", params("JSON_JQ_TRANSFORM", "it", `"queryExpression": ".n * 4", "n": 4`), "${it.output.result}", 16),
		owed("terminate", list(params("TERMINATE", "it", `"terminationStatus": "COMPLETED", "workflowOutput": {"is": "early"}`), add("never", "1", "2")), "early", "early"),
	}
}

func familyFlights() []flight {
	const childsResult = "${it.output.is}"
	return []flight{
		{Name: "child running", tasks: subWorkflow, result: childsResult, before: []string{"start", "await it IN_PROGRESS"}, Output: 101, Others: leafCompleted},
		{Name: "inline child running", result: childsResult, before: []string{"start", "await it IN_PROGRESS"}, Output: 3, Others: []string{"unlisted COMPLETED"},
			tasks: op("SUB_WORKFLOW", "it", `"subWorkflowParam": {"name": "unlisted", "workflowDefinition": `+definition("unlisted", add("inner", "1", "2"), "${inner.output.sum}", "")+`}`)},
		{Name: "launch in the outbox", tasks: subWorkflow, result: childsResult, before: []string{"cut", "start", "await cut"}, Output: 101, Others: leafCompleted},
		{Name: "report in the outbox", tasks: subWorkflow, result: childsResult, Output: 101, Others: leafCompleted,
			before: []string{"start", "await it IN_PROGRESS", "cut", `POST /tasks/{child}/inner/COMPLETED {"sum": 101}`, "await cut"}},
		{Name: "order in the outbox", result: "stopped", Status: "TERMINATED", Output: "stopped", Others: []string{"idle TERMINATED"},
			tasks:  op("SUB_WORKFLOW", "it", `"subWorkflowParam": {"name": "idle", "workflowDefinition": {"name": "idle", "tasks": [`+params("HUMAN", "inner", "")+`]}}`),
			before: []string{"start", "await it IN_PROGRESS", "cut", "DELETE /workflow/{id}", "await cut"}},
		{Name: "start in the outbox", tasks: startWorkflow, result: "sent", before: []string{"cut", "start", "await cut"}, Output: "sent", Others: leafCompleted},
		{Name: "failure workflow in the outbox", tasks: add("it", "1", "2"), extra: `"failureWorkflow": "leaf",`, result: "lost",
			before: []string{"cut", "start", "POST /tasks/{id}/it/FAILED {}", "await cut"}, Status: "FAILED", Output: "lost", Others: leafCompleted},
		owed("sub-workflow", subWorkflow, childsResult, 101, leafCompleted...),
		owed("start workflow", startWorkflow, "sent", "sent", leafCompleted...),
	}
}

func skillFlights() []flight {
	give := func(id string, version int, place string, tasks ...string) string {
		return fmt.Sprintf(`POST /workflow/{id}/skills {"id": %q, "version": %d, %s "tasks": [%s]}`, id, version, place, list(tasks...))
	}
	const total, completeIt = `"${workflow.variables.total}"`, `POST /tasks/{id}/it/COMPLETED {"sum": 3}`
	raise := func(by string) string {
		return list(add("more", total, by), params("SET_VARIABLE", "keep", `"total": "${more.output.sum}"`))
	}
	tasks, result, extra := list(add("it", "1", "2"), add("last", total, "0")), "${last.output.sum}", `"variables": {"total": 0},`
	return []flight{
		{Name: "skill running", tasks: tasks, result: result, extra: extra, Output: 11,
			before: []string{"start", give("one", 1, `"after": "it",`, raise("1")), give("ten", 1, `"before": "last",`, raise("10")),
				give("beside", 1, "", add("more", "1", "1")), completeIt, "await one.more SCHEDULED"},
			After: []string{give("one", 2, `"after": "it",`, raise("2")) + " => ALREADY_STARTED", "GET /workflow/search?query=skills.ten%3DPENDING => {id}"}},
		{Name: "skills pending and removed", tasks: tasks, result: result, extra: extra, Output: 1,
			before: []string{"start", give("one", 1, `"after": "it",`, raise("1")), give("ten", 1, `"after": "it",`, raise("10")),
				`POST /workflow/{id}/skills {"id": "ten", "version": 2, "remove": true} => REMOVED`},
			After: []string{give("one", 1, `"after": "it",`, raise("1")) + " => DUPLICATE", give("ten", 1, `"after": "it",`, raise("10")) + " => STALE"}},
		{Name: "skill failed", tasks: tasks, result: result, extra: extra, Output: 2,
			before: []string{"start", give("bad", 1, `"after": "it",`, raise("1")), completeIt, "POST /tasks/{id}/bad.more/FAILED {}", "await bad FAILED"},
			After: []string{"GET /workflow/search?query=skills.bad%3DFAILED => {id}",
				give("bad", 2, `"after": "it",`, raise("2")) + " => REPLACED", "POST /workflow/{id}/retry"}},
		{Name: "skill replaced", tasks: tasks, result: result, extra: extra, Output: 2,
			before: []string{"start", give("fix", 1, `"after": "it",`, raise("1")), completeIt, "POST /tasks/{id}/fix.more/FAILED {}",
				give("fix", 2, `"after": "it",`, raise("2")) + " => REPLACED", "POST /workflow/{id}/retry", "await fix.more SCHEDULED"}},
		{Name: "skill in a loop", result: "${workflow.variables.total}", extra: extra, Output: 22,
			tasks:  op("DO_WHILE", "loop", `"loopCondition": "$.loop.iteration < 2", "loopOver": [`+add("it", "1", "2")+`]`),
			before: []string{"start", give("one", 1, `"after": "it",`, raise("1")), give("ten", 1, `"after": "it",`, raise("10")), completeIt, "await one.more__1 SCHEDULED"}},
	}
}

func undoFlights() []flight {
	undoable := func(name, ref, a string) string {
		return strings.TrimSuffix(worker(name, ref, a, "2"), "}") + `, "compensate": ` + add("undo_"+ref, `"${`+ref+`.output.sum}"`, "100") + "}"
	}
	const completeIt = `POST /tasks/{id}/it/COMPLETED {"sum": 3}`
	order := list(undoable("add", "it", "1"), add("pay", `"${it.output.sum}"`, "10"))
	declined := []string{"start", completeIt, "POST /tasks/{id}/pay/FAILED {}", "await undo_it SCHEDULED"}
	batches := op("FOR_EACH", "all", `"inputParameters": {"items": [1, 2], "maxConcurrency": 1}, "loopOver": [`+undoable("add", "each", `"${all.output.loopItem}"`)+`]`)
	return []flight{
		{Name: "winding down", tasks: list(undoable("add", "it", "1"), batches, add("pay", "1", "1")), result: "${undo_it.output.sum}", Status: "FAILED", Output: 103,
			before: []string{"start", completeIt, `POST /tasks/{id}/each__1/COMPLETED {"sum": 3}`, `POST /tasks/{id}/each__2/COMPLETED {"sum": 4}`,
				"POST /tasks/{id}/pay/FAILED {}", "await undo_each__2 SCHEDULED"},
			After: []string{"GET /workflow/search?query=compensation%3DRUNNING => {id}"}},
		{Name: "cancelled while held", tasks: list(undoable("held", "it", "1"), add("never", "1", "1")), result: "${undo_it.output.sum}", Status: "TERMINATED", Output: 103,
			before: []string{"start", "GET /tasks/poll/held?workerid=w => {id}", "POST /workflow/{id}/cancel?graceSeconds=2000000000"}, After: []string{completeIt}},
		{Name: "undone", tasks: order, result: "${pay.output.sum}", Output: 13,
			before: append(declined, "POST /tasks/{id}/undo_it/COMPLETED {}", "GET /workflow/{id}/status => FAILED"), After: []string{"POST /workflow/{id}/retry"}},
	}
}

func signalFlights() []flight {
	const (
		send     = `POST /signals [{"workflowId": "{id}", "name": "word", "id": "w", "payload": {"is": "sent"}}] => `
		received = "${pull.output.messages[0].payload.is}"
		proceed  = "POST /tasks/{id}/it/COMPLETED {}"
		rollOut  = `POST /rollouts {"name": "r", "workflowName": "rollout_under_way", "includeFuture": true, "skill": {"id": "s", "version": 1,
			"after": "it", "tasks": [{"name": "set", "taskReferenceName": "set", "type": "SET_VARIABLE", "inputParameters": {"word": "given"}}]}}`
	)
	human, pull := params("HUMAN", "it", ""), params("PULL_WORKFLOW_MESSAGES", "pull", `"name": "word"`)
	// The DAG's first member keeps its number, though two now stand before it.
	members := list(params("HUMAN", "passed", ""), op("SIMPLE", "add", `"dependsOn": ["it"], "inputParameters": {"a": 1, "b": 2}`), op("HUMAN", "it", `"dependsOn": ["passed"]`))
	upgradedVersion := "POST /metadata/workflow " + definition("upgraded", op("DAG", "dag", `"tasks": [`+members+`]`), "${add.output.sum}", `"version": 2,`)
	return []flight{
		{Name: "pull waiting", tasks: pull, result: received, before: []string{"start"}, After: []string{send + "ACCEPTED"}, Output: "sent"},
		{Name: "signal waiting", tasks: list(human, pull), result: received,
			before: []string{"start", send + "ACCEPTED"}, After: []string{send + "DUPLICATE", proceed}, Output: "sent"},
		{Name: "partition awaited", tasks: params("AWAIT_WORKFLOW", "it", `"name": "leaf", "partition": "2026-03-01"`),
			result: "${it.output.output.is}", before: []string{"start", "await it IN_PROGRESS"}, Output: 101, Others: leafCompleted,
			After: []string{`POST /workflow {"name": "leaf", "partition": "2026-03-01", "correlationId": "partition_awaited", "input": {"n": 1}}`}},
		{Name: "upgraded", tasks: op("DAG", "dag", `"tasks": [`+human+`]`), result: "lost", Output: 3,
			before: []string{"start", "await it IN_PROGRESS", upgradedVersion, `POST /workflow/{id}/upgrade {"version": 2} => ["passed"]`}, After: []string{proceed}},
		{Name: "approval waiting", tasks: params("HUMAN", "it", `"title": "Refund?", "form": {"type": "object", "required": ["word"]}`), result: "${it.output.word}",
			before: []string{"start", "await it IN_PROGRESS"}, After: []string{`GET /approvals => "title":"Refund?"`, `POST /tasks/{id}/it/COMPLETED {"word": "yes"}`}, Output: "yes"},
		{Name: "rollout under way", tasks: human, result: "${workflow.variables.word}", Output: "given",
			before: []string{"start", rollOut}, After: []string{`GET /rollouts/r => "ADDED":1`, proceed}},
	}
}

// entryFlights have state outside their runs. Most lead to a run of leaf, which shows that the entry did its work once.
func entryFlights() []flight {
	startLeaf := func(correlationID string) string {
		return `{"name": "leaf", "correlationId": "` + correlationID + `", "input": {"n": 1}}`
	}
	handler := func(name, action, fields string) string {
		return fmt.Sprintf(`POST /event {"name": %q, "event": "conductor:%[1]s", "active": true, "actions": [{"action": %q, %[2]q: %s}]}`, name, action, fields)
	}
	thenLeaf := func(name string) string { return handler(name, "start_workflow", startLeaf(name)) }
	task, result := add("it", "1", "2"), "${it.output.sum}"
	return []flight{
		{Name: "labels", tasks: task, result: result, extra: `"labels": {"city": "oslo"},`, Output: 3,
			before: []string{"start"}, After: []string{"GET /workflow/search?query=labels.city%3Doslo => {id}", `GET /workflow/{id} => "city":"oslo"`}},
		{Name: "file stored", tasks: task, result: result, Output: 3,
			before: []string{"start", `POST /files/{id}?fileName=a.json {"a":1}`}, After: []string{`GET /files/{id} => "fileName":"a.json","contentType":"application/json","fileSize":7`}},
		{Name: "result held", tasks: list(task, params("WAIT", "reply", "")), result: "${reply.output.word}", Output: "early",
			before: []string{"start", handler("result_held", "complete_task", `{"workflowId": "{id}", "taskRefName": "reply", "output": {"word": "early"}}`),
				`POST /event/publish {"event": "conductor:result_held", "payload": {}}`, "GET /event/log?event=conductor:result_held => HELD"}},
		{Name: "webhook awaited", tasks: list(params("WAIT_FOR_WEBHOOK", "it", `"matches": {"$.n": 1}`), params("WAIT_FOR_WEBHOOK", "early", `"matches": {"$.n": 2}`)),
			result: "${early.output.word}", Output: "kept", After: []string{`POST /webhook/bank {"n": 1}`},
			before: []string{"start", "await it IN_PROGRESS", `POST /metadata/webhook {"id": "bank", "name": "bank", "verifier": "HEADER_BASED",
				"headers": {"Content-Type": "application/json"}, "receiverWorkflowNamesToVersions": {"webhook_awaited": 1}}`,
				`POST /webhook/bank {"n": 2, "word": "kept"}`, "GET /event/log?event=webhook:bank => KEPT"}},
		{Name: "agent called", tasks: params("AGENT", "it", `"agentType": "conductor", "name": "relay", "prompt": "Go", "maxDurationSeconds": 2000000000`), result: "${it.output.state}", Output: "completed",
			before: []string{"start", "await it IN_PROGRESS",
				`POST /agent/deploy {"agentConfig": {"name": "relay", "strategy": "sequential", "agents": [{"name": "leaf", "external": true}]}}`}},
		{Name: "callback pending", tasks: task, result: result, extra: `"callbacks": [{"sink": "conductor:callback_pending"}],`, Output: 3, Others: leafCompleted,
			before: []string{"start", thenLeaf("callback_pending"), `POST /tasks/{id}/it/COMPLETED {"sum": 3}`, "GET /workflow/{id}/callbacks => PENDING"}},
		{Name: "alert pending", tasks: task, result: "lost", extra: `"labels": {"team": "routing"},`, Status: "FAILED", Output: "lost", Others: leafCompleted,
			before: []string{"start", thenLeaf("alert_pending"),
				`POST /metadata/alerts {"name": "a", "type": "RUN_FAILED", "labels": {"team": "routing"}, "sink": "conductor:alert_pending"}`, "POST /tasks/{id}/it/FAILED {}"},
			After: []string{"GET /metadata/alerts/a => routing"}},
		{Name: "schedule", tasks: task, result: result, Output: 3, Others: leafCompleted,
			before: []string{"start", fmt.Sprintf(`POST /scheduler/schedules {"name": "s", "cronExpression": "0 0 5 * * ?", "runCatchupScheduleInstances": true,
				"scheduleEndTime": %d, "startWorkflowRequest": %s}`, writtenAt.Add(12*time.Hour).UnixMilli(), startLeaf("schedule"))}},
	}
}
