package api

import (
	"context"
	"fmt"
	"strings"
	"testing"
)

func exchangeOf(slots int, results ...string) string {
	return fmt.Sprintf(`POST /api/tasks/exchange | {"workerId":"w","slots":%d,"taskTypes":["pack","ship"],"results":[%s]}`, slots, strings.Join(results, ","))
}

func completed(runID, taskID, output string) string {
	return fmt.Sprintf(`{"workflowInstanceId":%q,"taskId":%q,"status":"COMPLETED","outputData":%s}`, runID, taskID, output)
}

func TestAnExchangeHoldsEachPartToTheKey(t *testing.T) {
	g := newGuarded(t)
	pack, packTask := g.begin("pack")
	ship, shipTask := g.begin("ship")
	wantReply(t, g.as("packer", exchangeOf(5)),
		`200 json {"results":[],"heartbeats":[],"refusedTypes":{"ship":{"status":403,…}},"tasks":[{"taskId":"`+packTask+`"…}]}`)
	wantReply(t, g.as("viewer", "GET /api/tasks/"+shipTask), `200 json …"status":"SCHEDULED"…`)
	wantReply(t, g.as("admin", "GET /api/audit"), `200 json {"totalHits":0,…`)

	wantReply(t, g.as("packer", `POST /api/tasks/exchange | {"workerId":"w","heartbeats":[{"taskId":"`+shipTask+`"},{"taskId":"`+packTask+`"}]}`),
		`200 json {"results":[],"heartbeats":[{"continue":false,"error":{"status":403,…}},{"continue":true,…`)
	code := `{"tasks":[{"name":"x","taskReferenceName":"x","type":"INLINE"}]}`
	wantReply(t, g.as("packer", exchangeOf(0, completed(ship, shipTask, "{}"), completed(pack, packTask, code), completed(pack, packTask, `{"n":1}`))),
		`200 json {"results":[{"error":{"status":403,…}},{"error":{"status":403,…admin…}},{}],…`)
	wantReply(t, g.as("viewer", `POST /api/workflow/bulk/await | {"workflowIds":["`+ship+`","`+pack+`"]}`),
		`200 json [{"workflowId":"`+pack+`","status":"COMPLETED","output":{"n":1}}]`)
	wantReply(t, g.as("admin", "GET /api/audit"), `200 json {"totalHits":2,…"status":403…`)
}

func TestABulkStartHoldsEachStartToTheKey(t *testing.T) {
	g := newGuarded(t)
	g.begin("pack")
	const trace = "4bf92f3577b34da6a3ce929d0e0e4736"
	reply := g.as("operator", `POST /api/workflow/bulk/start | [
		{"request":{"name":"own","workflowDef":{"name":"own","tasks":[{"name":"x","taskReferenceName":"x","type":"NOOP"}]}}},
		{"request":{"name":"pack","createdBy":"another"},"traceparent":"00-`+trace+`-00f067aa0ba902b7-01"}]`)
	const want = `200 json [{"error":{"status":403,…}},{"workflowId":"«id»"}]`
	if wantReply(t, reply, want); !t.Failed() {
		run := g.as("viewer", "GET /api/workflow/"+pattern(want).FindStringSubmatch(brief(reply))[1])
		wantReply(t, run, `200 json …"createdBy":"operator"…`)
		wantReply(t, run, `200 json …`+trace+`…`)
	}
}

func TestAResultThatIsTooDeepFailsOnlyItsOwnAttempt(t *testing.T) {
	f := newFixture(t)
	f.Limits.JSONDepth = 20
	pack, packTask := f.begin("pack")
	ship, shipTask := f.begin("ship")
	f.must(exchangeOf(2))
	deep := strings.Repeat(`{"a":`, 30) + "1" + strings.Repeat("}", 30)
	wantReply(t, f.send(request(exchangeOf(0, completed(pack, packTask, deep), completed(ship, shipTask, "{}")))),
		`200 json {"results":[{"error":{"status":400,…--max-json-depth…}},{}],…`)
	wantReply(t, f.send(request("GET /api/tasks/"+packTask)), `200 json …"status":"FAILED…result was refused…`)
}

func TestAnAbandonedExchangeKeepsItsResultsAndGivesBackItsTasks(t *testing.T) {
	f := newFixture(t)
	pack, packTask := f.begin("pack")
	_, shipTask := f.begin("ship")
	ctx, hangUp := context.WithCancel(t.Context())
	f.onClaim.Store(&hangUp)
	wantReply(t, f.send(request(exchangeOf(4, completed(pack, packTask, "{}"))).WithContext(ctx)), `200 json {"results":[{}],"heartbeats":[],"tasks":[]}`)
	wantReply(t, f.send(request("GET /api/tasks/poll/batch/ship?timeout=5000")), `200 json [{"taskId":"`+shipTask+`"…`)
}

func TestAnOverloadedServerTakesOnlyAnExchangeThatReports(t *testing.T) {
	f := newFixture(t)
	pack, packTask := f.begin("pack")
	f.load.requests.add(&f.defaultLoad.requests, int64(f.Limits.Requests))
	wantReply(t, f.send(request(exchangeOf(1))), `429 json …--max-requests…`)
	wantReply(t, f.send(request(exchangeOf(1, completed(pack, packTask, "{}")))), `200 json {"results":[{}],…`)
}
