package acceptance_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// machines is a set of running hosts under for_each or count.
type machines struct {
	ironic *testbed.Ironic
	images *testbed.Images
}

// arguments are those of the nth machine's node.
func (m machines) arguments(name string, n uint8) string {
	return fmt.Sprintf("{ name = %q, mac = %q, bmc = \"redfish://%s:%s/redfish/v1/Systems/%d\" }", m.ironic.Name(name), m.ironic.MAC(n), m.images.IP, m.images.Port, n)
}

// config repeats a node and a deployment. host and key are expressions.
func (m machines) config(hosts, repeat, host, key string) string {
	return providerBlock(m.ironic) + block("locals", "hosts = "+hosts) +
		block(`resource "ironic_node" "host"`, repeat, fakeHardware, "available = true", "name = "+host+".name", "ports = [{ address = "+host+".mac }]",
			"bmc = { address = "+host+`.bmc, username = "admin", password = "bmc-secret" }`) +
		block(`resource "ironic_deployment" "host"`, repeat, "node_uuid = ironic_node.host["+key+"].id", ownImage(m.images, "os.qcow2"))
}

func (m machines) byKey(names ...string) string {
	var hosts []string
	for n, name := range names {
		hosts = append(hosts, fmt.Sprintf("%q = %s", name, m.arguments(name, uint8(n))))
	}
	return m.config("{"+strings.Join(hosts, ", ")+"}", "for_each = local.hosts", "each.value", "each.key")
}

func (m machines) byIndex(hosts ...string) string {
	return m.config("["+strings.Join(hosts, ", ")+"]", "count = length(local.hosts)", "local.hosts[count.index]", "count.index")
}

func (m machines) wereDeployedOnce(t *testing.T, names ...string) {
	t.Helper()
	for _, name := range names {
		receivedVerbs(t, m.ironic, m.ironic.Name(name), "manage", "provide", "active")
	}
}

func movedBlocks(from, to string) string {
	return block("moved", "from = ironic_node.host"+from, "to = ironic_node.host"+to) +
		block("moved", "from = ironic_deployment.host"+from, "to = ironic_deployment.host"+to)
}

func TestRenamedKeyAsksForMoved(t *testing.T) {
	t.Parallel()
	m := machines{testbed.New(t), emptyCache(t)}
	w := workspace(t, m.byKey("cp-1", "cp-2"))
	w.RequireVersion("1.3.0", "checks of a destroy's plan")
	apply(w)

	mentions(t, refusedPlan(t, w, m.byKey("cp-1", "etcd-2")), "renamed without a moved block", m.ironic.Name("cp-2"), "both have")
	reportedApply(w, m.byKey("cp-1", "etcd-2")+movedBlocks(`["cp-2"]`, `["etcd-2"]`))
	holds(t, m.ironic.Node(m.ironic.Name("etcd-2")), fields{"provision_state": "active"})
	m.wereDeployedOnce(t, "cp-1", "cp-2")
}

func TestRemovingTheMiddleOfACountedListNamesBothMachines(t *testing.T) {
	t.Parallel()
	m := machines{testbed.New(t), emptyCache(t)}
	w := workspace(t, m.byIndex(m.arguments("a", 0), m.arguments("b", 1), m.arguments("c", 2)))
	apply(w)

	// Names may follow the machine, or the index.
	for _, name := range []string{"c", "b"} {
		mentions(t, refusedPlan(t, w, m.byIndex(m.arguments("a", 0), m.arguments(name, 2))),
			"Node "+m.ironic.Name("b")+" would point at another machine", m.ironic.MAC(1), m.ironic.Name("c"), m.ironic.MAC(2), "moved")
	}
	m.wereDeployedOnce(t, "a", "b", "c")

	// The way that the day-two guide gives.
	byKey := m.config("{ a = "+m.arguments("a", 0)+", c = "+m.arguments("c", 2)+" }", "for_each = local.hosts", "each.value", "each.key")
	report := reportedApply(w, byKey+movedBlocks("[0]", `["a"]`)+movedBlocks("[2]", `["c"]`))
	equal(t, "wipes", report.wipes, []string{wipeWarning(m.ironic.Name("b"), "undeployed")})
	m.wereDeployedOnce(t, "a", "c")
	nodesAreGone(t, m.ironic, m.ironic.Name("b"))
}

