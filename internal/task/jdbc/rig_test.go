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
	task state.Task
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
	return r.call.Run(r.t.Context(), task.Request{Task: &r.task, Input: input, Held: r.held})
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

// losingCommitReplies returns a URL through a proxy that passes each COMMIT on, and hangs up when that is answered.
func losingCommitReplies(t *testing.T, database string) string {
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
			server, err := net.Dial("tcp", target)
			if err != nil {
				client.Close()
				continue
			}
			var committing atomic.Bool
			relay := func(to, from net.Conn, pass func([]byte) bool) {
				_, _ = io.Copy(filter{to, pass}, from)
				client.Close()
				server.Close()
			}
			relays.Go(func() {
				relay(server, client, func(data []byte) bool {
					committing.CompareAndSwap(false, bytes.Contains(data, []byte("COMMIT")))
					return true
				})
			})
			relays.Go(func() { relay(client, server, func([]byte) bool { return !committing.Load() }) })
		}
	})
	address.Host = listener.Addr().String()
	return address.String()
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
