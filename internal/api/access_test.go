package api

import (
	"context"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/access/audit"
	"github.com/attacca-engine/attacca/internal/access/auth"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/internal/task/outbound"
	"github.com/attacca-engine/attacca/model"
)

// newAccess has no key yet. A task's id is its type.
func newAccess(t *testing.T) *Access {
	memory, err := sqlite.OpenMemory(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = memory.Close() })
	rules, err := outbound.Parse([]string{"*", "hooks.example"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	ledger := store.DirectLedger(t.Context(), memory)
	return &Access{
		Keys: auth.NewKeyring(ledger), Audit: audit.Log{Ledger: ledger}, Outbound: rules,
		TaskType: func(_ context.Context, id string) (string, error) { return id, nil },
	}
}

// guarded is a fixture with a key named for each role, and the key "packer" for the types pack and night_*.
type guarded struct {
	*fixture
	secrets map[string]string
}

func newGuarded(t *testing.T) guarded {
	g := guarded{newFixture(), map[string]string{"stranger": "atk_UNKNOWN"}}
	g.Access = newAccess(t)
	keys := []model.Key{{Name: "packer", Role: model.RoleWorker, TaskTypes: []string{"pack", "night_*"}}}
	for _, role := range model.RoleAdmin.Values() {
		keys = append(keys, model.Key{Name: string(role), Role: role})
	}
	for _, key := range keys {
		made, err := g.Access.Keys.Create(t.Context(), key)
		if err != nil {
			t.Fatal(err)
		}
		g.secrets[key.Name] = made.Secret
	}
	return g
}

func (g guarded) as(key, line string) *httptest.ResponseRecorder {
	r := request(line)
	if key != "" {
		r.Header.Set("Authorization", "Bearer "+g.secrets[key])
	}
	return g.send(r)
}

// leastRoles says a second time, and by kind, what routes need. The first pattern that matches decides.
var leastRoles = []struct {
	pattern string
	role    model.Role
}{
	{`^POST /api/token$|^GET .*/health(/\w+)?$`, ""},
	{` /api/(keys|audit|admin/webhook-secret|secrets/\{key\}$)`, model.RoleAdmin},
	{`^GET /api/tasks/poll/`, model.RoleWorker},
	{`^GET /api/scheduler/.*(pause|resume|requeue)$`, model.RoleOperator},
	{`^GET |^POST .*(/validate|/review|/correlated.*|/bulk/search|/secrets)$`, model.RoleViewer},
	{` /api/(metadata|environment|rollouts)| /api/event(/\{name\}|/test)?$| /api/workflow/test$`, model.RoleAdmin},
	{`^POST /api/tasks(/update-v2|/\{taskId\}/.*|/\{workflowId\}/\{taskRefName\}/.*)?$|^POST /api/queue/update/`, model.RoleWorker},
	{``, model.RoleOperator},
}

func leastRole(pattern string) model.Role {
	for _, kind := range leastRoles {
		if regexp.MustCompile(kind.pattern).MatchString(pattern) {
			return kind.role
		}
	}
	return ""
}

func TestEveryRouteWithEveryRole(t *testing.T) {
	g := newGuarded(t)
	fill := strings.NewReplacer("{status}", "COMPLETED", "{version}", "1", "{", "", "}", "")
	for _, route := range served(g.router) {
		least := leastRole(route.pattern)
		if route.need == (need{}) || route.need.role != least || route.need.public != (least == "") {
			t.Errorf("%s states %+v, but a route of its kind needs the role %q", route.pattern, route.need, least)
		}
		if route.pattern == "POST /api/token" {
			continue // it judges the key in its body
		}
		for _, key := range append([]string{"", "stranger"}, names(least.Values())...) {
			want := 0
			switch {
			case least != "" && (key == "" || key == "stranger"):
				want = http.StatusUnauthorized
			case least != "" && !model.Role(key).Includes(least):
				want = http.StatusForbidden
			}
			got := g.as(key, fill.Replace(route.pattern)+" | {}").Code
			if got != http.StatusUnauthorized && got != http.StatusForbidden {
				got = 0
			}
			if got != want || want != 0 && len(g.engine.calls) > 0 {
				t.Errorf("%s as %q: refused with %d, want %d; the engine got %q", route.pattern, key, got, want, g.engine.calls)
			}
		}
	}
}

func TestSigningIn(t *testing.T) {
	g := newGuarded(t)
	secret := g.secrets["worker"]
	signIn := func(name, secret string) *httptest.ResponseRecorder {
		return g.as("", `POST /api/token | {"keyId":"`+name+`","keySecret":"`+secret+`"}`)
	}
	wantReply(t, signIn("worker", secret), `200 json {"token":"`+secret+`"}`)
	wantReply(t, signIn("admin", secret), `401 json …`)
	wantReply(t, signIn("worker", ""), `401 json …`)
	wantReply(t, signIn("worker", strings.Repeat("a", maxPublicBodyBytes)), `413 json …sign-in…`)

	r := request("GET /api/whoami")
	r.Header.Set("X-Authorization", secret)
	wantReply(t, g.send(r), `200 json {"keysOn":true,"name":"worker","role":"worker"}`)
	wantReply(t, g.as("admin", "DELETE /api/keys/worker"), "200")
	wantReply(t, g.send(r), `401 json …"error":"INVALID_TOKEN"…`)
}

func TestAWorkerKeyIsHeldToItsTaskTypes(t *testing.T) {
	g := newGuarded(t)
	const result = ` | {"workflowInstanceId":"w","taskId":"TYPE","status":"FAILED"}`
	for _, line := range []string{
		"GET /api/tasks/poll/TYPE", "GET /api/tasks/poll/batch/TYPE", "POST /api/tasks" + result, "POST /api/tasks/update-v2" + result,
		"POST /api/tasks/TYPE/log | line", "POST /api/tasks/TYPE/heartbeat | {}", "POST /api/queue/update/w/task/TYPE/FAILED | {}",
	} {
		for taskType, allowed := range map[string]bool{"pack": true, "night_sum": true, "packs": false, "night": false} {
			reply := g.as("packer", strings.ReplaceAll(line, "TYPE", taskType))
			if refused := reply.Code == http.StatusForbidden; refused == allowed || refused && len(g.engine.calls) > 0 {
				t.Errorf("%s for %s: %d %s; the engine got %q", line, taskType, reply.Code, reply.Body, g.engine.calls)
			}
		}
	}
	wantReply(t, g.as("packer", "POST /api/tasks/w/pack/COMPLETED | {}"), "403 json …by its id…")
	wantReply(t, g.as("packer", "POST /api/queue/update/w/pack/COMPLETED | {}"), "403 json …by its id…")
}

// wantJudged sends a request as an operator and as an admin. brings is empty if the operator may send it.
func (g guarded) wantJudged(t *testing.T, line, brings string) {
	t.Helper()
	reply := g.as("operator", line)
	if refused := reply.Code == http.StatusForbidden; refused != (brings != "") || !strings.Contains(reply.Body.String(), brings) {
		t.Errorf("%s\nas an operator: %d %s, want a refusal of %q", line, reply.Code, reply.Body, brings)
	}
	if reply := g.as("admin", line); reply.Code == http.StatusForbidden {
		t.Errorf("%s\nas an admin: %s", line, reply.Body)
	}
}

func TestStartsAreJudgedByContent(t *testing.T) {
	g := newGuarded(t)
	for members, brings := range map[string]string{
		`"input":{"type":"HTTP"}`:                                  "",
		`"callbacks":[{"url":"https://hooks.example/a"}]`:          "",
		`"callbacks":[{"url":"https://hooks.example@b.example/"}]`: "a callback URL",
		`"callbacks":[{"sink":"kafka:a"}]`:                         "a callback to a sink",
		`"workflowDef":{"name":"a"}`:                               "an inline definition",
		`"input":{"a":[{"taskReferenceName":"a","type":"HTTP"}]}`:  "a task of type HTTP",
	} {
		start := `{"name":"a",` + members + `}`
		g.wantJudged(t, "POST /api/workflow | "+start, brings)
		g.wantJudged(t, `POST /api/signals | [{"name":"s","correlationId":"c","start":`+start+`}]`, brings)
		g.wantJudged(t, "POST /api/workflow/execute/a/1 | "+start, brings)
		g.wantJudged(t, `POST /api/scheduler/schedules | {"name":"s","startWorkflowRequest":`+start+`}`, brings)
	}
}

// skillTasks maps a skill's second task to what it brings.
var skillTasks = map[string]string{
	`"name":"pack"`:                    "",
	`"name":"a","type":"SET_VARIABLE"`: "",
	`"name":"a","type":"WAIT"`:         "a skill with a task of type WAIT",
	`"name":"HTTP"`:                    "a task of type HTTP",
	`"name":"a","inputParameters":{"a":"${workflow.secrets.pin}"}`: "a task that reads a secret",
}

func skillWith(task string) string {
	return `{"id":"s","version":1,"tasks":[{"name":"a","taskReferenceName":"a"},{"taskReferenceName":"b",` + task + `}]}`
}

func TestSkillsAreJudgedByContent(t *testing.T) {
	g := newGuarded(t)
	for task, brings := range skillTasks {
		g.wantJudged(t, "POST /api/workflow/w/skills | "+skillWith(task), brings)
		g.wantJudged(t, `POST /api/signals | [{"workflowId":"w","name":"AddSkill","payload":`+skillWith(task)+"}]", brings)
		g.wantJudged(t, `POST /api/workflow/w/skills | [{"id":"t","version":1,"remove":true},`+skillWith(task)+"]", brings)
	}
}

func TestEveryPayloadIsJudgedForTasks(t *testing.T) {
	g := newGuarded(t)
	const payload = `{"list":[{"taskReferenceName":"a","type":"INLINE"}]}`
	for _, line := range []string{
		"POST /api/workflow/a | $", "POST /api/workflow/w/variables | $", `POST /api/workflow/w/rerun | {"taskInput":$}`,
		`PUT /api/workflow/w/skiptask/a | {"taskOutput":$}`, `POST /api/event/publish | {"event":"e","payload":$}`,
		`POST /api/tasks | {"workflowInstanceId":"w","taskId":"t","status":"COMPLETED","outputData":$}`, "POST /api/tasks/w/a/COMPLETED | $",
	} {
		g.wantJudged(t, strings.ReplaceAll(line, "$", payload), "a task of type INLINE")
	}
}

func TestTheAuditLog(t *testing.T) {
	g := newGuarded(t)
	g.as("operator", "DELETE /api/workflow/w?reason=late")
	g.as("operator", "POST /api/workflow/a | {}")
	g.as("packer", "GET /api/tasks/poll/ship")
	g.as("viewer", "PUT /api/workflow/w/pause")
	g.as("admin", "PUT /api/secrets/pin | 4711")
	g.as("admin", `POST /api/metadata/taskdefs | [{"name":"a"},{"name":"b"}]`)
	g.as("admin", `POST /api/workflow | {"name":"own","workflowDef":{}}`)
	line := func(key, rest string) string {
		return `{"time":…,"key":"` + key + `","role":"` + key + `","address":"192.0.2.1",` + rest + `}`
	}
	terminated := line("operator", `"method":"DELETE","path":"/api/workflow/w?reason=late","status":200`)
	refused := line("viewer", `"method":"PUT","path":"/api/workflow/w/pause","status":403`)
	wantReply(t, g.as("admin", "GET /api/audit"), `200 json {"totalHits":5,"results":[`+strings.Join([]string{
		line("admin", `"method":"POST","path":"/api/workflow","names":["own"],"status":200`),
		line("admin", `"method":"POST","path":"/api/metadata/taskdefs","names":["a","b"],"status":200`),
		line("admin", `"method":"PUT","path":"/api/secrets/pin","status":200`), refused, terminated,
	}, ",")+`]}`)
	wantReply(t, g.as("admin", "GET /api/audit?workflowId=w&start=1&size=1"), `200 json {"totalHits":2,"results":[`+terminated+`]}`)
	wantReply(t, g.as("admin", "GET /api/audit?key=viewer"), `200 json {"totalHits":1,"results":[`+refused+`]}`)
}

func TestACallIsAuditedBeforeItActs(t *testing.T) {
	g := newGuarded(t)
	g.engine.outcome = func(string) error { panic("the node dies") }
	g.as("operator", "PUT /api/workflow/w/pause")
	wantReply(t, g.as("admin", "GET /api/audit"), `200 json {"totalHits":1,…"path":"/api/workflow/w/pause"}]}`)

	g.Access.Audit.Ledger.Record = func(...state.EntryWrite) error { return fault.Unavailable("away") }
	wantReply(t, g.as("operator", "PUT /api/workflow/w/pause"), "503 json …audit log…")
	if len(g.engine.calls) > 0 {
		t.Errorf("the engine got %q", g.engine.calls)
	}
}

func TestWebPagesCannotDriveAnOpenServer(t *testing.T) {
	f := newFixture()
	f.Access = newAccess(t)
	for _, test := range []struct {
		host, origin, site string
		open, noAuth       int
	}{
		{"127.0.0.1:8080", "", "", 200, 200},
		{"[::1]:8080", "http://[::1]:8080", "", 200, 200},
		{"LocalHost:8080", "http://localhost:5173", "same-origin", 200, 200},
		{"app.localhost", "", "none", 200, 200},
		{"localhost:8080", "http://localhost:3000", "same-site", 403, 403},
		{"localhost:8080", "", "cross-site", 403, 403},
		{"localhost:8080", "https://site.example", "", 403, 403},
		{"localhost:8080", "null", "", 403, 403},
		{"site.example:8080", "http://site.example:8080", "same-origin", 403, 200},
		{"localhost.site.example", "", "", 403, 200},
	} {
		for _, line := range []string{"POST /api/workflow/a | {}", "GET /api/tasks/poll/pack"} {
			for noAuth, want := range map[bool]int{false: test.open, true: test.noAuth} {
				r := request(line)
				r.Host, f.Access.NoAuth = test.host, noAuth
				r.Header.Set("Origin", test.origin)
				r.Header.Set("Sec-Fetch-Site", test.site)
				if got := f.send(r).Code; got != want || got == 403 && len(f.engine.calls) > 0 {
					t.Errorf("%s with %+v and no-auth %t: got %d", line, test, noAuth, got)
				}
			}
		}
	}
}
