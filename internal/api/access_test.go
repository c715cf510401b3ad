package api

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

// guarded is a fixture with a key named for each role, and the key "packer" for the types pack and night_*.
type guarded struct {
	*fixture
	secrets map[string]string
}

func newGuarded(t *testing.T) guarded {
	g := guarded{newFixture(t), map[string]string{"stranger": "atk_UNKNOWN"}}
	g.Access.NoAuth = false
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

// must and begin set a test up, with keys and the audit log off.
func (g guarded) must(line string) string {
	defer g.open()()
	return g.fixture.must(line)
}

func (g guarded) begin(name string) (runID, taskID string) {
	defer g.open()()
	return g.fixture.begin(name)
}

func (g guarded) open() (restore func()) {
	access := g.Access
	g.Access = nil
	return func() { g.Access = access }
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
	{`^POST /api/(token|logout)$|^GET /api/login| /api/webhook/| /api/files/content/|^GET .*/health(/\w+)?$`, ""},
	{` /api/(keys|sessions|audit|admin/webhook-secret|secrets/\{key\}$)`, model.RoleAdmin},
	{` /api/admin/import| /api/vectors/`, model.RoleAdmin},
	{`^GET /api/tasks/poll/|^POST /api/files|/upload-url$|^GET /api/tasks/external`, model.RoleWorker},
	{`^GET /api/workflow/external`, model.RoleOperator},
	{`^GET /api/scheduler/.*(pause|resume|requeue)$`, model.RoleOperator},
	{`^GET |^POST .*(/validate|/review|/correlated.*|/bulk/(search|await|watch)|/secrets)$`, model.RoleViewer},
	{` /api/(metadata|environment|rollouts)| /api/event(/\{name\}|/test)?$| /api/workflow/test$`, model.RoleAdmin},
	{`^POST /api/tasks(/update-v2|/exchange|/\{taskId\}/.*|/\{workflowId\}/\{taskRefName\}/.*)?$|^POST /api/queue/update/`, model.RoleWorker},
	{`^POST /api/jobs`, model.RoleWorker},
	{`^POST /api/approvals/|^POST /api/agent/.*/respond$`, model.RoleViewer}, // the task says who may
	{`^POST /api/agent/compile$`, model.RoleViewer},
	{`^POST /api/agent/deploy$|^DELETE /api/agent/\{name\}$`, model.RoleAdmin},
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
	g.before = func(*route.Request) error { return fault.Conflict("admitted") }
	for _, r := range served(g.router) {
		least := leastRole(r.Pattern)
		if r.Role != least || r.Has(route.Public|route.Keyless) != (least == "") {
			t.Errorf("%s states %+v, but a route of its kind needs the role %q", r.Pattern, r.Access, least)
		}
		if r.Pattern == "POST /api/token" {
			continue // it checks the key in its body
		}
		for _, key := range []string{"", "stranger", "viewer", "worker", "operator", "admin"} {
			want := 0
			switch {
			case least != "" && (key == "" || key == "stranger"):
				want = http.StatusUnauthorized
			case least != "" && !model.Role(key).Includes(least):
				want = http.StatusForbidden
			}
			got := g.as(key, fill.Replace(r.Pattern)+" | {}").Code
			if got != http.StatusUnauthorized && got != http.StatusForbidden {
				got = 0
			}
			if got != want || want != 0 && g.handled.Load() > 0 {
				t.Errorf("%s as %q: refused with %d, want %d; handled %d times", r.Pattern, key, got, want, g.handled.Load())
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
	signedIn := signIn("worker", secret)
	wantReply(t, signedIn, `200 json {"token":"att_…"}`)
	wantReply(t, signIn("admin", secret), `401 json …`)
	wantReply(t, signIn("worker", ""), `401 json …`)
	wantReply(t, signIn("worker", strings.Repeat("a", maxPublicBodyBytes)), `413 json …sign-in…`)

	r := request("GET /api/whoami")
	r.Header.Set("X-Authorization", strings.Split(signedIn.Body.String(), `"`)[3])
	wantReply(t, g.send(r), `200 json {"keysOn":true,"name":"worker","role":"worker"}`)
	wantReply(t, g.as("admin", "DELETE /api/keys/worker"), "200")
	wantReply(t, g.send(r), `401 json …"error":"INVALID_TOKEN"…`)
}

func TestAWorkerKeyIsHeldToItsTaskTypes(t *testing.T) {
	g := newGuarded(t)
	for taskType, allowed := range map[string]bool{"pack": true, "night_sum": true, "packs": false, "night": false} {
		runID, taskID := g.begin(taskType)
		untouched := g.must("GET /api/workflow/" + runID)
		for _, line := range []string{
			"GET /api/tasks/poll/" + taskType, "GET /api/tasks/poll/batch/" + taskType,
			"POST /api/tasks/" + taskID + "/log | line", "POST /api/tasks/" + taskID + "/heartbeat | {}",
			"POST /api/tasks" + result(runID, taskID, "FAILED"), "POST /api/tasks/update-v2" + result(runID, taskID, "FAILED"),
			"POST /api/queue/update/" + runID + "/task/" + taskID + "/FAILED | {}",
		} {
			if reply := g.as("packer", line); allowed && reply.Code >= 300 || !allowed && reply.Code != http.StatusForbidden {
				t.Errorf("%s for %s: %d %s", line, taskType, reply.Code, reply.Body)
			}
		}
		if changed := g.must("GET /api/workflow/"+runID) != untouched; changed != allowed {
			t.Errorf("the run of %s changed: %t", taskType, changed)
		}
	}
	wantReply(t, g.as("packer", "POST /api/tasks/w/pack/COMPLETED | {}"), "403 json …by its id…")
	wantReply(t, g.as("packer", "POST /api/queue/update/w/pack/COMPLETED | {}"), "403 json …by its id…")
}

// wantAdminOnly sends a request as an operator and as an admin. brings is empty if the operator may send it.
func (g guarded) wantAdminOnly(t *testing.T, line, brings string) {
	t.Helper()
	reply := g.as("operator", line)
	if refused := reply.Code == http.StatusForbidden; refused != (brings != "") || !strings.Contains(reply.Body.String(), brings) {
		t.Errorf("%s\nas an operator: %d %s, want a refusal of %q", line, reply.Code, reply.Body, brings)
	}
	if reply := g.as("admin", line); reply.Code == http.StatusForbidden {
		t.Errorf("%s\nas an admin: %s", line, reply.Body)
	}
}

func TestStartsAreCheckedByContent(t *testing.T) {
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
		g.wantAdminOnly(t, "POST /api/workflow | "+start, brings)
		g.wantAdminOnly(t, `POST /api/signals | [{"name":"s","correlationId":"c","start":`+start+`}]`, brings)
		g.wantAdminOnly(t, "POST /api/workflow/execute/a/1 | "+start, brings)
		g.wantAdminOnly(t, `POST /api/scheduler/schedules | {"name":"s","startWorkflowRequest":`+start+`}`, brings)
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

func TestSkillsAreCheckedByContent(t *testing.T) {
	g := newGuarded(t)
	for task, brings := range skillTasks {
		g.wantAdminOnly(t, "POST /api/workflow/w/skills | "+skillWith(task), brings)
		g.wantAdminOnly(t, `POST /api/signals | [{"workflowId":"w","name":"AddSkill","payload":`+skillWith(task)+"}]", brings)
		g.wantAdminOnly(t, `POST /api/workflow/w/skills | [{"id":"t","version":1,"remove":true},`+skillWith(task)+"]", brings)
	}
}

func TestEveryPayloadIsCheckedForTasks(t *testing.T) {
	g := newGuarded(t)
	const payload = `{"list":[{"taskReferenceName":"a","type":"INLINE"}]}`
	for _, line := range []string{
		"POST /api/workflow/a | $", "POST /api/workflow/w/variables | $", `POST /api/workflow/w/rerun | {"taskInput":$}`,
		`PUT /api/workflow/w/skiptask/a | {"taskOutput":$}`, `POST /api/event/publish | {"event":"e","payload":$}`,
		`POST /api/tasks | {"workflowInstanceId":"w","taskId":"t","status":"COMPLETED","outputData":$}`, "POST /api/tasks/w/a/COMPLETED | $",
	} {
		g.wantAdminOnly(t, strings.ReplaceAll(line, "$", payload), "a task of type INLINE")
	}
}

func TestTheAuditLog(t *testing.T) {
	g := newGuarded(t)
	w, _ := g.begin("a")
	g.as("operator", "DELETE /api/workflow/"+w+"?reason=late")
	g.as("operator", "POST /api/workflow/a | {}")
	g.as("packer", "GET /api/tasks/poll/ship")
	g.as("viewer", "PUT /api/workflow/"+w+"/pause")
	g.as("admin", "PUT /api/secrets/pin | 4711")
	g.as("admin", `POST /api/metadata/taskdefs | [{"name":"a"},{"name":"b"}]`)
	g.as("admin", `POST /api/workflow | {"name":"own","workflowDef":{"name":"own","tasks":[{"name":"a","taskReferenceName":"a"}]}}`)
	line := func(key, rest string) string {
		return `{"time":…,"key":"` + key + `","role":"` + key + `","address":"192.0.2.1",` + rest + `}`
	}
	terminated := line("operator", `"method":"DELETE","path":"/api/workflow/`+w+`?reason=late","status":200`)
	refused := line("viewer", `"method":"PUT","path":"/api/workflow/`+w+`/pause","status":403`)
	wantReply(t, g.as("admin", "GET /api/audit"), `200 json {"totalHits":5,"results":[`+strings.Join([]string{
		line("admin", `"method":"POST","path":"/api/workflow","names":["own"],"status":200`),
		line("admin", `"method":"POST","path":"/api/metadata/taskdefs","names":["a","b"],"status":200`),
		line("admin", `"method":"PUT","path":"/api/secrets/pin","status":200`), refused, terminated,
	}, ",")+`]}`)
	wantReply(t, g.as("admin", "GET /api/audit?workflowId="+w+"&start=1&size=1"), `200 json {"totalHits":2,"results":[`+terminated+`]}`)
	wantReply(t, g.as("admin", "GET /api/audit?key=viewer"), `200 json {"totalHits":1,"results":[`+refused+`]}`)
}

func TestACallIsAuditedBeforeItActs(t *testing.T) {
	g := newGuarded(t)
	g.before = func(*route.Request) error { panic("the node dies") }
	g.as("operator", "PUT /api/workflow/w/pause")
	g.before = nil
	wantReply(t, g.as("admin", "GET /api/audit"), `200 json {"totalHits":1,…"path":"/api/workflow/w/pause"}]}`)

	g.Access.Audit.Store.CommitEntries = func(...state.EntryWrite) error { return fault.Unavailable("away") }
	wantReply(t, g.as("operator", "PUT /api/workflow/w/pause"), "503 json …audit log…")
	if g.handled.Load() > 0 {
		t.Error("a call that is not in the log was handled")
	}
}

func TestWebPagesCannotDriveAnOpenServer(t *testing.T) {
	f := newFixture(t)
	f.define("a")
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
		for _, line := range []string{"POST /api/workflow/a | {}", "GET /api/tasks/poll/batch/pack?timeout=0"} {
			for noAuth, want := range map[bool]int{false: test.open, true: test.noAuth} {
				r := request(line)
				r.Host, f.Access.NoAuth = test.host, noAuth
				r.Header.Set("Origin", test.origin)
				r.Header.Set("Sec-Fetch-Site", test.site)
				if got := f.send(r).Code; got != want || got == 403 && f.handled.Load() > 0 {
					t.Errorf("%s with %+v and no-auth %t: got %d", line, test, noAuth, got)
				}
			}
		}
	}
}

func TestCredentialsAreMaskedBelowAdminAndSurviveASave(t *testing.T) {
	g := newGuarded(t)
	const callbacks = `"callbacks":[{"url":"https://hooks.example/a","headers":{"Authorization":"made-up"}}]`
	for _, test := range []struct{ save, body, read string }{
		{"POST /api/metadata/workflow?overwrite=true", `{"name":"a","tasks":[{"name":"a","taskReferenceName":"a"}],` + callbacks + `}`, "GET /api/metadata/workflow/a"},
		{"POST /api/scheduler/schedules", `{"name":"s","cronExpression":"@yearly","startWorkflowRequest":{"name":"a",` + callbacks + `}}`, "GET /api/scheduler/schedules/s"},
	} {
		wantReply(t, g.as("admin", test.save+" | "+test.body), "200…")
		masked := g.as("viewer", test.read)
		wantReply(t, masked, `200 json …"Authorization":"***"…`)
		wantReply(t, g.as("admin", test.save+" | "+masked.Body.String()), "200…")
		wantReply(t, g.as("admin", test.read), `200 json …"Authorization":"made-up"…`)
	}
	wantReply(t, g.as("admin", `POST /api/workflow | {"name":"a",`+strings.Replace(callbacks, "made-up", "***", 1)+`}`), "400 json …")
}
