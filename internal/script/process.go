package script

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"time"

	"github.com/attacca-engine/attacca/internal/lang/eval"
)

const (
	startTimeout = 30 * time.Second
	// minReplyBytes lets an error message or an analysis through, however small results must be.
	minReplyBytes = 1 << 20
)

// The exit codes of a child that ends itself. driver.py uses them too.
const (
	exitMemoryLimit = 90
	exitAbandoned   = 91
)

// outOfMemory matches what the Go runtime says when the system's limit stops it first.
var outOfMemory = regexp.MustCompile(
	`out of memory|cannot allocate memory|failed to allocate|address space collisions|stack overflow|stack exceeds`)

// process is the parent's end of a child.
type process struct {
	cmd    *exec.Cmd
	stdin  io.Writer
	stdout *bufio.Reader
	stderr firstBytes
	reused bool
	expiry *time.Timer
}

type reply struct {
	tag  byte
	body []byte
	err  error
}

// startProcess returns a child that is ready for a request.
func startProcess(ctx context.Context, language eval.Language, options Options) (*process, error) {
	child := new(process)
	if err := child.launch(language, options); err != nil {
		return nil, fmt.Errorf("start a script process: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	greeted := child.exchange(nil, 0)
	select {
	case r := <-greeted:
		if r.err == nil {
			return child, nil
		}
		child.stop()
		return nil, fmt.Errorf("start a script process: %s: %w: %s", child.cmd.Path, r.err, child.stderr.firstLine())
	case <-ctx.Done():
		child.stop()
		<-greeted
		return nil, fmt.Errorf("start a script process: %w", context.Cause(ctx))
	}
}

func (p *process) launch(language eval.Language, options Options) error {
	settings, err := json.Marshal(options.limits())
	if err != nil {
		return err
	}
	if language == eval.Python {
		p.cmd = pythonCommand(options.Python)
	} else {
		self, err := executable()
		if err != nil {
			return err
		}
		p.cmd = &exec.Cmd{Path: self, Args: []string{"attacca-script"}}
	}
	p.cmd.Env = []string{childVariable + "=" + string(settings)}
	p.cmd.SysProcAttr = ownProcessGroup()
	p.cmd.Stderr = &p.stderr
	p.cmd.WaitDelay = time.Second // something that Python started may hold stderr open
	if p.stdin, err = p.cmd.StdinPipe(); err != nil {
		return err
	}
	stdout, err := p.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	p.stdout = bufio.NewReader(stdout)
	return p.cmd.Start()
}

// exchange sends a request, if there is one, and delivers the child's next frame.
func (p *process) exchange(request []byte, maxResultBytes int) <-chan reply {
	replied := make(chan reply, 1)
	go func() {
		var r reply
		if len(request) > 0 {
			_, r.err = p.stdin.Write(request)
		}
		if r.err == nil {
			r.tag, r.body, r.err = readFrame(p.stdout, int64(max(maxResultBytes, minReplyBytes)))
		}
		replied <- r
	}()
	return replied
}

// stop ends the child and waits for it.
func (p *process) stop() {
	p.kill()
	_ = p.cmd.Wait() // the status is in cmd.ProcessState
}

// causeOfDeath stops a child that broke off an exchange and says why it did.
func (p *process) causeOfDeath(options Options) error {
	p.stop()
	state := p.cmd.ProcessState
	switch {
	case state.ExitCode() == exitMemoryLimit, outOfMemory.Match(p.stderr.kept):
		return failure(eval.MemoryLimit, "the script needed more than its limit of %d MiB of memory (--script-memory)",
			options.MemoryBytes>>20)
	case state.ExitCode() == exitAbandoned:
		return timeLimitError(options.Timeout)
	case p.reused:
		return errStaleProcess
	default:
		return failure(eval.Thrown, "the script ended its interpreter (%v) %s", state, p.stderr.firstLine())
	}
}

// firstBytes keeps the start of a stream, which is where a crash gives its cause.
type firstBytes struct{ kept []byte }

func (f *firstBytes) Write(data []byte) (int, error) {
	const maxBytes = 1024
	f.kept = append(f.kept, data[:min(len(data), maxBytes-len(f.kept))]...)
	return len(data), nil
}

func (f *firstBytes) firstLine() []byte {
	line, _, _ := bytes.Cut(f.kept, []byte("\n"))
	return line
}
