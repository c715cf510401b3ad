package harness

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/base/testenv"
)

// shownLogBytes is how much of the end of a process's output a failed test prints.
const shownLogBytes = 16 << 10

// Process is a child that cannot outlive its test.
type Process struct {
	t      testing.TB
	cmd    *exec.Cmd
	output *syncBuffer
	exited chan struct{}
}

// Spawn starts cmd and collects its output, which is printed if the test fails.
func Spawn(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	output := new(syncBuffer)
	showOnFailure(t, cmd.String(), output)
	return spawn(t, cmd, output)
}

// Command prepares a call of the attacca binary that no ATTACCA_* variable of the caller affects.
func Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	return command(t, binary, args)
}

func command(t testing.TB, program func() (string, error), args []string) *exec.Cmd {
	t.Helper()
	path, err := program()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(path, args...)
	cmd.Dir = t.TempDir()
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "ATTACCA_") })
	return cmd
}

func spawn(t testing.TB, cmd *exec.Cmd, output *syncBuffer) *Process {
	t.Helper()
	cmd.Stdout, cmd.Stderr = output, output
	cmd.WaitDelay = time.Second // an orphan may hold the output open
	tieToParent(cmd)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	p := &Process{t: t, cmd: cmd, output: output, exited: make(chan struct{})}
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // the outcome is in cmd.ProcessState
		killOrphans(cmd.Process)
	}()
	t.Cleanup(p.Kill)
	return p
}

// Kill ends the process with SIGKILL, if it still runs, and waits until it is gone.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill()
	<-p.exited
}

// Signal sends a signal without waiting for its effect.
func (p *Process) Signal(signal os.Signal) {
	p.t.Helper()
	if signal == nil {
		testenv.Skip(p.t, "this system has no such signal")
	}
	if err := p.cmd.Process.Signal(signal); err != nil {
		p.t.Fatalf("send %v: %v", signal, err)
	}
}

// Stop freezes the process with SIGSTOP.
func (p *Process) Stop() { p.Signal(stopSignal) }

// Continue thaws a stopped process.
func (p *Process) Continue() { p.Signal(continueSignal) }

// Wait returns the exit code, which is -1 after a fatal signal. It fails the test after [Patience].
func (p *Process) Wait() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.t.Fatalf("%s still runs after %s", p.cmd, Patience)
	}
	return p.cmd.ProcessState.ExitCode()
}

// Running reports whether the process has not ended yet.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// PID returns the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Log returns the standard output and error so far. A node's log spans its restarts.
func (p *Process) Log() string { return p.output.String() }

func showOnFailure(t testing.TB, name string, output *syncBuffer) {
	t.Cleanup(func() {
		if text := output.String(); t.Failed() {
			t.Logf("output of %s:\n%s", name, text[max(0, len(text)-shownLogBytes):])
		}
	})
}

type syncBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *syncBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(data)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