func TestNodeUUIDThatProvesTheSameTouchesNoDisk(t *testing.T) {
	t.Parallel()
	onNode := func(h *runningHost, reference string) string {
		return block(`resource "ironic_deployment" "host"`, "node_uuid = "+reference, h.image)
	}
	for way, change := range map[string]func(h *runningHost) string{
		"a deferred data source": func(h *runningHost) string {
			h.w.RequireVersion("1.4.0", "terraform_data resources")
			return h.node + block(`resource "terraform_data" "later"`, text("input", h.name)) +
				block(`data "ironic_node" "found"`, "name = terraform_data.later.output") + onNode(h, "data.ironic_node.found.id")
		},
		"state rm of the node": func(h *runningHost) string {
			h.w.Run("state", "rm", "ironic_node.host")
			return h.config()
		},
		"a new name, in node_uuid too": func(h *runningHost) string {
			reportedApply(h.w, h.node+onNode(h, "ironic_node.host.name"))
			return providerBlock(h.ironic) + availableNodeBlock(h.name+"-new") + onNode(h, "ironic_node.host.name")
		},
	} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			h := newRunningHost(t, testbed.New(t))
			reportedApply(h.w, change(h))
			h.receivedSince()
			plansNothing(t, h.w)
		})
	}
	t.Run("a renamed node block", func(t *testing.T) {
		t.Parallel()
		h := newRunningHost(t, testbed.New(t))
		h.w.RequireVersion("1.3.0", "checks of a destroy's plan")
		renamed := strings.Replace(h.node, `"ironic_node" "host"`, `"ironic_node" "renamed"`, 1) + onNode(h, "ironic_node.renamed.id")
		mentions(t, refusedPlan(t, h.w, renamed), "renamed without a moved block", h.name)
		h.receivedSince()
	})
}

func TestNodeUUIDThatProvesToBeAnotherMovesTheDeployment(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t))
	other := h.ironic.Name("other")
	config := h.node + block(`resource "ironic_node" "other"`, text("name", other), fakeHardware) +
		block(`resource "ironic_deployment" "host"`, "node_uuid = ironic_node.other.id", h.image)

	mentions(t, reportedApply(h.w, config).warnings, "Host "+h.name+" may be undeployed")
	h.receivedSince("deleted")
	receivedVerbs(t, h.ironic, other, "manage", "provide", "active")
	plansNothing(t, h.w)
}

func TestNodesThatSwapNamesAreToldHow(t *testing.T) {
	t.Parallel()
	m := machines{testbed.New(t), emptyCache(t)}
	w := workspace(t, m.byIndex(m.arguments("a", 0), m.arguments("b", 1)))
	apply(w)

	swapped := m.byIndex(m.arguments("b", 0), m.arguments("a", 1))
	w.Write("main.tf", swapped)
	mentions(t, applyFails(t, w), "swap")
	reportedApply(w, m.byIndex(m.arguments("spare", 0), m.arguments("b", 1)))
	reportedApply(w, m.byIndex(m.arguments("spare", 0), m.arguments("a", 1)))
	reportedApply(w, swapped)
	m.wereDeployedOnce(t, "a", "b")
}

func TestSecondNodeForARunningMachineIsRefused(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, "needs a host that is deployed through a Redfish BMC", fakeironic.Options{})
	bmc := func(address string) string {
		return `bmc = { address = "` + address + `", username = "admin", password = "bmc-secret" }`
	}
	agent := `driver_info = { deploy_kernel = "file:///kernel", deploy_ramdisk = "file:///ramdisk" }`
	w := workspace(t, providerBlock(ironic)+nodeBlock("first", bmc("redfish://BMC-1.invalid/redfish/v1/Systems/1"), agent, `ports = [{ address = "52:54:00:00:00:01" }]`)+
		deploymentBlock(ownImage(emptyCache(t), "os.qcow2")))
	apply(w)

	second := providerBlock(ironic) + nodeBlock("second", bmc("ipmi://bmc-1.invalid:623"), agent, "available = true")
	mentions(t, refusedPlan(t, workspace(t, ""), second), "Node second is a machine that already runs", "node first")
}

func bmcNode(label, address string, more ...string) string {
	return block(`resource "ironic_node" "`+label+`"`, append(more, text("name", label), "bmc = { "+text("address", address)+" }")...)
}

func TestOneMachineNamedTwiceIsRefused(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, "other tests' nodes must not be in the way", fakeironic.Options{})
	w, first := workspace(t, ""), providerBlock(ironic)+bmcNode("a", "redfish://bmc.invalid/redfish/v1/Systems/1", `ports = [{ address = "52:54:00:ab:00:01" }]`)
	again := bmcNode("b", "idrac-virtualmedia+https://BMC.invalid:443/redfish/v1/systems/1/")
	mentions(t, refusedPlan(t, w, first+again), "Nodes a and b are one machine", "BMC bmc.invalid/redfish/v1/systems/1")
	mentions(t, refusedPlan(t, w, first+bmcNode("b", "ipmi://other.invalid", `ports = [{ address = "52-54-00-AB-00-01" }]`)), "are one machine", "MAC 52:54:00:ab:00:01")
	equal(t, "writes", ironic.Writes(), nil)

	others := bmcNode("c", "ipmi://bmc.invalid:6230") + bmcNode("d", "ipmi://bmc.invalid:6231")
	reportedApply(w, first+others+bmcNode("b", "redfish://bmc.invalid/redfish/v1/Systems/2"))
	w.Run("apply", "-auto-approve", "-replace=ironic_node.a")
	mentions(t, refusedPlan(t, w, first+others+again), "Node b would point at another machine")
	mentions(t, refusedPlan(t, workspace(t, ""), providerBlock(ironic)+bmcNode("e", "ipmi://bmc.invalid:6230")), "Node e is a machine that Ironic already has", "node c")
}
