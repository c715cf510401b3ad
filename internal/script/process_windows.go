package script

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// ownProcessGroup keeps the console's Ctrl-C from a child while the server drains.
func ownProcessGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // fails only if it has ended
}

func (p *process) lowerPriority() {
	_ = p.cmd.Process.WithHandle(func(handle uintptr) {
		_ = windows.SetPriorityClass(windows.Handle(handle), windows.BELOW_NORMAL_PRIORITY_CLASS)
	})
}
