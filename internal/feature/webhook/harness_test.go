package webhook_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/e2e/harness/inprocess"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/server"
)

// A gate waits until the test passes it.
const gate = `{"name": "gate", "taskReferenceName": "gate", "type": "WAIT"}`

// waits is a task that matches a delivery's "key" with a value, given as JSON.
func waits(ref, value string, more ...string) string {
	return fmt.Sprintf(`{"name": %q, "taskReferenceName": %[1]q, "type": "WAIT_FOR_WEBHOOK", "inputParameters": {"matches": {"$.key": %s}%s}}`,
		ref, value, strings.Join(append([]string{""}, more...), ", "))
}

// cluster is a namespace of one server on SQLite, or of two on PostgreSQL. Deliveries go to each in turn, and all else to the first.
type cluster struct {
	t *testing.T
	*client.Client
	api   *harness.Client
	roots []string
	turn  atomic.Int64
}

func onBothStores(t *testing.T, test func(*cluster)) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) { test(launch(t, server.Config{}, 1)) })
	t.Run("Postgres", func(t *testing.T) { test(launch(t, server.Config{DB: pgtest.URL(t), SecretKey: harness.SecretKey}, 2)) })
}

func launch(t *testing.T, config server.Config, nodes int) *cluster {
	config.Listen, config.Data = "127.0.0.1:0", t.TempDir()
	config.Logger = slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	var roots []string
	for range nodes {
		roots = append(roots, inprocess.Serve(t, config))
	}
	return connect(t, roots)
}

func connect(t *testing.T, roots []string, options ...client.Option) *cluster {
	made, err := client.New(roots[0], append(options, client.WithRetryFor(0))...)
	must(t, err)
	t.Cleanup(made.Close)
	return &cluster{t: t, Client: made, api: harness.NewClient(t, roots[0]), roots: roots}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t testing.TB, what string, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func says(t testing.TB, got any, part string) {
	t.Helper()
	if text := fmt.Sprintf("%s", got); !strings.Contains(text, part) {
		t.Fatalf("%s lacks %q", text, part)
	}
}

func eventually(t testing.TB, want any, get func() any) {
	t.Helper()
	harness.Eventually(t, func() error {
		if got := get(); fmt.Sprint(got) != fmt.Sprint(want) {
			return fmt.Errorf("got %v; want %v", got, want)
		}
		return nil
	})
}

// save makes the webhook "bank", which by default asks for the token that deliver sends.
func (c *cluster) save(w model.Webhook) *model.Webhook {
	c.t.Helper()
	if w.ID, w.Name = "bank", "bank"; w.Verifier == "" {
		w.Verifier, w.Headers = model.VerifierHeaders, map[string]string{"X-Token": "made-up"}
	}
	saved, err := c.SaveWebhook(c.t.Context(), &w)
	must(c.t, err)
	return saved
}

// define registers a workflow as the one receiver of "bank".
func (c *cluster) define(name string, tasks ...string) {
	c.t.Helper()
	c.api.Register(fmt.Sprintf(`{"name": %q, "tasks": [%s]}`, name, strings.Join(tasks, ",")))
	c.save(model.Webhook{Receivers: map[string]int{name: 1}})
}

// post sends a body to a path under the next node's root, with headers as "Name: value".
func (c *cluster) post(path, body string, headers ...string) (status int, reply string) {
	request, err := http.NewRequest(http.MethodPost, c.roots[int(c.turn.Add(1))%len(c.roots)]+path, strings.NewReader(body))
	if err != nil {
		return 0, err.Error()
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	return send(request)
}

func send(request *http.Request) (status int, reply string) {
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(data)
}

const address, token = "/api/webhook/bank", "X-Token: made-up"

func (c *cluster) deliver(key string, n int) {
	c.t.Helper()
	if status, reply := c.post(address, fmt.Sprintf(`{"key": %q, "n": %d}`, key, n), token); status != http.StatusOK {
		c.t.Errorf("a delivery got %d %s", status, reply)
	}
}

func (c *cluster) start(name string, input any) string {
	c.t.Helper()
	id, err := c.Start(c.t.Context(), name, input)
	must(c.t, err)
	return id
}

func (c *cluster) pass(id string) {
	c.t.Helper()
	c.api.Must(http.MethodPost, "/tasks/"+id+"/gate/COMPLETED", "{}", nil)
}

func (c *cluster) run(id string) *model.Workflow {
	c.t.Helper()
	run, err := c.Workflow(c.t.Context(), id)
	must(c.t, err)
	return run
}

// taken lists, for each of a run's waits, the n of its delivery, or else its status.
func (c *cluster) taken(id string) (taken []string) {
	for _, task := range c.run(id).Tasks {
		if task.TaskType == model.TypeWaitForWebhook {
			var output struct{ N json.Number }
			must(c.t, json.Unmarshal(task.OutputData, &output))
			taken = append(taken, cmp.Or(output.N.String(), string(task.Status)))
		}
	}
	return taken
}

// takes waits until taken reads as want.
func (c *cluster) takes(id, want string) {
	c.t.Helper()
	eventually(c.t, want, func() any { return strings.Join(c.taken(id), " ") })
}

func (c *cluster) log() []model.EventLogEntry {
	c.t.Helper()
	page, err := c.WebhookDeliveries(c.t.Context(), "bank", client.Page{Size: 100})
	must(c.t, err)
	return page.Results
}

// logs waits until the log's lines, sorted, read as "HANDLER=STATUS ...".
func (c *cluster) logs(want string) {
	c.t.Helper()
	eventually(c.t, want, func() any {
		var lines []string
		for _, line := range c.log() {
			lines = append(lines, line.Handler+"="+string(line.Status))
		}
		slices.Sort(lines)
		return strings.Join(lines, " ")
	})
}
