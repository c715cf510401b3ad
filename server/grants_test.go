package server

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/testenv"
)

// outcome starts a workflow, and returns it once it has a status.
func (r running) outcome(name, input, status string) string {
	r.t.Helper()
	id := r.must("POST", "/workflow/"+name, input)
	r.await("/workflow/"+id+"/status", `"`+status+`"`)
	return r.must("GET", "/workflow/"+id, "")
}

func TestTheServersVariablesNeedAGrant(t *testing.T) {
	config := local(t)
	config.AllowEnv = []string{"TEST_REGION"}
	values := map[string]string{"TEST_REGION": "north", "CONDUCTOR_ENV_site": "harbour", "CONDUCTOR_SECRET_token": "hush"}
	for name, value := range values {
		t.Setenv(name, value)
	}
	r := run(t, config)
	a := r.team("a", "")
	echo := func(expression string) string {
		return taskOf("e", "JSON_JQ_TRANSFORM", `, "inputParameters": {"v": "`+expression+`", "queryExpression": ".v | ascii_upcase"}`)
	}
	a.shows(a.want(400, "POST", "/metadata/workflow", workflowOf("w", "", echo("${TEST_REGION}"))), "grants.env")
	for _, path := range []string{"/environment", "/environment/site", "/secrets", "/secrets/v2", "/secrets/token/exists"} {
		if reply := a.must("GET", path, ""); strings.Contains(reply, "site") || strings.Contains(reply, "harbour") || strings.Contains(reply, "token") || reply == "true" {
			t.Errorf("%s shows %s", path, reply)
		}
	}
	a.want(404, "GET", "/secrets/token", "")

	r.team("a", `, "grants": {"env": ["TEST_REGION", "CONDUCTOR_ENV_site", "CONDUCTOR_SECRET_*"]}`)
	uses := map[string]string{"NORTH": "${TEST_REGION}", "HARBOUR": "${workflow.env.site}", "HUSH": "${workflow.secrets.token}"}
	for want, expression := range uses {
		a.define(want, "", echo(expression))
		a.shows(a.outcome(want, "{}", "COMPLETED"), `"result":"`+want+`"`)
	}
	a.shows(a.must("GET", "/secrets", ""), "token")

	r.team("a", "")
	for name := range uses {
		a.shows(a.outcome(name, "{}", "FAILED"), "grants.env")
		a.shows(a.must("POST", "/workflow/test", `{"name": "`+name+`"}`), "grants.env")
	}
	a.must("PUT", "/secrets/token", "own")
	a.shows(a.outcome("HUSH", "{}", "COMPLETED"), `"result":"OWN"`)
}

func TestAnUngrantedVariableFailsOnlyItsTask(t *testing.T) {
	t.Setenv("CONDUCTOR_ENV_site", "harbour")
	r := run(t, local(t))
	a := r.team("a", "")
	const input = `, "inputParameters": {"v": "${workflow.env.site}", "to": "work"}`
	a.define("child", `, "outputParameters": {"v": "${workflow.input.v}"}`, taskOf("n", "NOOP", ""))
	a.define("passes", "", taskOf("simple", "SIMPLE", input+`, "optional": true`),
		taskOf("dynamic", "DYNAMIC", input+`, "optional": true, "dynamicTaskNameParam": "to"`), taskOf("n", "NOOP", ""))
	if shown := a.outcome("passes", "{}", "COMPLETED"); strings.Count(shown, `"COMPLETED_WITH_ERRORS"`) != 2 || strings.Contains(shown, "harbour") {
		t.Errorf("the run is %s", shown)
	}

	t.Setenv("CONDUCTOR_SECRET_token", "hush")
	a.define("forks", "", taskOf("fork", "FORK_JOIN_DYNAMIC", `, "dynamicForkTasksParam": "tasks", "dynamicForkTasksInputParamName": "inputs",
		"inputParameters": {"inputs": {"x": {"v": "${workflow.secrets.token}"}}, "tasks": [`+taskOf("x", "SIMPLE", "")+`]}`), taskOf("join", "JOIN", ""))
	a.shows(a.outcome("forks", "{}", "FAILED"), "FAILED_WITH_TERMINAL_ERROR", "grants.env")

	a.define("calls", "", taskOf("call", "SUB_WORKFLOW", input+`, "subWorkflowParam": {"name": "child"}`))
	for _, again := range []string{"retry", "retry?resumeSubworkflowTasks=true", "rerun"} {
		r.team("a", "")
		id := a.must("POST", "/workflow/calls", "{}")
		a.await("/workflow/"+id+"/status", "FAILED")
		task := a.get(id).Tasks[0]
		a.shows(string(task.Status)+task.ReasonForIncompletion, "FAILED_WITH_TERMINAL_ERROR", "grants.env")
		r.team("a", `, "grants": {"env": ["CONDUCTOR_ENV_site"]}`)
		a.must("POST", "/workflow/"+id+"/"+again, `{"reRunFromTaskId": "`+task.TaskID+`"}`)
		a.await("/workflow/"+id+"/status", "COMPLETED")
		a.shows(string(a.get(id).Output), "harbour")
	}
}

