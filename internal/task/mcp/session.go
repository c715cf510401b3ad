package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

const (
	methodInitialize = "initialize"
	methodList       = "tools/list"
	methodCall       = "tools/call"
)

// refusalCodes are the errors of a request that the server has not acted on.
var refusalCodes = []int64{jsonrpc.CodeParseError, jsonrpc.CodeInvalidRequest, jsonrpc.CodeMethodNotFound, jsonrpc.CodeInvalidParams}

// session is a conversation with one server. Its results are JSON as the server wrote it.
type session struct {
	link *link
	conn *recorder
	// client is nil if the server knows no handshake, and refusal then says what it made of ours.
	client  *sdk.ClientSession
	refusal error
	lastID  float64
}

// open shakes hands. If the server answers, but not as one that knows a handshake, the session makes bare calls.
func open(ctx context.Context, link *link, version string) (*session, error) {
	s := &session{link: link, conn: &recorder{link: link}}
	client := sdk.NewClient(&sdk.Implementation{Name: "attacca", Version: version}, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}})
	ctx, cancel := context.WithTimeoutCause(ctx, connectTimeout, fmt.Errorf("the handshake has not ended in %v", connectTimeout))
	defer cancel()
	var err error
	if s.client, err = client.Connect(ctx, s.conn, nil); err == nil {
		return s, nil
	}
	s.refusal = s.explain(ctx, err)
	switch link.seen().status {
	case 0, http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return nil, s.refusal
	}
	link.edit(func() { link.version = "" })
	s.conn = &recorder{link: link}
	_, err = s.conn.Connect(ctx)
	return s, err
}

// close does not wait for the server, which may still be busy with a call that was given up.
func (s *session) close() {
	if s.client != nil {
		go s.client.Close()
		return
	}
	_ = s.conn.Close()
}

func (s *session) list(ctx context.Context, cursor string) (any, error) {
	params := &sdk.ListToolsParams{Cursor: cursor}
	return s.request(ctx, methodList, params, func() error {
		_, err := s.client.ListTools(ctx, params)
		return err
	})
}

func (s *session) call(ctx context.Context, tool string, arguments jsonv.Raw) (any, error) {
	params := &sdk.CallToolParams{Name: tool, Arguments: arguments}
	return s.request(ctx, methodCall, params, func() error {
		_, err := s.client.CallTool(ctx, params)
		return err
	})
}

func (s *session) request(ctx context.Context, method string, params any, throughClient func() error) (any, error) {
	var err error
	if s.client != nil {
		err = throughClient()
	} else {
		err = s.bare(ctx, method, params)
	}
	// A result counts even if the SDK cannot decode it, as when it has content of a newer type.
	raw := s.conn.take(method)
	if raw == nil {
		if s.conn.refused() {
			s.link.edit(func() { s.link.mayHaveRun = false })
		}
		err = s.explain(ctx, cmp.Or(err, errors.New("its reply has no result")))
		if s.refusal != nil && s.link.seen().failure != nil && err.Error() != s.refusal.Error() {
			return nil, fmt.Errorf("%w; it had refused the handshake: %w", err, s.refusal)
		}
		return nil, err
	}
	if jsonv.DeeperThan(raw, maxReplyDepth) {
		return nil, fmt.Errorf("its reply is nested more than %d levels deep", maxReplyDepth)
	}
	result, undecoded := jsonv.Decode(raw)
	if _, isObject := jsonv.AsObject(result); undecoded != nil || !isObject {
		return nil, errors.New("its result is not a JSON object")
	}
	if jsonv.Text(result, "resultType") == "input_required" {
		return nil, errors.Join(errors.New("the tool asks for more input, which a task cannot give"), err)
	}
	return result, nil
}

// bare sends one request with no handshake before it, and waits for the first response.
func (s *session) bare(ctx context.Context, method string, params any) (err error) {
	s.lastID++
	request := &jsonrpc.Request{Method: method}
	request.ID, _ = jsonrpc.MakeID(s.lastID)
	if request.Params, err = json.Marshal(params); err != nil {
		return err
	}
	if err := s.conn.Write(ctx, request); err != nil {
		return err
	}
	for {
		message, err := s.conn.Read(ctx)
		if err != nil {
			return err
		}
		if response, ok := message.(*jsonrpc.Response); ok {
			return response.Error
		}
	}
}

// explain prefers the causes that are known here to the SDK's words for them.
func (s *session) explain(ctx context.Context, err error) error {
	if cause := cmp.Or(context.Cause(ctx), s.link.seen().failure); cause != nil {
		return cause
	}
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return fmt.Errorf("error %d: %s", refusal.Code, refusal.Message)
	}
	return err
}

// recorder is the SDK's connection, and keeps the last result that came through it.
// The SDK itself decodes results into Go maps and floats, which lose the order of keys and the digits of numbers.
type recorder struct {
	sdk.Connection
	link *link

	mu     sync.Mutex
	id     jsonrpc.ID
	method string
	result []byte
	// failure is the server's own answer, which the SDK's errors may look like.
	failure *jsonrpc.Error
}

// Connect implements sdk.Transport.
func (r *recorder) Connect(ctx context.Context) (_ sdk.Connection, err error) {
	// The link supplies the address, which so stays out of the SDK's errors: its query may hold a key.
	transport := sdk.StreamableClientTransport{
		Endpoint: "http://mcp.invalid", HTTPClient: &http.Client{Transport: r.link}, DisableStandaloneSSE: true, MaxEventSize: 2 * maxReplyBytes,
	}
	r.Connection, err = transport.Connect(ctx)
	return r, err
}

func (r *recorder) Write(ctx context.Context, message jsonrpc.Message) error {
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		r.mu.Lock()
		r.id, r.method, r.result, r.failure = request.ID, request.Method, nil, nil
		r.mu.Unlock()
		r.link.share.Release()
		ctx = context.WithValue(ctx, methodKey{}, request.Method)
	}
	return r.Connection.Write(ctx, message)
}

func (r *recorder) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := r.Connection.Read(ctx)
	response, ok := message.(*jsonrpc.Response)
	if !ok {
		if err == nil { // the result may be long in coming
			r.link.share.Release()
		}
		return message, err
	}
	failure, fromServer := errors.AsType[*jsonrpc.Error](response.Error)
	if response.Error != nil && !fromServer {
		return message, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	// Only one request is ever open. The SDK would wait in vain for a server that puts the same id in every response.
	response.ID, r.failure = r.id, failure
	if response.Error == nil {
		r.result = response.Result
	}
	// The SDK tells the agreed version only to a connection of its own type.
	var agreed struct{ ProtocolVersion string }
	if r.method == methodInitialize && json.Unmarshal(r.result, &agreed) == nil {
		r.link.edit(func() { r.link.version = agreed.ProtocolVersion })
	}
	return message, err
}

// refused reports whether the server has said that it did not act on the last request.
func (r *recorder) refused() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.failure != nil && slices.Contains(refusalCodes, r.failure.Code)
}

// take returns the last request's result, if that request had the method.
func (r *recorder) take(method string) (result []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.method == method {
		result = r.result
	}
	r.result = nil
	return result
}
