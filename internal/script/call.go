package script

import (
	"context"
	"encoding/binary"
	"errors"
	"time"

	"github.com/attacca-engine/attacca/internal/lang/eval"
)

// longAfter is when an evaluation stops counting as quick.
const longAfter = 250 * time.Millisecond

var (
	errNoLongSlot   = errors.New("no slot for a long evaluation")
	errStaleProcess = errors.New("a reused script process had ended")
)

// call is one request on its way through the pool's limiters.
//
// It starts with a quick slot, or one for checks. If it is still running after longAfter it moves
// to a long slot at a lower priority, so that slow scripts never hold the
// slots that quick ones need. If none is free it is stopped and starts
// again there, which is safe because it has no effects. Python may have
// effects, so it starts in a long slot and runs once.
type call struct {
	pool    *Pool
	program program
	request []byte
	limiter *limiter
	leave   func()
}

func (p *Pool) call(ctx context.Context, op byte, prog program, input []byte) ([]byte, error) {
	if prog.language == eval.Python && p.options.Python == "" {
		return nil, failure(eval.Thrown, "Python scripts are off: start the server with --python and an interpreter's path")
	}
	if len(prog.source) > p.maxInputBytes() {
		return nil, failure(eval.MemoryLimit, "the script's source does not fit in a quarter of --script-memory")
	}
	if err := p.begin(); err != nil {
		return nil, err
	}
	defer p.calls.Done()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(p.closed, func() { cancel(errClosed) })()

	c := call{pool: p, program: prog, request: encodeRequest(op, prog, input), limiter: p.quick}
	if p.options.Now != nil && prog.language != eval.Python {
		c.request = append(appendFrame(nil, setClock, binary.BigEndian.AppendUint64(nil, uint64(p.options.Now()))), c.request...)
	}
	switch {
	case prog.language == eval.Python:
		c.limiter = p.long
	case prog.language == eval.Schema || op != opEval:
		c.limiter = p.checks
	}
	for reuse := prog.language != eval.Python; ; reuse = false {
		reply, err := c.attempt(ctx, reuse)
		switch {
		case errors.Is(err, errNoLongSlot):
			c.limiter = p.long
		case !errors.Is(err, errStaleProcess):
			return reply, err
		}
	}
}

func (c *call) attempt(ctx context.Context, reuse bool) (reply []byte, err error) {
	if c.leave, err = c.limiter.enter(ctx, c.program); err != nil {
		return nil, err
	}
	defer func() { c.leave() }()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	var child *process
	if reuse {
		child = c.pool.takeIdle()
	}
	if child == nil {
		if child, err = startProcess(ctx, c.program.language, c.pool.options); err != nil {
			return nil, err
		}
	}
	return c.supervise(ctx, child)
}

// supervise runs the request in child, which it then stops or hands back.
func (c *call) supervise(ctx context.Context, child *process) ([]byte, error) {
	options := c.pool.options
	replied := child.exchange(c.request, options.MaxResultBytes)
	deadline := time.Now().Add(options.Timeout)
	timer := time.NewTimer(min(longAfter, options.Timeout))
	defer timer.Stop()
	abandon := func(err error) error {
		child.stop()
		<-replied
		return err
	}
	for {
		select {
		case r := <-replied:
			return c.finish(child, r)
		case <-ctx.Done():
			return nil, abandon(context.Cause(ctx))
		case <-timer.C:
			left := time.Until(deadline)
			if left <= 0 {
				return nil, abandon(timeLimitError(options.Timeout))
			}
			if !c.moveToLong(ctx) {
				return nil, abandon(errNoLongSlot)
			}
			child.lowerPriority()
			timer.Reset(left)
		}
	}
}

func (c *call) moveToLong(ctx context.Context) bool {
	if c.limiter == c.pool.long {
		return true
	}
	leave, ok := c.pool.long.tryEnter(ctx, c.program)
	if ok {
		c.leave()
		c.limiter, c.leave = c.pool.long, leave
	}
	return ok
}

func (c *call) finish(child *process, r reply) ([]byte, error) {
	if r.err != nil {
		return nil, child.causeOfDeath(c.pool.options)
	}
	// A child in a long slot may have a lowered priority, which cannot be raised again.
	if c.limiter == c.pool.long {
		child.stop()
	} else {
		child.reused = true
		c.pool.keepIdle(child)
	}
	if r.tag != replyOK {
		return nil, failure(eval.ErrorKind(r.tag), "%s", r.body)
	}
	return r.body, nil
}

func timeLimitError(timeout time.Duration) *eval.Error {
	return failure(eval.TimeLimit, "the script ran for longer than its limit of %v (--script-timeout)", timeout)
}
