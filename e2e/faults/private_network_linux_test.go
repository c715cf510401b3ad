package faults

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
)

const insideVariable = "ATTACCA_TEST_IN_PRIVATE_NETWORK"

// privateNetwork is a star of network namespaces, with the test as its router. It has no link to the machine's own network.
type privateNetwork struct {
	t     *testing.T
	hosts int
}

// inPrivateNetwork runs the calling test again, in a process with a network namespace of its own, and there calls the function.
func inPrivateNetwork(t *testing.T, test func(*privateNetwork)) {
	if os.Getenv(insideVariable) != "" {
		n := &privateNetwork{t: t}
		n.run("ip", "link set lo up")
		n.run("nft", "add table ip faults; add chain ip faults between { type filter hook forward priority 0; }")
		check(t, os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("1"), 0))
		test(n)
		return
	}
	t.Parallel()
	testenv.Need(t, "ATTACCA_TEST_PG_BIN")
	for _, program := range []string{"ip", "nft"} {
		if _, err := exec.LookPath(program); err != nil {
			testenv.Missing(t, "install the packages iproute2 and nftables")
		}
	}
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$", fmt.Sprint("-seed=", *seed), fmt.Sprint("-rounds=", *rounds))
	cmd.Env = append(os.Environ(), insideVariable+"=1", "ATTACCA_TEST_BINARY="+harness.Binary(t))
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET}
	output, err := cmd.CombinedOutput()
	if errors.Is(err, os.ErrPermission) {
		testenv.Skip(t, "making a network namespace needs root")
	}
	if t.Logf("%s", output); err != nil {
		t.Error(err)
	}
}

// run gives a program its commands on standard input.
func (n *privateNetwork) run(program, commands string, args ...any) {
	n.t.Helper()
	cmd := exec.Command(program, map[string]string{"ip": "-batch", "nft": "-f"}[program], "-")
	cmd.Stdin = strings.NewReader(fmt.Sprintf(commands, args...) + "\n")
	if output, err := cmd.CombinedOutput(); err != nil {
		n.t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

// host makes a namespace with an address. The processes that start begins live there.
func (n *privateNetwork) host(start func(ip string)) {
	n.hosts++
	runtime.LockOSThread()
	router, err := os.Open("/proc/thread-self/ns/net")
	check(n.t, err)
	defer router.Close()
	enter := func(namespace *os.File) { check(n.t, unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET)) }
	check(n.t, unix.Unshare(unix.CLONE_NEWNET))
	own, err := os.Open("/proc/thread-self/ns/net")
	check(n.t, err)
	defer own.Close()

	n.run("ip", `link set lo up
		link add eth0 type veth peer name host%[1]d netns /proc/%[2]d/fd/%[3]d
		address add 10.0.%[1]d.2/24 dev eth0
		link set eth0 up
		route add default via 10.0.%[1]d.1`, n.hosts, os.Getpid(), router.Fd())
	enter(router)
	n.run("ip", "address add 10.0.%[1]d.1/24 dev host%[1]d\nlink set host%[1]d up", n.hosts)
	enter(own)
	start(fmt.Sprintf("10.0.%d.2", n.hosts))
	enter(router)
	runtime.UnlockOSThread()
}

// cut silently drops what a host sends to some others. The test itself still reaches them all.
func (n *privateNetwork) cut(from string, to ...string) {
	n.run("nft", "add rule ip faults between ip saddr %s ip daddr { %s } drop", from, strings.Join(to, ", "))
}

// part cuts both ways.
func (n *privateNetwork) part(one string, others ...string) {
	for _, other := range others {
		n.cut(one, other)
		n.cut(other, one)
	}
}

func (n *privateNetwork) lose(percent int) {
	n.run("nft", "add rule ip faults between numgen random mod 100 < %d drop", percent)
}

func (n *privateNetwork) heal() { n.run("nft", "flush chain ip faults between") }
