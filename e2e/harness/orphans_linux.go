package harness

import (
	"os"
	"os/exec"
	"syscall"
)

// tieToParent makes the child die with the test process, even if that panics or times out, and
// gives it a process group in which its own children can be found.
func tieToParent(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	cmd.SysProcAttr.Pdeathsig, cmd.SysProcAttr.Setpgid = syscall.SIGKILL, true
}

func killOrphans(leader *os.Process) {
	_ = syscall.Kill(-leader.Pid, syscall.SIGKILL) // usually there are none
}
