//go:build !linux

package script

import "os"

func executable() (string, error) { return os.Executable() }

// confine leaves the memory limit to the watchdog.
func confine(int64) {}
