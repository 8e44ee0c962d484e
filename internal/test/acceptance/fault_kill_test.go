//go:build unix

package acceptance_test

import (
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// cutShort signals Terraform and its plugin, as a terminal does, once Ironic has acted on a
// request. The reply is held back, so the command ends only if it waits for nothing.
func cutShort(t *testing.T, ironic *testbed.Ironic, w *testbed.Workspace, command string, signal syscall.Signal, at testbed.Fault) {
	t.Helper()
	reached, ended := make(chan struct{}), make(chan struct{})
	at.Times, at.After = 1, func() {
		close(reached)
		<-ended
	}
	ironic.Inject(at)

	var output strings.Builder
	cmd := w.Command(command, "-auto-approve")
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &output, &output, &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(ended)
		_ = cmd.Wait()
	}()
	select {
	case <-reached:
	case <-ended:
		t.Fatalf("%s ended before the signal:\n%s", command, &output)
	}
	if err := syscall.Kill(-cmd.Process.Pid, signal); err != nil {
		t.Fatal(err)
	}
	select {
	case <-ended:
	case <-time.After(20 * time.Second):
		t.Fatalf("%s goes on after the signal %q", command, signal)
	}
	if cmd.ProcessState.Success() {
		t.Fatalf("%s succeeded despite the signal:\n%s", command, &output)
	}
}

func TestFaultKilledOrInterruptedRunIsResumed(t *testing.T) {
	t.Parallel()
	for label, signal := range map[string]syscall.Signal{"SIGKILL": syscall.SIGKILL, "Ctrl-C": syscall.SIGINT} {
		t.Run(label, func(t *testing.T) {
			t.Parallel()
			ironic := testbed.NewSlow(t)
			name := ironic.Name("host")
			w := workspace(t, providerBlock(ironic)+preparedNode(ironic, name)+deploymentBlock(ownImage(emptyCache(t), "os.qcow2")))

			for _, at := range []testbed.Fault{{Method: http.MethodPost, PathSuffix: "/nodes"}, onVerb("clean"), onVerb("active")} {
				cutShort(t, ironic, w, "apply", signal, at)
			}
			apply(w)
			converged(t, ironic, w, preparedVerbs, name)
			equal(t, "ports", len(ironic.Ports(name)), 1)

			cutShort(t, ironic, w, "destroy", signal, onVerb("deleted"))
			w.Run("destroy", "-auto-approve")
			nodesAreGone(t, ironic, name)
			// No "abort": the cleaning after the undeploy ran to its end.
			receivedVerbs(t, ironic, name, "manage", "clean", "inspect", "provide", "active", "deleted")
		})
	}
}

func TestFaultKillDuringAnUndeployKeepsTheAllocationOnItsHost(t *testing.T) {
	t.Parallel()
	for label, planAfterUndeploy := range map[string]bool{"planned during it": false, "planned after it": true} {
		t.Run(label, func(t *testing.T) {
			t.Parallel()
			ironic, images := testbed.NewSlow(t), emptyCache(t)
			class, name := ironic.Name("class"), ironic.Name("master")
			base := providerBlock(ironic) + allocatableNodes(class, 4) + allocationBlock(class, text("name", name), "candidate_nodes = ironic_node.pool[*].id")
			w := workspace(t, base+allocatedDeployment(ownImage(images, "old.qcow2")))
			apply(w)
			host := ironic.Allocation(name).Text("node_uuid")
			extra := ironic.Node(host).Text("extra")

			w.Write("main.tf", base+allocatedDeployment(ownImage(images, "new.qcow2"), replacesOnChange))
			cutShort(t, ironic, w, "apply", syscall.SIGKILL, onVerb("deleted"))
			if planAfterUndeploy {
				if err := ironic.AwaitTarget(host); err != nil {
					t.Fatal(err)
				}
			}
			apply(w)
			holds(t, ironic.Allocation(name), fields{"state": "active", "node_uuid": host})
			holds(t, ironic.Node(host), fields{"instance_info.image_source": images.URL + "/new.qcow2", "extra": extra})
			equal(t, "allocations", len(allocationsOfClass(ironic, class)), 1)
			receivedVerbs(t, ironic, host, "manage", "provide", "active", "deleted", "active")
			plansNothing(t, w)
		})
	}
}

func TestFaultRolloutThatIsKilledGoesOnWithinItsBudget(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ onChange, verb, once string }{
		{"rebuild", "rebuild", rebuiltOnce},
		{"reimage", "deleted", reimagedOnce},
		{"reimage", "active", reimagedOnce},
		{"replace", "deleted", reimagedOnce},
	} {
		t.Run(c.onChange+" after "+c.verb, func(t *testing.T) {
			t.Parallel()
			g := newGroup(t, testbed.New(t), 3)
			g.configure("two", text("on_change", c.onChange))
			cutShort(t, g.ironic, g.w, "apply", syscall.SIGKILL, testbed.Fault{When: func(r testbed.Request) bool { return r.Verb() == c.verb }})

			apply(g.w)
			g.received(c.once, c.once, c.once)
			g.hadAtMostDown(1)
			plansNothing(t, g.w)
		})
	}
}
