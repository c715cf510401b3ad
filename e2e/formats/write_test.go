package formats

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/api"
	"github.com/attacca-engine/attacca/internal/api/conductor"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/testenv"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/feature/agent"
	"github.com/attacca-engine/attacca/internal/feature/alert"
	"github.com/attacca-engine/attacca/internal/feature/event"
	"github.com/attacca-engine/attacca/internal/feature/file"
	"github.com/attacca-engine/attacca/internal/feature/notify"
	"github.com/attacca-engine/attacca/internal/feature/partition"
	"github.com/attacca-engine/attacca/internal/feature/rollout"
	"github.com/attacca-engine/attacca/internal/feature/schedule"
	"github.com/attacca-engine/attacca/internal/feature/signal"
	"github.com/attacca-engine/attacca/internal/feature/webhook"
	"github.com/attacca-engine/attacca/internal/feature/workers"
	"github.com/attacca-engine/attacca/internal/observe/explain"
	"github.com/attacca-engine/attacca/internal/script"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/internal/store/postgres"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

var write = flag.String("write", "", "writes a fixture of today's format to testdata/`NAME`, which must not exist")

// writtenAt lies in the past of every machine that runs the tests, so each stored timer is due whatever the date.
var writtenAt = time.Date(2001, time.February, 3, 4, 5, 6, 0, time.UTC)

// TestWrite plays the cases even without -write, so that they still work when a fixture is needed.
func TestWrite(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	file, err := sqlite.Open(t.Context(), data, sqlite.Options{})
	check(t, err)
	files := map[string][]byte{sqliteFlights: fill(t, file)}
	if *write == "" {
		return
	}
	files[sqliteFile], err = os.ReadFile(filepath.Join(data, databaseName))
	check(t, err)

	url := pgtest.URL(t)
	database, err := postgres.Open(t.Context(), url, postgres.Options{})
	check(t, err)
	files[postgresFlights] = fill(t, database)
	dump, err := exec.Command(filepath.Join(testenv.Need(t, "ATTACCA_TEST_PG_BIN"), "pg_dump"), "--inserts", "--no-owner", "--no-privileges", url).Output()
	check(t, err)
	// Comments name this machine's versions, only psql knows backslash commands, and PostgreSQL 15 lacks that setting.
	files[postgresDump] = regexp.MustCompile(`(?m)^(--|\\(un)?restrict |SET transaction_timeout).*\n`).ReplaceAll(dump, nil)

	folder := filepath.Join("testdata", *write)
	check(t, os.Mkdir(folder, 0o755))
	for name, content := range files {
		var packed bytes.Buffer
		packer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // the level is valid
		_, err := packer.Write(content)
		check(t, errors.Join(err, packer.Close(), os.WriteFile(filepath.Join(folder, name), packed.Bytes(), 0o644)))
	}
}

// fill leaves every flight in a store, closes that, and returns the flights as JSON.
func fill(t *testing.T, target store.Store) []byte {
	scripts := script.NewPool(script.Options{Timeout: harness.Patience})
	defer scripts.Close()
	all := flights()
	for i := range all {
		f := &all[i]
		f.Status = cmp.Or(f.Status, "COMPLETED")
		past := &pastStore{Store: target, now: writtenAt.Add(time.Duration(i) * time.Millisecond).UnixMilli()}
		client, stop := serve(t, past, scripts, f.steps)
		if i == 0 {
			client.Must(http.MethodPut, "/secrets/"+secretName, secretValue, nil)
			client.Must(http.MethodPut, "/environment/REGION", "north", nil)
			client.Must(http.MethodPost, "/metadata/taskdefs", taskDefs, nil)
			client.Register(leaf)
		}
		client.Register(definition(f.workflow(), f.tasks, f.result, f.extra))
		player{f, t, client, past}.play(f.before)
		stop()
	}
	check(t, target.Close())
	encoded, err := json.MarshalIndent(all, "", " ")
	check(t, err)
	return encoded
}

