package suite

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"os"
	"sync"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature/testrun"
	"github.com/attacca-engine/attacca/server"
)

// private is a server that only this process can reach, and that reaches nothing.
type private struct {
	testrun.Node
	api   *connect.Server
	clock *clock
}

// withPrivate calls use with a new server, which leaves nothing behind.
func withPrivate(ctx context.Context, config server.Config, clock *clock, rig *testrun.Rig, use func(*private) error) error {
	data, err := os.MkdirTemp("", "attacca-test-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(data)
	config.Data, config.SecretKey, config.Logger = data, "of no use outside this process", slog.New(slog.DiscardHandler)
	config.Access.OutboundDeny = []string{"*"}
	launched := make(chan testrun.Node, 1)
	rig.Now, rig.Launched = clock.Now, func(node testrun.Node) { launched <- node }

	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	node, err := server.Open(testrun.WithRig(engine.WithRuntime(serving, clock), rig), config)
	if err != nil {
		return err
	}
	stopped := make(chan error, 1)
	go func() { stopped <- node.Run(serving) }()

	p := &private{Node: <-launched, clock: clock, api: &connect.Server{Address: "the private server"}}
	if p.api.Client, err = client.New(node.URL(), client.WithTransport(&inProcess{handler: p.Handler}), client.WithRetryFor(0)); err == nil {
		err = use(p)
	}
	stop()
	return errors.Join(err, <-stopped)
}

// inProcess serves each request on its caller's goroutine, and one at a time: the clock counts a call as one
// goroutine, and would take it to be at rest while one of its requests waits for another.
type inProcess struct {
	handler http.Handler
	mu      sync.Mutex
}

func (t *inProcess) RoundTrip(request *http.Request) (*http.Response, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	served := request.Clone(request.Context())
	served.RemoteAddr, served.RequestURI = "127.0.0.1:0", request.URL.RequestURI()
	if served.Body == nil {
		served.Body = http.NoBody
	}
	reply := &recorder{header: http.Header{}}
	t.handler.ServeHTTP(reply, served)
	return &http.Response{StatusCode: cmp.Or(reply.status, http.StatusOK), Header: reply.header, Body: io.NopCloser(reply), ContentLength: int64(reply.Len()), Request: request}, nil
}

type recorder struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *recorder) Header() http.Header    { return r.header }
func (r *recorder) WriteHeader(status int) { r.status = cmp.Or(r.status, status) }
