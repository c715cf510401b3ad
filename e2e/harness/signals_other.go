//go:build !unix

package harness

import "os"

var stopSignal, continueSignal, terminateSignal os.Signal
