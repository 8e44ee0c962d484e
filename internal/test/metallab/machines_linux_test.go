package metallab_test

import (
	"os"
	"os/exec"
	"runtime"

	"golang.org/x/sys/unix"
)

// machine is one of the lab's network namespaces. The tests and Terraform run in another, at deskIP.
type machine string

const (
	bootstrapHost machine = ""
	bmcs          machine = "-bmc"
	// neighbour is on the provisioning network and on the BMCs'.
	neighbour machine = "-neighbour"
	// impostor has the bootstrap host's address, on the bridge br2.
	impostor machine = "-impostor"
)

func (m machine) namespace() string { return os.Getenv("IRONIC_TEST_METAL_LAB_NETNS") + string(m) }

// on calls open in a machine's network. A socket that it opens stays there.
func (l *lab) on(m machine, open func() error) {
	l.t.Helper()
	namespace, err := os.Open("/run/netns/" + m.namespace())
	if err != nil {
		l.t.Fatal(err)
	}
	defer namespace.Close()
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // It is never unlocked, so the thread ends with this goroutine.
		err := unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET)
		if err == nil {
			err = open()
		}
		done <- err
	}()
	if err := <-done; err != nil {
		l.t.Fatal(err)
	}
}

func (l *lab) command(m machine, args ...string) *exec.Cmd {
	return exec.CommandContext(l.t.Context(), "ip", append([]string{"netns", "exec", m.namespace()}, args...)...)
}

// run returns what a command printed on a machine. It must succeed.
func (l *lab) run(m machine, args ...string) string {
	l.t.Helper()
	out, err := l.command(m, args...).CombinedOutput()
	if err != nil {
		l.t.Fatalf("%v: %v\n%s", args, err, out)
	}
	return string(out)
}
