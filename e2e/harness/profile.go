package harness

import (
	"io"
	"net"
	"sync"
	"testing"
)

var profiledBinary = sync.OnceValues(func() (string, error) { return build("e2e/harness/profiled") })

// Profile returns the CPU profile, in pprof's format, of a node with [Options.Profiled] while a function runs.
// It leaves out the processes of scripts.
func (n *Node) Profile(t testing.TB, during func()) []byte {
	t.Helper()
	conn, err := net.Dial("tcp", n.profiler)
	if err != nil {
		t.Fatalf("reach the node's profiler: %v", err)
	}
	defer conn.Close()
	during()
	if err := conn.(*net.TCPConn).CloseWrite(); err != nil {
		t.Fatal(err)
	}
	profile, err := io.ReadAll(conn)
	if err != nil {
		t.Fatal(err)
	}
	return profile
}