// serve runs today's engine and API in this process, since the binary has no way to be held at a given commit.
func serve(t *testing.T, past *pastStore, scripts *script.Pool, steps int) (client *harness.Client, stop func()) {
	definitions := catalog.New(past, catalog.Options{
		Now: past.Now, Shared: past.Shared(), SecretKey: []byte(harness.SecretKey),
		Validation: func(context.Context) validate.Options { return validate.Options{} },
		LookupEnv:  func(string) (string, bool) { return "", false }, Environ: func() []string { return nil },
	})
	parts := engine.Options{Store: past, Catalog: definitions, Scripts: scripts, Calls: task.Registry{model.TypeHTTP: unanswered{}, model.TypeHTTPPoll: unsettled{}, model.TypeLLMTextComplete: spender{}}, Host: "fixture", Steps: steps}
	node := engine.New(parts)
	node.Hooks.Event.Add(func(context.Context, *state.Event) error {
		if past.cut.Load() {
			return errCut
		}
		return nil
	})
	host := feature.NewHost(node, parts)
	events, notifier, scheduler := event.New(host, event.Options{}), notify.New(host, notify.Options{}), schedule.New(host)
	alerts := alert.New(host, alert.Options{Explainer: explain.Explainer{Engine: node, Store: past}, Notifier: notifier, Scheduler: scheduler})
	routes := conductor.Routes(conductor.Options{Engine: node, View: view.New(past, node), Catalog: definitions})
	routes = append(routes, agent.New(host, node, view.New(past, node)).Routes()...)
	routes = append(routes, webhook.New(host, events, webhook.Options{}).Routes()...)
	for _, f := range []feature.Feature{events, notifier, scheduler, signal.New(host), rollout.New(host), partition.New(host), alerts, workers.New(host, node.Queues, node.Tasks)} {
		routes = append(routes, f.Routes()...)
	}
	routes = append(routes, file.New(host, file.Options{Store: past}).Routes()...)
	server := httptest.NewServer(api.New(api.Options{Routes: routes}))
	node.Launch()
	return harness.NewClient(t, server.URL), func() {
		server.Close()
		node.Stop(0)
	}
}

var errCut = fault.Unavailable("the server stops here")

// pastStore is a store in which time stands still.
type pastStore struct {
	store.Store
	now int64
	// Once cut, it refuses what a server does by itself: delivering a message, and going on with an agenda.
	cut, refused atomic.Bool
}

func (p *pastStore) Now() int64 { return p.now }

func (p *pastStore) TakeDue(context.Context, int64, int) (*store.Due, error) {
	return &store.Due{}, nil
}

func (p *pastStore) Commit(ctx context.Context, batch *store.Batch) (*store.Outcome, error) {
	if p.cut.Load() && slices.ContainsFunc(batch.Changes, func(c *state.Change) bool { return c.Joined }) {
		return nil, store.ErrStale // the parent's step is then made alone, and leaves a message
	}
	isOwn := func(c *state.Change) bool { return len(c.Consumed) > 0 || c.Before != nil && c.Before.HasPending }
	if !p.cut.Load() || !slices.ContainsFunc(batch.Changes, isOwn) {
		return p.Store.Commit(ctx, batch)
	}
	rest := *batch
	rest.Changes = slices.DeleteFunc(slices.Clone(batch.Changes), isOwn)
	outcome, err := p.Store.Commit(ctx, &rest)
	for i, change := range batch.Changes {
		if err == nil && isOwn(change) {
			outcome.Refusals = slices.Insert(outcome.Refusals, i, errCut)
		}
	}
	p.refused.Store(true)
	return outcome, err
}

// unsettled leaves an HTTP_POLL task waiting after its first poll.
type unsettled struct{}

func (unsettled) Run(context.Context, task.Request) task.Result {
	return task.Result{Again: 10 * time.Minute, Reason: "Poll 1 of 1000", Output: []byte(`{"response":{"statusCode":202}}`)}
}

// spender is a model that uses ten tokens.
type spender struct{}

func (spender) Run(context.Context, task.Request) task.Result {
	return task.Result{Output: []byte(`{"result":"said"}`), Tokens: model.TokenUsage{PromptTokens: 7, CompletionTokens: 3, TotalTokens: 10}}
}

// unanswered keeps an HTTP task under way until its server stops.
type unanswered struct{}

func (unanswered) Run(ctx context.Context, _ task.Request) task.Result {
	<-ctx.Done()
	return task.Result{}
}
