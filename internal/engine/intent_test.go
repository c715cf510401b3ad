package engine_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/model"
)

// intendingCalls stores an intent in its first call, and notes what the second finds.
type intendingCalls struct {
	before, after time.Duration
	result        task.Result

	made          atomic.Int64
	taskID, found atomic.Value
}

var intendedOutput = `{"rows":"` + strings.Repeat("x", 5000) + `"}`

func (c *intendingCalls) Run(_ context.Context, request task.Request) task.Result {
	if c.made.Add(1) == 1 {
		c.taskID.Store(request.Task.ID())
		time.Sleep(c.before)
		_, _ = request.Intend("7", []byte(intendedOutput)) // the second call shows what came of it
		time.Sleep(c.after)
		return c.result
	}
	switch output, _ := request.Previous(); {
	case request.Task.Intent == nil:
		c.found.Store("nothing")
	case request.Task.Intent.Made && string(output.Bytes()) == `{"late":true}`:
		c.found.Store("the outcome")
	case request.Task.Intent.Transaction == "":
		c.found.Store("a doubt")
	case request.Task.Intent.Transaction == "7" && string(output.Bytes()) == intendedOutput:
		c.found.Store("the intent")
	}
	return task.Result{}
}

func TestWhatFollowsAnIntent(t *testing.T) {
	retried := strings.Replace(callTask, `"retryCount": 0`,
		`"retryCount": 1, "retryDelaySeconds": 15, "timeoutSeconds": 30, "responseTimeoutSeconds": 30, "timeoutPolicy": "RETRY"`, 1)
	const timesOut, cancelled, outlastsRetry = 40 * time.Second, 20 * time.Second, time.Minute
	for name, c := range map[string]struct {
		calls  *intendingCalls
		byHand bool
		want   string
	}{
		"claimed again":          {&intendingCalls{result: task.Result{Requeue: context.Canceled}}, false, "the intent"},
		"called again":           {&intendingCalls{result: task.Result{Again: time.Second, Output: []byte(intendedOutput)}}, false, "the intent"},
		"timed out":              {&intendingCalls{after: outlastsRetry}, false, "the intent"},
		"cancelled, and made":    {&intendingCalls{after: 2 * time.Second, result: task.Result{Output: []byte(`{"late":true}`)}}, true, "the outcome"},
		"cancelled, and undone":  {&intendingCalls{after: 2 * time.Second, result: task.Result{Failed: true}}, true, "nothing"},
		"cancelled, and retried": {&intendingCalls{after: cancelled}, true, "the intent"},
		"cannot be stored":       {&intendingCalls{result: task.Result{Output: []byte(`{"n":"unstorable"}`)}}, false, "a doubt"},
		"known to have failed":   {&intendingCalls{result: task.Result{Failed: true}}, false, "nothing"},
		"timed out before it":    {&intendingCalls{before: timesOut}, false, "nothing"},
		"terminal, and retried":  {&intendingCalls{result: task.Result{Terminal: true, InDoubt: true}}, true, "nothing"},
	} {
		withCaller(t, c.calls, func(t *testing.T, e *engine.Engine, _ func() string) {
			id, err := e.Start(t.Context(), new(requestFor(t, retried)))
			succeed(t, err)
			if time.Sleep(time.Second); c.byHand {
				_ = e.TerminateOpen(t.Context(), id, "by hand", false) // it may have failed by now
				time.Sleep(5 * time.Second)
				succeed(t, e.Retry(t.Context(), id, false))
			}
			time.Sleep(2 * time.Minute)
			if made, found := c.calls.made.Load(), c.calls.found.Load(); made != 2 || found != c.want {
				t.Errorf("%s: the last of %d calls found %v, want %s", name, made, found, c.want)
			}
		})
	}
}

func TestARerunMakesItsCallWhateverWasIntended(t *testing.T) {
	calls := &intendingCalls{after: time.Minute}
	withCaller(t, calls, func(t *testing.T, e *engine.Engine, start func() string) {
		id := start()
		time.Sleep(time.Second)
		succeed(t, e.TerminateOpen(t.Context(), id, "by hand", false))
		succeed(t, e.Rerun(t.Context(), id, &model.RerunRequest{ReRunFromTaskID: calls.taskID.Load().(string)}))
		time.Sleep(2 * time.Minute)
		if found := calls.found.Load(); found != "nothing" {
			t.Errorf("the rerun found %v", found)
		}
	})
}
