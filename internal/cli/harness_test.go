package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/cli"
	"github.com/attacca-engine/attacca/model"
)

// patience is only spent by a test that fails.
const patience = time.Minute

// stream is output that a test reads while a command writes it.
type stream struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *stream) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// command is one use of the command line, running or done.
type command struct {
	t              *testing.T
	args           []string
	stdout, stderr stream
	interrupt      context.CancelFunc
	done           chan struct{}
	code           int
}

func launch(t *testing.T, args ...string) *command {
	ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
	c := &command{t: t, args: args, interrupt: cancel, done: make(chan struct{})}
	go func() {
		defer close(c.done)
		c.code = cli.Main(ctx, args, strings.NewReader(""), &c.stdout, &c.stderr)
	}()
	t.Cleanup(func() { cancel(); <-c.done })
	return c
}

func (c *command) output() string { return c.stdout.String() + c.stderr.String() }

// exits waits for the end, and checks the exit code and that the output matches each pattern.
func (c *command) exits(code int, patterns ...string) *command {
	c.t.Helper()
	if <-c.done; c.code != code {
		c.t.Fatalf("%q exits with %d; want %d\n%s", c.args, c.code, code, c.output())
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(c.output()) {
			c.t.Errorf("%q does not print %s\n%s", c.args, pattern, c.output())
		}
	}
	return c
}

// prints waits for output that matches, and returns the pattern's groups.
func (c *command) prints(pattern string) []string {
	c.t.Helper()
	for ended := false; ; {
		if match := regexp.MustCompile("(?m)" + pattern).FindStringSubmatch(c.output()); match != nil {
			return match[1:]
		}
		if ended {
			c.t.Fatalf("%q ends without printing %s\n%s", c.args, pattern, c.output())
		}
		select {
		case <-c.done:
			ended = true
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func (c *command) decode(into any) {
	c.t.Helper()
	if err := json.Unmarshal([]byte(c.stdout.String()), into); err != nil {
		c.t.Fatalf("%q does not print JSON: %v\n%s", c.args, err, c.output())
	}
}

// node is a real server, started by the serve command.
type node struct {
	*command
	url, data string
}

func serve(t *testing.T, flags ...string) *node {
	t.Helper()
	return serveFrom(t, t.TempDir(), flags...)
}

func serveFrom(t *testing.T, data string, flags ...string) *node {
	t.Helper()
	c := launch(t, append([]string{"serve", "--listen=127.0.0.1:0", "--data", data}, flags...)...)
	return &node{command: c, data: data, url: c.prints(`^Attacca is listening on (http://127\.0\.0\.1:\d+)\n`)[0]}
}

func (n *node) stop() {
	n.t.Helper()
	n.interrupt()
	n.exits(0)
}

// call launches a command that talks to the node.
func (n *node) call(args ...string) *command { return launch(n.t, append(args, "--server", n.url)...) }

func (n *node) apply(definitions string) {
	n.t.Helper()
	n.call("apply", write(n.t, "definitions.yaml", definitions)).exits(0)
}

func (n *node) start(args ...string) string {
	n.t.Helper()
	return strings.TrimSpace(n.call(append([]string{"start"}, args...)...).exits(0).stdout.String())
}

func (n *node) get(id string) *model.Workflow {
	n.t.Helper()
	var run model.Workflow
	n.call("get", id, "--json").exits(0).decode(&run)
	return &run
}

// expect waits until a run reads as "STATUS ref:STATUS ...", and returns it.
func (n *node) expect(id, want string) *model.Workflow {
	n.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		run := n.get(id)
		got := string(run.Status)
		for _, task := range run.Tasks {
			got += " " + task.ReferenceTaskName + ":" + string(task.Status)
		}
		if got == want {
			return run
		}
		if time.Now().After(deadline) {
			n.t.Fatalf("the run is %s; want %s", got, want)
		}
	}
}

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func equal[T comparable](t *testing.T, about string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v; want %v", about, got, want)
	}
}
