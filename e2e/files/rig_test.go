package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/server"
)

func TestMain(m *testing.M) {
	useOnlyTestCredentials()
	harness.Main(m)
}

// place is where a server keeps files. Left lists what is there, whatever the server believes.
type place struct {
	config server.Config
	left   func() []string
}

func inFolder(t *testing.T) place {
	data := t.TempDir()
	return place{server.Config{Data: data}, func() []string {
		own, _ := filepath.Glob(filepath.Join(data, "files", "[^.]*"))
		others, _ := filepath.Glob(filepath.Join(data, "namespaces", "*", "files", "[^.]*"))
		return append(own, others...)
	}}
}

func inPostgres(t *testing.T) place {
	db := pgtest.URL(t)
	return place{server.Config{DB: db, SecretKey: harness.SecretKey}, func() (found []string) {
		for _, schema := range pgtest.Strings(t, db, `SELECT schemaname::text FROM pg_tables WHERE tablename = 'chunks'`) {
			found = append(found, pgtest.Strings(t, db, fmt.Sprintf(`SELECT DISTINCT content FROM %q.chunks`, schema))...)
		}
		return found
	}}
}

// clock is real time that can jump forward. The engine's timer looks for due work often enough to notice.
type clock struct{ ahead atomic.Int64 }

func (c *clock) Now() int64   { return time.Now().UnixMilli() + c.ahead.Load() }
func (*clock) Go(task func()) { go task() }
func (*clock) Uint64() uint64 { return rand.Uint64() }

func (*clock) Wait(ctx context.Context, signal <-chan struct{}, timeout time.Duration) bool {
	var expired <-chan time.Time
	if timeout != 0 {
		expired = time.After(timeout)
	}
	select {
	case <-signal:
		return true
	case <-ctx.Done():
	case <-expired:
	}
	return false
}

// rig is a server in this process.
type rig struct {
	*harness.Client
	place
	t     *testing.T
	sdk   *client.Client
	clock *clock
	stop  func()
}

func serve(t *testing.T, p place) rig {
	t.Helper()
	r := rig{place: p, t: t, clock: new(clock)}
	p.config.Listen, p.config.Logger = "127.0.0.1:0", slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	node, err := server.Open(engine.WithRuntime(t.Context(), r.clock), p.config)
	r.ok(err)
	var running sync.WaitGroup
	ctx, cancel := context.WithCancel(context.Background())
	running.Go(func() {
		if err := node.Run(ctx); err != nil {
			t.Error(err)
		}
	})
	r.stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(r.stop)
	return r.through(harness.NewClient(t, node.URL()))
}

func (r rig) through(c *harness.Client) rig {
	var err error
	r.Client = c
	r.sdk, err = client.New(c.URL, client.WithKey(c.Key), client.WithRetryFor(0))
	r.ok(err)
	r.t.Cleanup(r.sdk.Close)
	return r
}

func (r rig) advance(by time.Duration) { r.clock.ahead.Add(by.Milliseconds()) }

func (r rig) ok(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r rig) fails(what string, err, want error) {
	r.t.Helper()
	if !errors.Is(err, want) {
		r.t.Errorf("%s: got %v, want %v", what, err, want)
	}
}

// open starts a run that waits for a worker.
func (r rig) open() (id string) {
	r.t.Helper()
	r.Must("POST", "/workflow", `{"name": "w", "workflowDef": {"name": "w", "tasks": [{"name": "work", "taskReferenceName": "work"}]}}`, &id)
	return id
}

func (r rig) remove(id string) {
	r.Must("DELETE", "/workflow/"+id+"/remove?archiveWorkflow=false", nil, nil)
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data) // never fails
	return data
}

func (r rig) write(run string, content []byte) string {
	r.t.Helper()
	file, err := r.sdk.WriteFile(r.t.Context(), model.FileRequest{WorkflowID: run, FileName: "table.bin"}, bytes.NewReader(content))
	r.ok(err)
	return file.Handle
}

func (r rig) read(run, handle string) ([]byte, error) {
	file, err := r.sdk.OpenFile(r.t.Context(), run, handle)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

func (r rig) has(run, handle string, want []byte) {
	r.t.Helper()
	if got, err := r.read(run, handle); err != nil || !bytes.Equal(got, want) {
		r.t.Fatalf("read %d bytes and %v, want the %d that were written", len(got), err, len(want))
	}
}

func (r rig) awaitLeft(want int) {
	r.t.Helper()
	harness.Eventually(r.t, func() error {
		if left := r.left(); len(left) != want {
			return fmt.Errorf("the storage has %q, want %d", left, want)
		}
		return nil
	})
}

// send makes a request without a key. Header is names and values in turn.
func (r rig) send(want int, method, url string, body []byte, header ...string) (http.Header, []byte) {
	r.t.Helper()
	request, err := http.NewRequestWithContext(r.t.Context(), method, url, bytes.NewReader(body))
	r.ok(err)
	for request.Close = true; len(header) > 0; header = header[2:] {
		request.Header.Set(header[0], header[1])
	}
	response, err := http.DefaultClient.Do(request)
	r.ok(err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if r.ok(err); response.StatusCode != want {
		r.t.Fatalf("%s %s: got %d %.300s, want %d", method, url, response.StatusCode, reply, want)
	}
	return response.Header, reply
}

func (r rig) refuses(want int, method, path string, body any) {
	r.t.Helper()
	err := r.Call(method, path, body, nil)
	if refusal, is := errors.AsType[*harness.StatusError](err); !is || refusal.Status != want {
		r.t.Errorf("%s %s: got %v, want %d", method, path, err, want)
	}
}

// begin makes a file as Conductor's client does, and returns it with its path in the API.
func (r rig) begin(request model.FileRequest) (file model.NewFile, path string) {
	r.t.Helper()
	r.Must("POST", "/files", request, &file)
	return file, "/files/" + request.WorkflowID + "/" + strings.TrimPrefix(file.Handle, model.FileHandlePrefix)
}

// options start a real process on the place.
func (p place) options() harness.Options {
	options := harness.Options{DB: p.config.DB, Data: p.config.Data}
	if files := p.config.Files; files.Bucket != "" {
		options.Args = []string{"--files-bucket", files.Bucket, "--files-endpoint", files.Endpoint}
	}
	return options
}

func (p place) storeFlags() []string {
	if p.config.DB != "" {
		return []string{"--db", p.config.DB}
	}
	return []string{"--data", p.config.Data}
}

func onlyFile(r rig) string {
	r.t.Helper()
	left := r.left()
	if len(left) != 1 {
		r.t.Fatalf("the folder has %q", left)
	}
	_, err := os.Stat(left[0])
	r.ok(err)
	return left[0]
}
