package wide

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
)

const installed = "../../e2e/sdk/"

// officialSDK hands each call to a driver in another language, which also runs that SDK's worker.
// The driver connects to this process. It reads a line of JSON for each call, makes the call on a thread, and writes a line back.
type officialSDK struct {
	mu      sync.Mutex
	calls   *json.Encoder
	replies []chan driverReply
}

type driverReply struct {
	ID    int
	Value json.RawMessage
	Error string
}

func connectPython(b *testing.B, node *harness.Node) caller {
	return connectDriver(b, node, installed+"python/.venv/bin/python", "driver.py")
}

func connectJava(b *testing.B, node *harness.Node) caller {
	return connectDriver(b, node, installed+"java/target/jdk/bin/java", "-cp", installed+"java/target/dependency/*", "Driver.java")
}

func connectDriver(b *testing.B, node *harness.Node, program string, args ...string) caller {
	if _, err := os.Stat(program); err != nil {
		testenv.Missing(b, "the SDK is not installed: run e2e/sdk/install")
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(b, err)
	defer listener.Close()
	cmd := exec.Command(program, append(args, node.API(), fmt.Sprint(listener.Addr().(*net.TCPAddr).Port), fmt.Sprint(slots))...)
	// The SDKs take a server, keys and settings from these.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(strings.ToUpper(pair), "CONDUCTOR") })
	harness.Spawn(b, cmd)
	must(b, listener.SetDeadline(time.Now().Add(harness.Patience)))
	conn, err := listener.Accept()
	must(b, err)
	b.Cleanup(func() { conn.Close() })
	c := &officialSDK{calls: json.NewEncoder(conn)}
	go func() {
		for lines := json.NewDecoder(conn); ; {
			var reply driverReply
			if lines.Decode(&reply) != nil {
				return // the calls under way time out
			}
			c.mu.Lock()
			c.replies[reply.ID] <- reply
			c.mu.Unlock()
		}
	}()
	return c
}

func (c *officialSDK) call(ctx context.Context, request object, value any) error {
	replied := make(chan driverReply, 1)
	c.mu.Lock()
	err := c.calls.Encode(with(request, "id", len(c.replies)))
	c.replies = append(c.replies, replied)
	if c.mu.Unlock(); err != nil {
		return err
	}
	select {
	case reply := <-replied:
		if reply.Error != "" {
			return errors.New(reply.Error)
		}
		return json.Unmarshal(reply.Value, value)
	case <-ctx.Done():
		return fmt.Errorf("the driver did not answer %v: %w", request, context.Cause(ctx))
	}
}

func (c *officialSDK) run(ctx context.Context, workflow string, n int, data *payload) (output any, err error) {
	err = c.call(ctx, object{"call": "run", "subject": workflow, "n": n, "file": data.file}, &output)
	return output, err
}

func (c *officialSDK) read(ctx context.Context, id string) (outputs []any, err error) {
	err = c.call(ctx, object{"call": "read", "subject": id}, &outputs)
	return outputs, err
}

func (c *officialSDK) search(ctx context.Context, query string) (ids []string, err error) {
	err = c.call(ctx, object{"call": "search", "subject": query}, &ids)
	return ids, err
}
