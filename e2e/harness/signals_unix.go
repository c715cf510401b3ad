//go:build unix

package harness

import (
	"os"
	"syscall"
)

var stopSignal, continueSignal, terminateSignal os.Signal = syscall.SIGSTOP, syscall.SIGCONT, syscall.SIGTERM
