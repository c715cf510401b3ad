package script

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/base/testenv"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

var healthy = example{source: `1 + 1`, want: `2`}

func TestTimeLimit(t *testing.T) {
	pool := newPool(t, Options{Timeout: 300 * time.Millisecond})
	example{source: `for (;;) {}`, kind: eval.TimeLimit, want: "300ms"}.check(t, pool, eval.JavaScript)
	example{source: `def f: f; f`, kind: eval.TimeLimit}.check(t, pool, eval.JQ)
	backtracking := example{source: `{"pattern":"^(?=(a+)+$)"}`, input: `"` + strings.Repeat("a", 60) + `!"`, kind: eval.TimeLimit}
	backtracking.check(t, pool, eval.Schema)
}

func TestMemoryLimit(t *testing.T) {
	testenv.Long(t)
	pool := newPool(t, Options{MemoryBytes: 64 << 20})
	checkAll(t, pool, eval.JavaScript, []example{
		{source: `'x'.repeat(2 ** 32).length`, kind: eval.MemoryLimit, want: "64 MiB"},
		{source: `const kept = []; for (;;) kept.push('x'.repeat(1 << 20))`, kind: eval.MemoryLimit},
		{source: `const a = []; a[0] = {toString() { return '' + a[0] }}; '' + a`, kind: eval.Thrown, want: "nested calls"},
		{source: `$`, input: `"` + strings.Repeat("x", 17<<20) + `"`, kind: eval.MemoryLimit, want: "input"},
		{source: `let n = 0; for (let i = 0; i < 200; i++) n += 'x'.repeat(1 << 20).length; n`, want: `209715200`},
		healthy,
	})
	checkAll(t, pool, eval.JQ, []example{
		{source: `[] | .[500000000] = 1`, kind: eval.MemoryLimit},
		{source: `[repeat("x" * 100000)]`, kind: eval.MemoryLimit},
		healthy.inList(),
	})
}

func (e example) inList() example {
	e.want = "[" + e.want + "]"
	return e
}

func TestDeepSourcesFailAlone(t *testing.T) {
	pool := newPool(t, Options{MemoryBytes: 64 << 20})
	deep := strings.Repeat("[", 1<<20) + strings.Repeat("]", 1<<20)
	for _, language := range []eval.Language{eval.JavaScript, eval.Function, eval.JQ, eval.Schema} {
		if _, own := errors.AsType[*eval.Error](pool.Check(t.Context(), language, deep)); !own {
			t.Errorf("language %d: want the script's own error", language)
		}
	}
	healthy.check(t, pool, eval.JavaScript)
}

// startRunaways starts endless calls, and returns once the long lane is as full as they can make it.
func startRunaways(t *testing.T, pool *Pool, slots int, sources ...string) {
	ctx, cancel := context.WithCancel(t.Context())
	var calls sync.WaitGroup
	t.Cleanup(func() {
		cancel()
		calls.Wait()
	})
	for _, source := range sources {
		calls.Go(func() {
			if _, err := pool.Eval(ctx, eval.Request{Language: eval.JavaScript, Source: source}); !errors.Is(err, context.Canceled) {
				t.Errorf("a runaway ended with %v before it was cancelled", err)
			}
		})
	}
	waitFor(t, func() bool { return pool.long.slots.Held() == slots })
}

func waitFor(t *testing.T, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patient); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the condition never held")
		}
	}
}

func TestDistinctRunawaysLeaveRoomForQuickCalls(t *testing.T) {
	pool := newPool(t, Options{Processes: 4})
	var sources []string
	for i := range 6 {
		sources = append(sources, fmt.Sprintf("for (;;) %d", i))
	}
	startRunaways(t, pool, 2, sources...)
	// A stalled machine can make any call look long, and it then waits; so try until one is quick.
	waitFor(t, func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		got, err := pool.Eval(ctx, eval.Request{Language: eval.JavaScript, Source: healthy.source})
		return err == nil && string(got) == healthy.want
	})
}

func TestOneRunawaySourceLeavesRoomForLongCalls(t *testing.T) {
	pool := newPool(t, Options{Processes: 4})
	startRunaways(t, pool, 1, "for (;;);", "for (;;);", "for (;;);", "for (;;);")
	example{source: `for (const end = Date.now() + 400; Date.now() < end;); 'done'`, want: `"done"`}.check(t, pool, eval.JavaScript)
}

func TestWaitingDoesNotCountAgainstTheLimit(t *testing.T) {
	const timeout = 2 * time.Second
	pool := newPool(t, Options{Processes: 2, Timeout: timeout})
	leave, _ := pool.quick.tryEnter(t.Context(), program{})
	time.AfterFunc(timeout+100*time.Millisecond, leave)
	healthy.check(t, pool, eval.JavaScript)
}

func TestConcurrentCallsGetTheirOwnResults(t *testing.T) {
	pool := newPool(t, Options{})
	var calls sync.WaitGroup
	for i := range 100 {
		calls.Go(func() {
			example{source: fmt.Sprintf("$.n + %d", i%3), input: fmt.Sprintf(`{"n":%d}`, i), want: fmt.Sprint(i + i%3)}.check(t, pool, eval.JavaScript)
		})
	}
	calls.Wait()
	if len(pool.quick.shares)+len(pool.long.shares) > 0 {
		t.Error("a lane still remembers a program")
	}
}

// idleChild returns a child that has answered a call and is waiting for the next.
func idleChild(t *testing.T, pool *Pool) *process {
	waitFor(t, func() bool {
		healthy.check(t, pool, eval.JavaScript)
		return len(pool.idle) > 0
	})
	return pool.idle[len(pool.idle)-1]
}

func TestAChildKilledWhileIdleIsReplaced(t *testing.T) {
	pool := newPool(t, Options{})
	idleChild(t, pool).kill()
	healthy.check(t, pool, eval.JavaScript)
}

func TestAnIdleChildExpires(t *testing.T) {
	pool := newPool(t, Options{})
	child := idleChild(t, pool)
	pool.expire(child)
	if child.cmd.ProcessState == nil || len(pool.idle) > 0 {
		t.Error("the child is still there")
	}
}

func TestCloseEndsCallsAndChildren(t *testing.T) {
	pool := newPool(t, Options{})
	ended := make(chan error)
	go func() {
		_, err := pool.Eval(t.Context(), eval.Request{Language: eval.JQ, Source: `def f: f; f`, Input: jsonv.NewObject()})
		ended <- err
	}()
	waitFor(t, func() bool { return pool.long.slots.Held() == 1 })
	child := idleChild(t, pool)
	pool.Close()
	if err := <-ended; !errors.Is(err, errClosed) {
		t.Errorf("the running call got %v", err)
	}
	if child.cmd.ProcessState == nil {
		t.Error("the idle child is still running")
	}
	if err := pool.Check(t.Context(), eval.JQ, `.`); !errors.Is(err, errClosed) {
		t.Errorf("a later call got %v", err)
	}
}
