package server

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

type running struct {
	t    *testing.T
	url  string
	stop func()
}

// local returns a config for a free port and a folder of the test's own.
func local(t *testing.T) Config {
	t.Setenv("OTEL_SDK_DISABLED", "true")
	return Config{Listen: "127.0.0.1:0", Data: t.TempDir(), Logger: slog.New(slog.DiscardHandler)}
}

func run(t *testing.T, config Config) running {
	s, err := Open(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- s.Run(ctx) }()
	stop := sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Errorf("Run ended with %v", err)
		}
	})
	t.Cleanup(stop)
	return running{t, s.URL(), stop}
}

// call returns a reply's status and body, or 0 and the error.
func (r running) call(method, path, body string) (int, string) {
	request := httptest.NewRequest(method, r.url+"/api"+path, strings.NewReader(body))
	request.RequestURI, request.Close = "", true
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(reply)
}

func (r running) must(method, path, body string) string {
	r.t.Helper()
	status, reply := r.call(method, path, body)
	if status/100 != 2 {
		r.t.Fatalf("%s %s: %d %s", method, path, status, reply)
	}
	return reply
}

// await fails unless a path comes to show a text.
func (r running) await(path, want string) {
	r.t.Helper()
	var reply string
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if _, reply = r.call("GET", path, ""); strings.Contains(reply, want) {
			return
		}
	}
	r.t.Fatalf("%s shows %s, and never %s", path, reply, want)
}

func (r running) start(taskType string) (id string) {
	r.t.Helper()
	return r.must("POST", "/workflow", `{"name": "w", "workflowDef": {"name": "w", "tasks": [{"name": "t", "taskReferenceName": "t", "type": "`+taskType+`"}]}}`)
}

func TestEveryFeatureServesItsRoutes(t *testing.T) {
	r := run(t, local(t))
	id := r.start("NOOP")
	for _, path := range []string{"/event/log", "/scheduler/schedules", "/rollouts", "/alerts", "/attention", "/workflow/" + id + "/callbacks"} {
		r.must("GET", path, "")
	}
	if reply := r.must("POST", "/signals", `[{"workflowId": "`+id+`", "name": "late"}]`); !strings.Contains(reply, "ENDED") {
		t.Errorf("a signal was answered %s", reply)
	}
}

func TestFeaturesRunInTheBackground(t *testing.T) {
	config := local(t)
	config.Retain = time.Millisecond
	r := run(t, config)
	r.await("/workflow/"+r.start("NOOP"), `"status":404`)
}

func TestStoppingAnswersALongPollAndKeepsTheRuns(t *testing.T) {
	config := local(t)
	r := run(t, config)
	id := r.start("SIMPLE")
	polled := make(chan string)
	go func() {
		status, reply := r.call("GET", "/tasks/poll/batch/idle?timeout=5000&workerid=ann", "")
		polled <- fmt.Sprint(status, " ", strings.TrimSpace(reply))
	}()
	r.await("/tasks/queue/polldata?taskType=idle", "ann")
	r.stop()
	if got := <-polled; got != "200 []" {
		t.Errorf("the poll got %s", got)
	}
	if task := run(t, config).must("GET", "/tasks/poll/t", ""); !strings.Contains(task, id) {
		t.Errorf("after a restart the task is %s", task)
	}
}

func TestOpenNamesABadSettingAndLeavesTheFolderFree(t *testing.T) {
	config := local(t)
	first := run(t, config)
	first.must("PUT", "/secrets/token", `"value"`)
	first.stop()
	for flag, spoil := range map[string]func(*Config){
		"--listen":         func(c *Config) { c.Listen = "no port" },
		"--retain":         func(c *Config) { c.Retain = -time.Second },
		"--webhook-secret": func(c *Config) { c.WebhookSecret = "whsec_c2hvcnQ=" },
		"--trace-ratio":    func(c *Config) { c.Telemetry.TraceRatio = 2 },
		"--tls-key":        func(c *Config) { c.Access.TLSCert = "cert.pem" },
		"--secret-key":     func(c *Config) { c.SecretKey = "not the one that the secret was stored with" },
	} {
		bad := config
		spoil(&bad)
		if _, err := Open(t.Context(), bad); err == nil || !strings.Contains(err.Error(), flag) {
			t.Fatalf("a bad %s gave %v", flag, err)
		}
	}
	run(t, config).await("/secrets/token/exists", "true")
}
