package realironic

import (
	"cmp"
	"context"
	_ "embed"
	"os"
	"os/exec"
	"runtime"
)

//go:embed launch.py
var launcher string

func python() string {
	// Debian's packages are visible only to Debian's interpreter, which PATH may not find first.
	return cmp.Or(os.Getenv("IRONIC_TEST_PYTHON"), "/usr/bin/python3")
}

func pythonCommand(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, python(), args...)
	cmd.SysProcAttr = dieWithParent()
	// A proxy on loopback, or eventlet's own resolver, would get around the launcher's guard.
	cmd.Env = append(os.Environ(), "no_proxy=*", "NO_PROXY=*", "EVENTLET_NO_GREENDNS=yes")
	return cmd
}

// process is a running child. Ending the context that its command was made with kills it.
type process struct {
	exited chan struct{}
	err    error // Valid once exited is closed.
}

func startProcess(cmd *exec.Cmd) (*process, error) {
	p := &process{exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux sends the parent-death signal when the starting thread ends, so keep that thread.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.exited)
		err := cmd.Start()
		started <- err
		if err == nil {
			p.err = cmd.Wait()
		}
	}()
	return p, <-started
}
