//go:build unix

package rollout

import (
	"os/exec"
	"syscall"
)

// cancelChildrenToo gives a command a process group of its own, and ends the whole
// group when the command is cancelled. Otherwise a script's drain would run on after its timeout.
func cancelChildrenToo(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
