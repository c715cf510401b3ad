//go:build unix

package main

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

const beMain = "ATTACCA_TEST_BE_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(beMain) != "" {
		main()
	}
	os.Exit(m.Run())
}

func attacca(t *testing.T, args ...string) (*exec.Cmd, *strings.Builder) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	stderr := new(strings.Builder)
	cmd.Env, cmd.Stderr = append(os.Environ(), beMain+"=1"), stderr
	return cmd, stderr
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestASignalDrainsTheServer(t *testing.T) {
	for _, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGINT} {
		cmd, stderr := attacca(t, "serve", "--listen=127.0.0.1:0", "--data", t.TempDir())
		stdout, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		_, err = bufio.NewReader(stdout).ReadString('\n')
		must(t, err)
		must(t, cmd.Process.Signal(signal))
		if err := cmd.Wait(); err != nil {
			t.Errorf("after %v: %v\n%s", signal, err, stderr)
		}
	}
}

func TestASecondSignalExitsAtOnce(t *testing.T) {
	cmd, stderr := attacca(t, "validate", "-") // waits for the end of its input, which never comes
	stdin, err := cmd.StdinPipe()
	must(t, err)
	must(t, cmd.Start())
	_, err = stdin.Write(make([]byte, 2<<20)) // more than a pipe holds, so the command has begun
	must(t, err)
	go func() {
		for cmd.Process.Signal(syscall.SIGTERM) == nil { // signals that come close together merge
			time.Sleep(10 * time.Millisecond)
		}
	}()
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(stderr.String(), "second signal") {
		t.Errorf("got %v\n%s", err, stderr)
	}
}