func TestEventsNeedAGrant(t *testing.T) {
	config := local(t)
	config.Brokers.NATSURL = "nats://127.0.0.1:1" // nothing may get as far as connecting
	r := run(t, config)
	a := r.team("a", `, "grants": {"events": ["kafka:a.*"]}`)
	publish := func(topic string) string {
		return taskOf("k", "KAFKA_PUBLISH", `, "inputParameters": {"kafka_request": {"bootStrapServers": "127.0.0.1:1", "value": 1, "topic": "`+topic+`"}}`)
	}
	handler := func(event string) string {
		return `{"name": "h", "event": "` + event + `", "actions": [{"action": "start_workflow", "start_workflow": {"name": "w"}}]}`
	}
	const callbacks = `, "callbacks": [{"sink": "nats:b"}]`
	event, noop := taskOf("e", "EVENT", `, "sink": "nats:b"`), taskOf("n", "NOOP", "")
	for _, refused := range [][2]string{
		{"/event", handler("kafka:b.orders")},
		{"/metadata/workflow", workflowOf("w", "", event)},
		{"/metadata/workflow", workflowOf("w", "", taskOf("l", "FOR_EACH", `, "inputParameters": {"items": [1]}, "loopOver": [`+event+`]`))},
		{"/metadata/workflow", workflowOf("w", "", publish("b.orders"))},
		{"/metadata/workflow", workflowOf("w", callbacks, noop)},
		{"/workflow", `{"name": "w"` + callbacks + `}`},
		{"/metadata/alerts", `{"name": "r", "type": "RUN_FAILED", "sink": "nats:b"}`},
	} {
		a.shows(a.want(400, "POST", refused[0], refused[1]), "grants.events")
	}
	a.must("POST", "/event", handler("kafka:a.orders"))
	a.define("own", "", publish("a.orders"), taskOf("e", "EVENT", `, "sink": "conductor:b"`))

	a.define("event", "", taskOf("e", "EVENT", `, "sink": "${workflow.input.to}"`))
	a.shows(a.outcome("event", `{"to": "nats:b"}`, "FAILED"), "grants.events")
	a.define("publish", "", publish("${workflow.input.to}"))
	a.shows(a.outcome("publish", `{"to": "b.orders"}`, "FAILED"), "grants.events")

	r.team("a", `, "grants": {"events": ["nats:b"]}`)
	a.define("ends", callbacks, noop)
	r.team("a", "")
	a.await("/workflow/"+a.must("POST", "/workflow/ends", "{}")+"/callbacks", "grants.events")
}

func TestPythonNeedsAGrant(t *testing.T) {
	config := local(t)
	var err error
	if config.Python, err = exec.LookPath("python3"); err != nil {
		testenv.Missing(t, "python3 is missing")
	}
	r := run(t, config)
	script := taskOf("p", "INLINE", `, "inputParameters": {"evaluatorType": "python", "expression": "return 6 * 7"}`)
	a := r.team("a", "")
	a.shows(a.want(400, "POST", "/metadata/workflow", workflowOf("w", "", script)), "grants.python")
	r.team("a", `, "grants": {"python": true}`)
	a.define("w", "", script)
	a.shows(a.outcome("w", "{}", "COMPLETED"), `"result":42`)
	r.team("a", "")
	a.shows(a.outcome("w", "{}", "FAILED"), "grants.python")
	a.shows(a.must("POST", "/workflow/test", `{"name": "w"}`), "grants.python")
}

func TestOnlyTheDefaultNamespaceShowsTheServersCertificate(t *testing.T) {
	var mu sync.Mutex
	shown := map[string]bool{}
	site := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		shown[r.URL.Path] = len(r.TLS.PeerCertificates) > 0
	}))
	site.TLS = &tls.Config{ClientAuth: tls.RequestClientCert}
	site.StartTLS()
	defer site.Close()
	key, err := x509.MarshalPKCS8PrivateKey(site.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "identity.pem")
	identity := slices.Concat(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: site.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	if err := os.WriteFile(file, identity, 0o600); err != nil {
		t.Fatal(err)
	}
	config := local(t)
	config.Access.OutboundCA, config.Access.OutboundCert, config.Access.OutboundKey = file, file, file
	r := run(t, config)
	for name, in := range map[string]running{"default": r, "a": r.team("a", "")} {
		in.define("w", `, "callbacks": [{"url": "`+site.URL+"/callback/"+name+`"}]`,
			taskOf("h", "HTTP", `, "inputParameters": {"method": "GET", "uri": "`+site.URL+"/task/"+name+`"}`))
		in.await("/workflow/"+in.must("POST", "/workflow/w", "{}")+"/callbacks", "DELIVERED")
	}
	mu.Lock()
	defer mu.Unlock()
	if want := map[string]bool{"/task/default": true, "/callback/default": true, "/task/a": false, "/callback/a": false}; !maps.Equal(shown, want) {
		t.Errorf("the certificate was shown to %v", shown)
	}
}
