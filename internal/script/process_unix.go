//go:build unix

package script

import "syscall"

// longNiceness gives a long evaluation about a third of the weight of other work:
// enough to step aside, not so little that a busy node starves it past its limit.
const longNiceness = 5

// ownProcessGroup lets one signal reach a child and whatever it started.
func ownProcessGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func (p *process) kill() {
	_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL) // fails only if it has ended
}

// lowerPriority addresses the group because on Linux a process id names one thread.
func (p *process) lowerPriority() {
	_ = syscall.Setpriority(syscall.PRIO_PGRP, p.cmd.Process.Pid, longNiceness) // fails if it is lower already
}
