package realironic

import "syscall"

// dieWithParent keeps a test binary that panics or is killed from leaving an Ironic behind.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
