package suite

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/llm"
	"github.com/attacca-engine/attacca/internal/task/outbound"
	"github.com/attacca-engine/attacca/model"
)

// The types whose own code runs on a mock's response or reply.
var (
	requesting = []string{model.TypeHTTP, model.TypeHTTPPoll}
	chatting   = []string{model.TypeLLMChatComplete, model.TypeLLMTextComplete}
)

// misfit says why a task cannot take a mock, or returns "".
func misfit(t *state.Task, m *Mock) string {
	switch {
	case awaitsUpdate(t) && (m.Response != nil || m.isReply()):
		return "has made its request, and waits for an output"
	case awaitsUpdate(t):
	case m.Response != nil && !slices.Contains(requesting, t.Type):
		return "takes an output, not a response"
	case m.isReply() && !slices.Contains(chatting, t.Type):
		return "takes an output, not a model's reply"
	case kind.Of(t.Type).Class == kind.Outgoing && (!m.status().Terminal() || m.status() == model.TaskCanceled):
		return "makes a request, which either completes or fails"
	}
	return ""
}

// pendingCall is a request that waits for its mock.
type pendingCall struct {
	answered chan struct{}
	turn     *turn
}

// pendingCalls is safe for concurrent use.
type pendingCalls struct {
	mu     sync.Mutex
	byTurn map[turnID]*pendingCall
}

func (c *pendingCalls) of(t *state.Task) *pendingCall {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.byTurn[turnOf(t)]
}

func (c *pendingCalls) add(t *state.Task) (call *pendingCall, remove func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	call = &pendingCall{answered: make(chan struct{}, 1)}
	c.byTurn[turnOf(t)] = call
	return call, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.byTurn, turnOf(t))
	}
}

// beatMillis is the longest skip that lets a request renew its lease.
const beatMillis = decider.CallLeaseMillis / 3

// standIns replaces every outgoing call.
func (p *player) standIns(calls task.Registry) task.Registry {
	replaced := task.Registry{model.TypeEvent: loopback{p}}
	for taskType, call := range calls {
		replaced[taskType] = standIn{p, call}
	}
	return replaced
}

type standIn struct {
	player *player
	real   task.Call
}

func (s standIn) Run(ctx context.Context, request task.Request) task.Result {
	call, remove := s.player.calls.add(request.Task)
	defer remove()
	if !s.player.clock.Wait(ctx, call.answered, 0) {
		return task.Result{}
	}
	switch m := call.turn; {
	case m.Response != nil:
		return s.real.Run(outbound.WithStandIn(ctx, m.Response), request)
	case m.isReply():
		return llm.Answer(ctx, request, m.reply())
	default:
		return task.Result{Failed: m.status() != model.TaskCompleted, Terminal: m.status() == model.TaskFailedWithTerminalError, Reason: m.Reason, Output: m.Output}
	}
}

// RoundTrip answers any request.
func (r *Response) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Body != nil {
		_ = request.Body.Close()
	}
	body, header := []byte(r.Body), http.Header{}
	if text, isText := jsonv.AsString(jsonv.Raw(body)); isText {
		body = []byte(text)
	} else if len(body) > 0 {
		header.Set("Content-Type", "application/json")
	}
	for name, value := range r.Headers {
		header.Set(name, value)
	}
	code := cmp.Or(r.StatusCode, http.StatusOK)
	return &http.Response{
		StatusCode: code, Status: fmt.Sprint(code, " ", http.StatusText(code)), Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: header, Body: io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)), Request: request,
	}, nil
}

// loopback stands for the brokers: what an EVENT task publishes reaches the handlers of that event.
type loopback struct{ player *player }

func (l loopback) Run(ctx context.Context, request task.Request) task.Result {
	if err := l.player.publish(ctx, jsonv.Text(request.Input, "event_produced"), request.Task.EventID(), jsonv.Encode(request.Input)); err != nil {
		return task.Result{Failed: true, Reason: err.Error()}
	}
	return task.Result{}
}
