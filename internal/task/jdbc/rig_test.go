package jdbc

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/database"
)

// rig runs tasks on one connection.
type rig struct {
	t    *testing.T
	call Call
	held func() (bool, error)
	// task and output are the attempt as it is stored.
	task   *state.Task
	output *[]byte
}

func newRig(t *testing.T, url string, limits limit.Limits) rig {
	t.Helper()
	connections, err := database.New(map[string]string{"db": url}, limits)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(connections.Close)
	return rig{t: t, call: Call{connections, limits}, held: func() (bool, error) { return true, nil }}
}

// run takes the parameters, and then any other inputs, as JSON.
func (r rig) run(kind, sql, parameters string, more ...string) task.Result {
	input := jsonv.NewObject("connectionId", "db", "type", kind, "statement", sql, "parameters", jsonv.Raw("["+parameters+"]"))
	for _, inputs := range more {
		input.SetAll(jsonv.Raw(inputs))
	}
	if r.task == nil {
		r = r.oneAttempt()
	}
	return r.call.Run(r.t.Context(), task.Request{
		Task: new(*r.task), Input: input, Held: r.held,
		Previous: func() (*jsonv.Doc, error) { return jsonv.NewDoc(*r.output), nil },
		Intend: func(transaction string, output []byte) (bool, error) {
			r.task.Intent, *r.output = &state.Intent{Transaction: transaction}, output
			return r.held()
		},
	})
}

// oneAttempt returns a rig whose runs are claims of the same attempt, none of whose results is stored.
func (r rig) oneAttempt() rig {
	r.task, r.output = new(state.Task), new([]byte)
	return r
}

func (r rig) want(kind, sql, parameters, output string) {
	r.t.Helper()
	if result := r.run(kind, sql, parameters); result.Failed || output != "" && string(result.Output) != output {
		r.t.Errorf("%s\n got %s %s\nwant %s", sql, result.Output, result.Reason, output)
	}
}

func (r rig) exec(statements ...string) {
	r.t.Helper()
	for _, sql := range statements {
		r.want("UPDATE", sql, "", "")
	}
}

func (r rig) wantRows(sql, parameters, rows string) {
	r.t.Helper()
	r.want("SELECT", sql, parameters, `{"result":[`+rows+`]}`)
}

// The ways to fail.
const (
	retriable = "retriable"
	terminal  = "terminal"
	inDoubt   = "in doubt"
)

func (r rig) wantFailure(result task.Result, how, reason string) {
	r.t.Helper()
	got := retriable
	if result.Terminal {
		got = terminal
	} else if result.InDoubt {
		got = inDoubt
	}
	if !result.Failed || got != how || !strings.Contains(result.Reason, reason) {
		r.t.Errorf("got %s, failed %v, %s: %q\nwant %s: %q", result.Output, result.Failed, got, result.Reason, how, reason)
	}
}

// throughProxy returns a URL whose every connection is left to serve, beside one to the database.
func throughProxy(t *testing.T, database string, serve func(client, server net.Conn)) string {
	address, err := url.Parse(database)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var relays sync.WaitGroup
	t.Cleanup(func() {
		listener.Close()
		relays.Wait()
	})
	target := address.Host
	relays.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := net.Dial("tcp", target); err != nil {
				client.Close()
			} else {
				relays.Go(func() { serve(client, server) })
			}
		}
	})
	address.Host = listener.Addr().String()
	return address.String()
}

// relay copies both ways, and hangs up on both when either way ends.
func relay(client, server net.Conn, toClient, toServer io.Writer) {
	var ways sync.WaitGroup
	for from, to := range map[net.Conn]io.Writer{client: toServer, server: toClient} {
		ways.Go(func() {
			_, _ = io.Copy(to, from)
			client.Close()
			server.Close()
		})
	}
	ways.Wait()
}

// losingCommitReplies returns a URL through a proxy that passes each COMMIT on, and hangs up when that is answered.
func losingCommitReplies(t *testing.T, database string) string {
	return throughProxy(t, database, func(client, server net.Conn) {
		var committing atomic.Bool
		relay(client, server, filter{client, func([]byte) bool { return !committing.Load() }}, filter{server, func(data []byte) bool {
			committing.CompareAndSwap(false, bytes.Contains(data, []byte("COMMIT")))
			return true
		}})
	})
}

type filter struct {
	to   io.Writer
	pass func([]byte) bool
}

func (f filter) Write(data []byte) (int, error) {
	if !f.pass(data) {
		return 0, io.ErrClosedPipe
	}
	return f.to.Write(data)
}
