//go:build !linux

package harness

import (
	"os"
	"os/exec"
)

// Only Linux can tie a child's life to its parent's. Elsewhere a test's cleanup ends the child.

func tieToParent(*exec.Cmd) {}

func killOrphans(*os.Process) {}
