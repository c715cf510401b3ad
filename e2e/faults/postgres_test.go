//go:build unix

package faults

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/attacca-engine/attacca/e2e/harness"
)

func TestACrashOfPostgresLosesNothing(t *testing.T) {
	t.Parallel()
	db := newPrivatePostgres(t)
	c := startCluster(t, db.url)
	held := holdRun(t, c.nodes[0].Client)
	for range 3 * *rounds {
		c.awaitMoment()
		db.crash()
		db.start()
	}

	c.awaitMoment()
	db.crash()
	for _, node := range c.nodes {
		_, err := node.Workflow(held.task.WorkflowInstanceID)
		wantRetryLater(t, err)
	}
	// A node that was committing holds its writes back until it learns the outcome, or gives up on that.
	race(t, c.nodes, func(node *harness.Node) error {
		_, err := node.StartWorkflow("sequence", map[string]any{"n": 0})
		wantRetryLater(t, err)
		wantRetryLater(t, held.report(node.Client, "refused"))
		return nil
	})
	for _, node := range c.nodes {
		awaitHealth(t, node, http.StatusServiceUnavailable)
	}
	db.start()
	for _, node := range c.nodes {
		awaitHealth(t, node, http.StatusOK)
	}
	held.finish(c.nodes[1].Client, "accepted")
	c.awaitMoment()
	c.Finish()
}

// privatePostgres is a server that a test may crash.
type privatePostgres struct {
	t                    *testing.T
	bin, home, port, url string
	owner                *syscall.Credential
	process              *harness.Process
}

func newPrivatePostgres(t *testing.T) *privatePostgres {
	p := &privatePostgres{t: t, bin: harness.NeedEnv(t, "ATTACCA_TEST_PG_BIN")}
	address := harness.FreeAddress(t)
	_, p.port, _ = net.SplitHostPort(address)
	p.url = "postgres://postgres@" + address + "/postgres?sslmode=disable"
	var err error
	p.home, err = os.MkdirTemp("", "attacca-postgres-") // another user cannot enter t.TempDir
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(p.home)) })
	if os.Geteuid() == 0 { // PostgreSQL will not run as root
		account, err := user.Lookup("postgres")
		check(t, err)
		uid, _ := strconv.Atoi(account.Uid)
		gid, _ := strconv.Atoi(account.Gid)
		p.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		check(t, os.Chown(p.home, uid, gid))
	}
	initdb := p.command("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
	if code := harness.Spawn(t, initdb).Wait(); code != 0 {
		t.Fatalf("initdb exited with code %d", code)
	}
	p.start()
	return p
}

func (p *privatePostgres) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(p.bin, name), append([]string{"-D", "data"}, args...)...)
	cmd.Dir, cmd.SysProcAttr = p.home, &syscall.SysProcAttr{Credential: p.owner}
	return cmd
}

// start configures a server that forgets the last seconds in a crash, unless a transaction asks for more.
// Only processes die here, so the disk's own cache need not be flushed.
func (p *privatePostgres) start() {
	process := harness.Spawn(p.t, p.command("postgres", "-p", p.port, "--listen_addresses=127.0.0.1", "--unix_socket_directories=",
		"--synchronous_commit=off", "--wal_writer_delay=10s", "--fsync=off", "--shared_buffers=32MB"))
	p.process = process
	p.t.Cleanup(func() { stopImmediately(process) }) // SIGKILL would leave its shared memory behind
	harness.Eventually(p.t, func() error {
		conn, err := pgx.Connect(p.t.Context(), p.url)
		if err != nil {
			time.Sleep(50 * time.Millisecond)
			return err
		}
		return conn.Close(p.t.Context())
	})
}

func (p *privatePostgres) crash() { stopImmediately(p.process) }

// stopImmediately sends the signal of pg_ctl's immediate mode.
func stopImmediately(server *harness.Process) {
	if server.Running() {
		server.Signal(syscall.SIGQUIT)
		server.Wait()
	}
}
