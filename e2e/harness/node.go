package harness

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// SecretKey is the --secret-key of every node on PostgreSQL, so that they read each other's secrets.
const SecretKey = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

// Options say how a node starts. The zero value is SQLite in a new folder.
type Options struct {
	DB   string   // a PostgreSQL URL
	Data string   // the data folder
	Args []string // further flags of attacca serve
	Env  []string // further NAME=value variables
	// Address is where a single node listens, in place of a free loopback port.
	Address string
	// Binary is another release's, in place of this checkout's.
	Binary string
	// Profiled starts a build of this checkout that has a profiler, for [Node.Profile].
	Profiled bool
}

// Node is an attacca server, and a client of its API. Its methods that start or end the process
// belong to the test's goroutine; the client is safe to share.
type Node struct {
	*Process
	*Client
	Data     string // the data folder
	t        testing.TB
	address  string
	profiler string
	options  Options
	output   *syncBuffer
	frozen   atomic.Bool
}

// Start starts a node on a free loopback port and waits until it listens.
func Start(t testing.TB, options Options) *Node {
	t.Helper()
	return StartCluster(t, 1, options)[0]
}

// StartCluster starts nodes at the same moment and waits until all listen.
func StartCluster(t testing.TB, size int, options Options) []*Node {
	t.Helper()
	nodes := make([]*Node, size)
	for i := range nodes {
		address := cmp.Or(options.Address, FreeAddress(t))
		nodes[i] = &Node{
			Client: NewClient(t, "http://"+address), Data: cmp.Or(options.Data, t.TempDir()),
			t: t, address: address, options: options, output: new(syncBuffer),
		}
		showOnFailure(t, "the node on "+address, nodes[i].output)
		nodes[i].launch()
	}
	for _, node := range nodes {
		node.awaitListening(0)
	}
	return nodes
}

// Restart kills the node if it still runs, and starts it again on the same port and data.
func (n *Node) Restart() {
	n.t.Helper()
	n.Kill()
	logged := len(n.Log())
	n.launch()
	n.awaitListening(logged)
}

// RestartOn is [Node.Restart] on a PostgreSQL database in place of the node's store.
func (n *Node) RestartOn(db string) {
	n.t.Helper()
	n.options.DB = db
	n.Restart()
}

// RestartAs is [Node.Restart] with another release's binary, or with this checkout's for "".
func (n *Node) RestartAs(binary string) {
	n.t.Helper()
	n.options.Binary = binary
	n.Restart()
}

// Stop freezes the node with SIGSTOP. Like a balancer that checks health, a [Proxy] sends it no new requests.
func (n *Node) Stop() {
	n.Process.Stop()
	n.frozen.Store(true)
}

// Continue thaws a stopped node.
func (n *Node) Continue() {
	n.Process.Continue()
	n.frozen.Store(false)
}

// Terminate sends SIGTERM. [Process.Wait] then returns the exit code.
func (n *Node) Terminate() { n.Signal(terminateSignal) }

func (n *Node) launch() {
	n.t.Helper()
	args := []string{"serve", "--listen", n.address, "--data", n.Data}
	if n.options.DB != "" {
		args = append(args, "--db", n.options.DB, "--secret-key", SecretKey)
	}
	program, variables := binary, n.options.Env
	if n.options.Binary != "" {
		program = func() (string, error) { return n.options.Binary, nil }
	}
	if n.options.Profiled {
		n.profiler = FreeAddress(n.t)
		program, variables = profiledBinary, append([]string{"PROFILER_ADDRESS=" + n.profiler}, variables...)
	}
	cmd := command(n.t, program, append(args, n.options.Args...))
	cmd.Env = append(cmd.Env, variables...)
	n.Process = spawn(n.t, cmd, n.output)
	n.frozen.Store(false)
}

func (n *Node) awaitListening(logOffset int) {
	n.t.Helper()
	Eventually(n.t, func() error {
		if !n.Running() {
			n.t.Fatalf("the node on %s exited with code %d as it started", n.address, n.Wait())
		}
		if !strings.Contains(n.Log()[logOffset:], "Attacca is listening on "+n.URL) {
			return errors.New("the node has not said that it listens")
		}
		return nil
	})
}

var takenPorts sync.Map

// FreeAddress returns a loopback host:port that nothing listens on. The port lies below the range
// that systems hand out by themselves, so no other socket takes it while its node is down.
func FreeAddress(t testing.TB) string {
	t.Helper()
	for range 100 {
		port := 10000 + rand.IntN(22000)
		if _, taken := takenPorts.LoadOrStore(port, true); taken {
			continue
		}
		if listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port)); err == nil {
			_ = listener.Close()
			return listener.Addr().String()
		}
	}
	t.Fatal("found no free loopback port")
	return ""
}
