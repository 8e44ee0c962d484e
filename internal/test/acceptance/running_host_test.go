package acceptance_test

import (
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// runningHost is ironic_node.host with ironic_deployment.host on it.
type runningHost struct {
	t      testing.TB
	ironic *testbed.Ironic
	images *testbed.Images
	w      *testbed.Workspace
	name   string
	// node holds the provider and node blocks, and image the instance_info argument.
	node, image string
}

func newRunningHost(t testing.TB, ironic *testbed.Ironic, deployment ...string) *runningHost {
	t.Helper()
	h := &runningHost{t: t, ironic: ironic, images: emptyCache(t), name: ironic.Name("host")}
	h.node, h.image = providerBlock(ironic)+availableNodeBlock(h.name), ownImage(h.images, "os.qcow2")
	h.w = workspace(t, h.config(deployment...))
	apply(h.w)
	return h
}

func (h *runningHost) config(deployment ...string) string {
	return h.node + deploymentBlock(append([]string{h.image}, deployment...)...)
}

// receivedSince checks the verbs that followed the first deploy.
func (h *runningHost) receivedSince(verbs ...string) {
	h.t.Helper()
	receivedVerbs(h.t, h.ironic, h.name, append([]string{"manage", "provide", "active"}, verbs...)...)
}
