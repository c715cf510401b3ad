package script

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/base/cache"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

const (
	analysisCacheBytes = 8 << 20
	// idleLifetime is how long an unused child keeps its memory.
	idleLifetime = time.Minute
)

var errClosed = errors.New("the script pool is closed")

// Pool evaluates scripts in child processes, which it starts when they are needed.
// It is safe for concurrent use.
type Pool struct {
	options     Options
	quick, long *limiter
	// checks is for compiling and for schemas, which a client waits for.
	checks   *limiter
	analyses *cache.Cache[program, *reads]

	closed    context.Context
	markClose context.CancelFunc
	calls     sync.WaitGroup

	mu   sync.Mutex
	idle []*process // the most recently used is last
}

// NewPool returns a pool with no process running yet.
func NewPool(options Options) *Pool {
	options = options.withDefaults()
	p := &Pool{
		options:  options,
		quick:    newLimiter((options.Processes + 1) / 2),
		long:     newLimiter(options.Processes / 2),
		checks:   newLimiter(2),
		analyses: cache.New[program, *reads](analysisCacheBytes),
	}
	p.closed, p.markClose = context.WithCancel(context.Background())
	return p
}

// Close fails the calls in progress and returns once every child has ended.
func (p *Pool) Close() {
	p.mu.Lock()
	p.markClose()
	p.mu.Unlock()
	p.calls.Wait()

	p.mu.Lock()
	defer p.mu.Unlock()
	for _, child := range p.idle {
		child.expiry.Stop()
		child.stop()
	}
	p.idle = nil
}

// Check compiles a source without running it. A fault of the source is an *Error.
func (p *Pool) Check(ctx context.Context, language eval.Language, source string) error {
	_, err := p.analyse(ctx, program{language, source})
	return err
}

// Detach returns an equal request whose Input is a jsonv.Raw of what the script can read, and so no longer depends
// on the caller. A fault of the script is an *Error.
func (p *Pool) Detach(ctx context.Context, request eval.Request) (eval.Request, error) {
	if request.Detached {
		return request, nil
	}
	input := request.Input
	if request.Language == eval.JavaScript || request.Language == eval.Function {
		read, err := p.analyse(ctx, program{request.Language, request.Source})
		if err != nil {
			return request, err
		}
		input = read.project(input)
	}
	encoded, err := jsonv.EncodeLimit(input, p.maxInputBytes())
	if err != nil {
		return request, failure(eval.MemoryLimit, "the script's input does not fit in a quarter of --script-memory: %v", err)
	}
	request.Input, request.Detached = jsonv.Raw(encoded), true
	return request, nil
}

// Eval returns the result as compact JSON. A fault of the script is an *Error.
func (p *Pool) Eval(ctx context.Context, request eval.Request) (jsonv.Raw, error) {
	request, err := p.Detach(ctx, request)
	if err != nil {
		return nil, err
	}
	result, err := p.call(ctx, opEval, program{request.Language, request.Source}, request.Input.(jsonv.Raw))
	if err == nil && request.Language == eval.Python {
		return normalisePythonResult(result, p.options.MaxResultBytes)
	}
	return result, err
}

// maxInputBytes leaves a child room to decode what it is sent.
func (p *Pool) maxInputBytes() int { return int(min(p.options.MemoryBytes/4, 1<<30)) }

// analyse compiles a program and reports which parts of its input it reads.
func (p *Pool) analyse(ctx context.Context, prog program) (*reads, error) {
	if read, ok := p.analyses.Get(prog); ok {
		return read, nil
	}
	reply, err := p.call(ctx, opCheck, prog, nil)
	if err != nil {
		return nil, err
	}
	read := new(reads)
	if err := json.Unmarshal(reply, read); err != nil {
		return nil, fmt.Errorf("read a script's analysis: %w", err)
	}
	const decodedBytesPerByte = 16
	if bytes := prog.bytes() + len(reply)*decodedBytesPerByte; bytes <= analysisCacheBytes {
		p.analyses.Put(prog, read, bytes)
	}
	return read, nil
}

// begin counts a call, so that Close waits for it.
func (p *Pool) begin() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed.Err() != nil {
		return errClosed
	}
	p.calls.Add(1)
	return nil
}

// takeIdle returns nil if no child is idle.
func (p *Pool) takeIdle() *process {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.idle) - 1
	if last < 0 {
		return nil
	}
	child := p.idle[last]
	p.idle = slices.Delete(p.idle, last, last+1)
	child.expiry.Stop()
	return child
}

func (p *Pool) keepIdle(child *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, child)
	if child.expiry == nil {
		child.expiry = time.AfterFunc(idleLifetime, func() { p.expire(child) })
	} else {
		child.expiry.Reset(idleLifetime)
	}
}

func (p *Pool) expire(child *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.Index(p.idle, child); i >= 0 {
		p.idle = slices.Delete(p.idle, i, i+1)
		child.stop()
	}
}
