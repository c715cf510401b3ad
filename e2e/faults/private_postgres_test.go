//go:build unix

package faults

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
)

// privatePostgres is a server that a test may crash.
type privatePostgres struct {
	t                     *testing.T
	bin, home, host, port string
	address, url          string
	owner                 *syscall.Credential
	process               *harness.Process
}

func newPrivatePostgres(t *testing.T) *privatePostgres {
	return newPostgresAt(t, harness.FreeAddress(t))
}

func newPostgresAt(t *testing.T, address string) *privatePostgres {
	return newPostgresBy(t, address, "initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
}

func (p *privatePostgres) addStandby() *privatePostgres {
	return p.addStandbyAt(harness.FreeAddress(p.t))
}

// addStandbyAt starts a copy of the server, for which its commits then wait.
func (p *privatePostgres) addStandbyAt(address string) *privatePostgres {
	standby := newPostgresBy(p.t, address, "pg_basebackup", "--dbname="+p.url, "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
	pgtest.Exec(p.t, p.url, "ALTER SYSTEM SET synchronous_standby_names = '*'")
	pgtest.Exec(p.t, p.url, "SELECT pg_reload_conf()")
	harness.Eventually(p.t, func() error { return p.finds("SELECT FROM pg_stat_replication WHERE sync_state = 'sync'") })
	return standby
}

func (p *privatePostgres) promote() { pgtest.Exec(p.t, p.url, "SELECT pg_promote()") }

// finds fails unless a query has a row.
func (p *privatePostgres) finds(query string) error {
	conn, err := pgx.Connect(p.t.Context(), p.url)
	if err != nil {
		return err
	}
	defer conn.Close(p.t.Context())
	if err := conn.QueryRow(p.t.Context(), query).Scan(); err != nil {
		return fmt.Errorf("%s: %w", query, err)
	}
	return nil
}

func urlOf(addresses ...string) string {
	return "postgres://postgres@" + strings.Join(addresses, ",") + "/postgres?sslmode=disable"
}

// newPostgresBy starts a server on the folder that a program makes.
func newPostgresBy(t *testing.T, address, program string, args ...string) *privatePostgres {
	p := &privatePostgres{t: t, bin: testenv.Need(t, "ATTACCA_TEST_PG_BIN"), address: address}
	p.host, p.port, _ = net.SplitHostPort(p.address)
	p.url = urlOf(p.address)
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
	if code := harness.Spawn(t, p.command(program, args...)).Wait(); code != 0 {
		t.Fatalf("%s exited with code %d", program, code)
	}
	check(t, os.WriteFile(filepath.Join(p.home, "data", "pg_hba.conf"), []byte("host all all all trust\nhost replication all all trust\n"), 0o600))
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
	process := harness.Spawn(p.t, p.command("postgres", "-p", p.port, "--listen_addresses="+p.host, "--unix_socket_directories=",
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
