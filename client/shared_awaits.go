package client

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/model"
)

const (
	maxRunsPerAwait = 1000
	// Calls gather for the next request while awaitLines others are under way that are younger than youngLine, as one is likely to return soon.
	awaitLines, youngLine = 2, 50 * time.Millisecond
	// awaitPatience is how long they wait for that. Then they get a further one, up to maxAwaitLines besides those that are full.
	awaitPatience = 10 * time.Millisecond
	maxAwaitLines = 8
)

// awaits shares requests among the calls of Await. A request returns when one of its runs ends, and the next asks for the rest
// and for those that have come meanwhile.
type awaits struct {
	client *Client

	mu      sync.Mutex
	unasked []*awaited
	lines   []*awaitLine
	// gathering is true while a goroutine is about to ask for the unasked, and overdue is set while they wait for a line.
	gathering bool
	overdue   *time.Timer
}

// awaited is one call.
type awaited struct {
	ctx context.Context
	id  string
	// line is nil while it is unasked.
	line *awaitLine
	gone bool
	done chan struct{}
	end  model.RunEnd
	err  error
}

// awaitLine is one request. callers counts those of its calls that have not gone.
type awaitLine struct {
	calls   []*awaited
	callers int
	cancel  context.CancelFunc
	began   time.Time
}

func (l *awaitLine) full() bool { return len(l.calls) == maxRunsPerAwait }

func (as *awaits) await(ctx context.Context, id string) (model.RunEnd, error) {
	call := &awaited{ctx: ctx, id: id, done: make(chan struct{})}
	as.mu.Lock()
	as.unasked = append(as.unasked, call)
	as.dispatch()
	as.mu.Unlock()
	select {
	case <-call.done:
		return call.end, call.err
	case <-ctx.Done():
	}
	as.mu.Lock()
	defer as.mu.Unlock()
	call.gone = true
	if line := call.line; line != nil {
		if line.callers--; line.callers == 0 {
			line.cancel()
		}
	}
	return model.RunEnd{}, ctx.Err()
}

// dispatch sees to it that the unasked are asked for. It needs the lock.
func (as *awaits) dispatch() {
	switch {
	case as.gathering || len(as.unasked) == 0:
	case len(as.unasked) >= maxRunsPerAwait || as.hasFreeLine():
		as.open()
	case as.overdue == nil:
		as.overdue = time.AfterFunc(awaitPatience, as.makeRoom)
	}
}

func (as *awaits) hasFreeLine() bool {
	lines, young := as.withRoom(), 0
	for _, line := range lines {
		if time.Since(line.began) < youngLine {
			young++
		}
	}
	return young < awaitLines && len(lines) < maxAwaitLines
}

func (as *awaits) withRoom() []*awaitLine {
	return slices.DeleteFunc(slices.Clone(as.lines), (*awaitLine).full)
}

func (as *awaits) open() {
	as.gathering = true
	go as.ask()
}

// makeRoom asks for the calls that have waited too long. If there are too many requests, it merges all but the largest into theirs.
func (as *awaits) makeRoom() {
	as.mu.Lock()
	defer as.mu.Unlock()
	as.overdue = nil
	if as.gathering || len(as.unasked) == 0 {
		return
	}
	if lines := as.withRoom(); len(lines) >= maxAwaitLines {
		slices.SortFunc(lines, func(a, b *awaitLine) int { return b.callers - a.callers })
		for _, line := range lines[1:] {
			as.hangUp(line)
		}
	}
	as.open()
}

// hangUp ends a request, and leaves its calls for the next. It needs the lock.
func (as *awaits) hangUp(line *awaitLine) {
	line.cancel()
	as.lines = slices.DeleteFunc(as.lines, func(other *awaitLine) bool { return other == line })
	for _, call := range line.calls {
		call.line = nil
	}
	as.unasked, line.calls = append(as.unasked, line.calls...), nil
}

func (as *awaits) ask() {
	runtime.Gosched() // callers that are ready to run join in
	ctx, line, ids := as.take()
	if line == nil {
		return
	}
	ends, err := as.client.awaitAny(ctx, ids)
	if len(ids) > 1 {
		err = sharedFailure(err)
	}
	byID := make(map[string]model.RunEnd, len(ends))
	for _, end := range ends {
		byID[end.WorkflowID] = end
	}
	as.mu.Lock()
	defer as.mu.Unlock()
	line.calls = slices.DeleteFunc(line.calls, func(call *awaited) bool {
		end, ended := byID[call.id]
		if call.gone || !ended && err == nil {
			return call.gone
		}
		call.end, call.err, call.line = end, err, nil
		close(call.done)
		return true
	})
	as.hangUp(line)
	as.dispatch()
}

// take makes a request of the unasked, if any are left.
func (as *awaits) take() (ctx context.Context, line *awaitLine, ids []string) {
	as.mu.Lock()
	defer as.mu.Unlock()
	defer as.dispatch()
	if as.overdue != nil {
		as.overdue.Stop()
	}
	calls := slices.DeleteFunc(as.unasked, func(call *awaited) bool { return call.gone })
	count := min(len(calls), maxRunsPerAwait)
	as.unasked, as.gathering, as.overdue = slices.Clone(calls[count:]), false, nil
	if count == 0 {
		return nil, nil, nil
	}
	ctx = context.Background()
	if count == 1 {
		ctx = context.WithoutCancel(calls[0].ctx)
	}
	line = &awaitLine{calls: calls[:count], callers: count, began: time.Now()}
	ctx, line.cancel = context.WithCancel(ctx)
	for _, call := range line.calls {
		call.line, ids = line, append(ids, call.id)
	}
	as.lines = append(as.lines, line)
	return ctx, line, ids
}
