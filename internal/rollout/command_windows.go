package rollout

import (
	"os/exec"
	"strconv"
)

// cancelChildrenToo ends a cancelled command's whole tree of processes. Otherwise a script's drain would run on after its timeout.
func cancelChildrenToo(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() //nolint:gosec,noctx // The context has ended by now.
	}
}
