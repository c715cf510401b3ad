package wide

import (
	"os"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"github.com/attacca-engine/attacca/e2e/harness"
)

// used counts each process with all its descendants. The client is this process, with those that are not the server's.
func used(b *testing.B, node *harness.Node) usage {
	all, err := procfs.AllProcs()
	must(b, err)
	children, own := map[int][]int{}, map[int]time.Duration{}
	for _, process := range all {
		// A process's CPU clock has nanoseconds, and /proc only the hundredths in which it counts children that have ended.
		const processClock, tick = 2, 10 * time.Millisecond
		var clock unix.Timespec
		if stat, err := process.Stat(); err == nil && unix.ClockGettime(int32(^stat.PID<<3|processClock), &clock) == nil {
			children[stat.PPID] = append(children[stat.PPID], stat.PID)
			own[stat.PID] = time.Duration(clock.Nano()) + time.Duration(stat.CUTime+stat.CSTime)*tick
		}
	}
	var tree func(pid int) time.Duration
	tree = func(pid int) time.Duration {
		sum := own[pid]
		for _, child := range children[pid] {
			sum += tree(child)
		}
		return sum
	}
	return usage{server: tree(node.PID()), client: tree(os.Getpid()) - tree(node.PID())}
}
