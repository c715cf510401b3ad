package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/attacca-engine/attacca/model"
)

// stage is a server in memory. A start takes a millisecond, and its run's id is its workflow's name and any trace.
// A run ends when the test says.
type stage struct {
	mu             sync.Mutex
	paths          []string
	open, mostOpen int
	ended          map[string]bool
	news           chan struct{}
	// refuse, if set, gives a status for a request, or 0.
	refuse func(*http.Request) int
}

func newStage(t *testing.T) (*stage, *Client) {
	s := &stage{ended: map[string]bool{}, news: make(chan struct{})}
	c, err := New("http://server.test", WithTransport(s))
	if err != nil {
		t.Fatal(err)
	}
	return s, c
}

func (s *stage) RoundTrip(request *http.Request) (*http.Response, error) {
	s.mu.Lock()
	s.paths, s.open, s.mostOpen = append(s.paths, request.URL.Path), s.open+1, max(s.mostOpen, s.open+1)
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.open--
	}()
	if s.refuse != nil && s.refuse(request) != 0 {
		return &http.Response{StatusCode: s.refuse(request), Body: http.NoBody}, nil
	}
	body, status := json.NewDecoder(request.Body), http.StatusOK
	var reply []byte
	switch request.URL.Path {
	case "/api/workflow":
		start := model.BulkStart{Traceparent: request.Header.Get("Traceparent")}
		_ = body.Decode(&start.Request)
		if answer := s.start(start)[0]; answer.Error != nil {
			status = answer.Error.Status
		} else {
			reply = []byte(answer.WorkflowID)
		}
	case "/api/workflow/bulk/start":
		var starts []model.BulkStart
		_ = body.Decode(&starts)
		reply, _ = json.Marshal(s.start(starts...))
	default:
		var await model.AwaitRequest
		_ = body.Decode(&await)
		reply, _ = json.Marshal(s.await(request.Context(), await))
	}
	return &http.Response{StatusCode: status, Body: io.NopCloser(bytes.NewReader(reply))}, request.Context().Err()
}

func (*stage) start(starts ...model.BulkStart) (answers []model.Started) {
	time.Sleep(time.Millisecond)
	for _, start := range starts {
		answer := model.Started{WorkflowID: start.Request.Name + start.Traceparent}
		if start.Request.Name == "missing" {
			answer = model.Started{Error: &model.Error{Status: http.StatusNotFound, Message: "no such workflow"}}
		}
		if start.Request.Name == "deep" && len(starts) > 1 {
			answer = model.Started{Error: &model.Error{Status: http.StatusBadRequest, Message: "too deep in its wrapper"}}
		}
		answers = append(answers, answer)
	}
	return answers
}

func (s *stage) await(ctx context.Context, request model.AwaitRequest) (ends []model.RunEnd) {
	for timeout := time.After(time.Duration(request.WaitMillis) * time.Millisecond); ; {
		s.mu.Lock()
		for _, id := range request.WorkflowIDs {
			if s.ended[id] {
				ends = append(ends, model.RunEnd{WorkflowID: id, Status: model.WorkflowCompleted, Output: fmt.Appendf(nil, `{"id":%q}`, id)})
			}
		}
		news := s.news
		s.mu.Unlock()
		if ends != nil {
			return ends
		}
		select {
		case <-news:
		case <-timeout:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *stage) end(ids ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range ids {
		s.ended[id] = true
	}
	close(s.news)
	s.news = make(chan struct{})
}

func TestStartsShareRequestsAndKeepTheirOwnErrorsAndTraces(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, c := newStage(t)
		traced := trace.ContextWithSpanContext(t.Context(), trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID{1}, SpanID: trace.SpanID{2}}))
		var callers sync.WaitGroup
		for n := range 50 {
			callers.Go(func() {
				ctx, name := t.Context(), fmt.Sprint("flow", n)
				switch n {
				case 20:
					name = "missing"
				case 25:
					name = "deep"
				case 30:
					ctx = traced
				}
				id, err := c.Start(ctx, name, nil)
				if errors.Is(err, ErrNotFound) != (n == 20) || n != 20 && (!strings.HasPrefix(id, name) || (id != name) != (n == 30)) {
					t.Errorf("%s got %q, %v", name, id, err)
				}
			})
			synctest.Wait()
		}
		callers.Wait()
		if want := []string{"/api/workflow", "/api/workflow", "/api/workflow/bulk/start", "/api/workflow"}; !slices.Equal(s.paths, want) {
			t.Errorf("the requests were %v", s.paths)
		}
	})
}

func TestCallsGoAloneIfTheirTransportNeedsTheirContexts(t *testing.T) {
	type tokenKey struct{}
	synctest.Test(t, func(t *testing.T) {
		s, c := newStage(t)
		s.refuse = func(request *http.Request) int {
			if request.Context().Value(tokenKey{}) == nil {
				return http.StatusUnauthorized
			}
			return 0
		}
		var callers sync.WaitGroup
		for n := range 20 {
			callers.Go(func() {
				ctx := context.WithValue(t.Context(), tokenKey{}, n)
				id, err := c.Start(ctx, "flow", nil)
				if err = errors.Join(err, c.Await(ctx, id, nil)); err != nil {
					t.Error(err)
				}
			})
		}
		time.Sleep(time.Second)
		s.end("flow")
		callers.Wait()
	})
}

func TestAwaitsShareAFewRequestsAndHearOfAnEndAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const runs = 2500
		s, c := newStage(t)
		var callers sync.WaitGroup
		var ids []string
		await := func(id string) {
			var output struct{ ID string }
			if err := c.Await(t.Context(), id, &output); err != nil || output.ID != id {
				t.Errorf("%s got %+v, %v", id, output, err)
			}
		}
		for n := range runs {
			id := fmt.Sprint(n)
			ids = append(ids, id)
			callers.Go(func() { await(id) })
			time.Sleep(time.Millisecond)
		}
		began := time.Now()
		s.end("short")
		if await("short"); time.Since(began) > awaitPatience {
			t.Errorf("a run that had ended took %v", time.Since(began))
		}
		time.Sleep(time.Minute)
		began = time.Now()
		s.end(ids...)
		callers.Wait()
		// A request that is broken off may overlap with the one that replaces it.
		if most := maxAwaitLines + runs/maxRunsPerAwait + 2; time.Since(began) > 0 || s.mostOpen > most || len(s.paths) > runs/4 {
			t.Errorf("the ends took %v, after %d requests, of which %d were open at once", time.Since(began), len(s.paths), s.mostOpen)
		}
	})
}

func TestAnAwaitThatIsCancelledLeavesTheOthersAndThenNoRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, c := newStage(t)
		var callers sync.WaitGroup
		for n := range 20 {
			callers.Go(func() {
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(n+1)*time.Second)
				defer cancel()
				if err := c.Await(ctx, fmt.Sprint(n%2), nil); errors.Is(err, context.DeadlineExceeded) != (n < 10 || n%2 == 0) {
					t.Errorf("call %d ended with %v", n, err)
				}
			})
		}
		time.Sleep(10500 * time.Millisecond)
		s.end("1")
		callers.Wait()
		if synctest.Wait(); s.open > 0 {
			t.Errorf("%d requests are still open", s.open)
		}
	})
}
