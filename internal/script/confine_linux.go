package script

import (
	"fmt"
	"os"
	"syscall"
)

// executable still names the running binary after an upgrade has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

// confine backs the watchdog with the kernel's limit, which also stops one huge
// allocation between two looks. It is best effort: the watchdog works without it.
func confine(memoryBytes int64) {
	// When the machine runs out of memory, the kernel takes a child before the server.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	_ = syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{})

	statm, _ := os.ReadFile("/proc/self/statm") // nothing scans if it cannot be read
	var pages uint64
	if _, err := fmt.Sscan(string(statm), &pages); err != nil {
		return
	}
	// Address space runs ahead of memory: the heap fragments, and each new thread reserves some.
	const slackBytes = 512 << 20
	limit := pages*uint64(os.Getpagesize()) + 2*uint64(memoryBytes) + slackBytes
	_ = syscall.Setrlimit(syscall.RLIMIT_AS, &syscall.Rlimit{Cur: limit, Max: limit})
}
