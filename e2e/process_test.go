package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
)

const oneStepWorkflow = `{"name": "order", "tasks": [{"name": "pack", "taskReferenceName": "pack"}]}`

func TestSIGTERMDrains(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	node.Register(oneStepWorkflow)
	address := strings.TrimPrefix(node.URL, "http://")
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(harness.Patience))
	replies := bufio.NewReader(conn)

	// "100 Continue" shows that the request is being served when the signal comes.
	const body = `{"name": "order"}`
	exchange(t, conn, replies, http.StatusContinue, fmt.Sprintf("POST /api/workflow HTTP/1.1\r\nHost: %s\r\n"+
		"Content-Type: application/json\r\nContent-Length: %d\r\nExpect: 100-continue\r\n\r\n", address, len(body)))
	node.Terminate()
	harness.Eventually(t, func() error {
		if node.Call(http.MethodGet, "/version", nil, nil) == nil {
			return errors.New("the server still takes new requests")
		}
		return nil
	})
	id := exchange(t, conn, replies, http.StatusOK, body)
	if code := node.Wait(); code != 0 {
		t.Errorf("exit code %d, want 0", code)
	}

	node.Restart()
	if task := node.AwaitTask("pack"); task.WorkflowInstanceID != id {
		t.Errorf("want a task of run %s, got %+v", id, task)
	}
}

func exchange(t *testing.T, conn net.Conn, replies *bufio.Reader, wantStatus int, sent string) string {
	t.Helper()
	if _, err := io.WriteString(conn, sent); err != nil {
		t.Fatal(err)
	}
	response, err := http.ReadResponse(replies, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != wantStatus {
		t.Fatalf("want status %d, got %d: %s, %v", wantStatus, response.StatusCode, body, err)
	}
	return string(body)
}

func TestASecondServerOnTheSameFolderIsRefused(t *testing.T) {
	t.Parallel()
	first := harness.Start(t, harness.Options{})
	wantRefusal(t, first.Data, "serve", "--listen", "127.0.0.1:0", "--data", first.Data)
	first.Register(oneStepWorkflow)
	first.MustStart("order", nil)
}

func TestListeningBeyondLoopbackNeedsNoAuth(t *testing.T) {
	t.Parallel()
	// The test holds the port, so a server that tried to bind first would complain of that instead.
	held, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	_, port, _ := net.SplitHostPort(held.Addr().String())
	for _, host := range []string{"0.0.0.0", "::", ""} {
		wantRefusal(t, "--no-auth", "serve", "--listen", net.JoinHostPort(host, port))
	}
}

func wantRefusal(t *testing.T, naming string, args ...string) {
	t.Helper()
	refused := harness.Spawn(t, harness.Command(t, args...))
	if code := refused.Wait(); code <= 0 || !strings.Contains(refused.Log(), naming) {
		t.Errorf("attacca %v: want a refusal that names %s, got exit code %d", args, naming, code)
	}
}
