// Package netlab_test runs what ironic_control_plane_services renders, with the real keepalived,
// haproxy, nft and CoreDNS, on hosts that are network namespaces. "make test-network" starts it,
// and "make test-kubernetes" the tests that add real kubelets and API servers.
package netlab_test

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestMain(m *testing.M) { os.Exit(testbed.Main(m)) }

// enterSandbox returns the path of CoreDNS.
func enterSandbox(t *testing.T) string {
	coreDNS := os.Getenv("IRONIC_TEST_COREDNS")
	if coreDNS == "" {
		t.Skip(`needs namespaces of its own: run "make test-network" as root`)
	}
	if os.Getpid() != 1 {
		t.Fatal(`this is not the sandbox of "make test-network", and the test would change this machine's network`)
	}
	// Named namespaces are mounts under /run.
	run(t, "mount", "-t", "tmpfs", "tmpfs", "/run")
	return coreDNS
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(context.WithoutCancel(t.Context()), program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, out)
	}
	return string(out)
}

const bridge = "segment"

func newSegment(t *testing.T) {
	run(t, "ip", "link", "add", bridge, "up", "type", "bridge", "mcast_snooping", "0")
	t.Cleanup(func() { run(t, "ip", "link", "delete", bridge) })
}

// host is a network namespace with one interface on the segment, and a folder for its files.
type host struct {
	t          *testing.T
	name, root string
	addresses  []netip.Addr
	// running has a way to end each container and stand-in server, by name.
	running map[string]func()
	off     bool
}

func plugIn(t *testing.T, name, link string, addresses []netip.Prefix) *host {
	h := &host{t: t, name: name, root: t.TempDir(), running: map[string]func(){}}
	run(t, "ip", "netns", "add", name)
	run(t, "ip", "link", "add", name, "master", bridge, "up", "type", "veth", "peer", "name", link, "netns", name)
	for _, address := range addresses {
		add := []string{"-n", name, "address", "add", address.String(), "dev", link}
		if address.Addr().Is6() {
			add = append(add, "nodad")
		}
		run(t, "ip", add...)
		h.addresses = append(h.addresses, address.Addr())
	}
	run(t, "ip", "-n", name, "link", "set", link, "up")
	run(t, "ip", "-n", name, "link", "set", "lo", "up")
	t.Cleanup(func() {
		h.powerOff()
		run(t, "ip", "link", "delete", name)
		run(t, "ip", "netns", "delete", name)
	})
	return h
}

func (h *host) stop(name string) {
	h.running[name]()
	delete(h.running, name)
}

// powerOff cuts the cable first, so that the host says no goodbye.
func (h *host) powerOff() {
	run(h.t, "ip", "link", "set", h.name, "down")
	for name := range h.running {
		h.stop(name)
	}
	h.off = true
}

func (h *host) holds(ip netip.Addr) bool {
	return !h.off && strings.Contains(run(h.t, "ip", "-n", h.name, "-brief", "address"), " "+ip.String()+"/")
}

// inside opens a socket in the host's namespace.
func inside[T any](h *host, open func() (T, error)) (socket T, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		// A thread that stays locked ends with its goroutine, so nothing else runs in the namespace.
		runtime.LockOSThread()
		var namespace *os.File
		if namespace, err = os.Open("/run/netns/" + h.name); err != nil {
			return
		}
		if err = errors.Join(unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET), namespace.Close()); err == nil {
			socket, err = open()
		}
	}()
	<-done
	return socket, err
}

func (h *host) dial(ctx context.Context, network, address string) (net.Conn, error) {
	return inside(h, func() (net.Conn, error) { return new(net.Dialer).DialContext(ctx, network, address) })
}
