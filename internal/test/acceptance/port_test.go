package acceptance_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func portBlock(label, node, mac string, arguments ...string) string {
	return block(`resource "ironic_port" "`+label+`"`, append([]string{text("node_uuid", node), text("address", mac)}, arguments...)...)
}

func portGroupBlock(node string, arguments ...string) string {
	return block(`resource "ironic_port_group" "bond"`, append([]string{text("node_uuid", node)}, arguments...)...)
}

func portWithMAC(t testing.TB, ironic *testbed.Ironic, mac string) testbed.Object {
	t.Helper()
	ports := ironic.Call(http.MethodGet, "/v1/ports/detail?address="+mac, nil).Objects("ports")
	if len(ports) != 1 {
		t.Fatalf("%d ports have the address %s", len(ports), mac)
	}
	return ports[0]
}

func patchByHand(ironic *testbed.Ironic, object, path string, value any) {
	ironic.Call(http.MethodPatch, "/v1/"+object, []testbed.Object{{"op": "add", "path": path, "value": value}})
}

func TestPortsOfARunningHostChangeInPlace(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := ironic.Name("host")
	node := ironic.Enrol(name, ironic.MAC(1))
	inspected := portWithMAC(t, ironic, ironic.MAC(1)).Text("uuid")
	ironic.Provision(name, "manage", "provide", "active")
	config := func(mac string, arguments ...string) string {
		return providerBlock(ironic) + portBlock("a", node, mac, arguments...) + portBlock("b", node, ironic.MAC(2), arguments...)
	}
	wired := []string{
		"pxe_enabled = false", `physical_network = "storage"`, `extra = { rack = "r1", cable = "blue" }`,
		`local_link_connection = { switch_id = "0A-1B-2C-3D-4E-5F", port_id = "Eth1/1" }`,
	}
	shouted := strings.ToUpper(strings.ReplaceAll(ironic.MAC(1), ":", "-"))

	runSteps(t, resource.TestStep{
		Config: config(shouted, wired...),
		Check: then(func() {
			holds(t, portWithMAC(t, ironic, ironic.MAC(1)), fields{
				"uuid": inspected, "pxe_enabled": "false", "physical_network": "storage", "extra.rack": "r1",
				"local_link_connection.switch_id": "0a:1b:2c:3d:4e:5f", "local_link_connection.port_id": "Eth1/1",
			})
		}),
	}, resource.TestStep{
		ResourceName: "ironic_port.b", ImportState: true, ImportStateId: strings.ToUpper(ironic.MAC(2)),
		ImportStateVerify: true, ImportStateVerifyIgnore: []string{"local_link_connection.switch_id"},
	}, resource.TestStep{
		PreConfig: func() {
			patchByHand(ironic, "ports/"+inspected, "/extra/theirs", "kept")
			patchByHand(ironic, "ports/"+inspected, "/extra/rack", "drifted")
		},
		Config:           config(ironic.MAC(3), `extra = { rack = "r1" }`),
		ConfigPlanChecks: plans("ironic_port.a", plancheck.ResourceActionUpdate),
		Check: then(func() {
			holds(t, portWithMAC(t, ironic, ironic.MAC(3)), fields{
				"uuid": inspected, "pxe_enabled": "true", "physical_network": "", "local_link_connection": "{}",
				"extra": `{"rack":"r1","theirs":"kept"}`,
			})
			holds(t, portWithMAC(t, ironic, ironic.MAC(2)), fields{"pxe_enabled": "true", "extra": `{"rack":"r1"}`})
		}),
	}, resource.TestStep{
		PreConfig:        func() { ironic.Call(http.MethodDelete, "/v1/ports/"+inspected, nil) },
		Config:           config(ironic.MAC(3), `extra = { rack = "r1" }`),
		ConfigPlanChecks: plans("ironic_port.a", plancheck.ResourceActionCreate),
	})
	equal(t, "ports after destroy", len(ironic.Ports(name)), 0)
	holds(t, ironic.Node(name), fields{"provision_state": "active", "maintenance": "false"})
	receivedVerbs(t, ironic, name)
}

func TestPortNamesTheNodeThatHasItsMAC(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	owner := ironic.Name("owner")
	ironic.Enrol(owner, ironic.MAC(1))
	node := ironic.Enrol(ironic.Name("host"))
	w := workspace(t, providerBlock(ironic)+portBlock("a", node, ironic.MAC(1))+
		portBlock("b", node, ironic.MAC(2))+portBlock("c", node, ironic.MAC(2)))

	mentions(t, applyFails(t, w), ironic.MAC(1)+" already belongs to node "+owner, "also has the MAC address "+ironic.MAC(2))
}

func TestPortRenamedWithoutMovedStillExists(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	node := ironic.Enrol(ironic.Name("host"))
	w := workspace(t, providerBlock(ironic)+portBlock("old", node, ironic.MAC(1)))
	apply(w)
	w.Write("main.tf", providerBlock(ironic)+portBlock("new", node, ironic.MAC(1)))
	apply(w)

	equal(t, "ports", len(ironic.Ports(node)), 1)
	plansNothing(t, w)
}

func TestImportedPortKeepsWhatTheConfigurationNeverSet(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	node := ironic.Enrol(ironic.Name("host"))
	ironic.Call(http.MethodPost, "/v1/ports", testbed.Object{
		"node_uuid": node, "address": ironic.MAC(1), "pxe_enabled": false, "extra": testbed.Object{"theirs": "kept"},
	})
	w := workspace(t, providerBlock(ironic)+portBlock("a", node, ironic.MAC(1), `extra = { ours = "new" }`))
	w.Run("import", "ironic_port.a", portWithMAC(t, ironic, ironic.MAC(1)).Text("uuid"))
	apply(w)

	holds(t, portWithMAC(t, ironic, ironic.MAC(1)), fields{"pxe_enabled": "false", "extra": `{"ours":"new","theirs":"kept"}`})
	plansNothing(t, w)
}

func TestPortGroupIsTakenOverChangedAndDeletedOnceEmpty(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	node, name := ironic.Enrol(ironic.Name("host")), ironic.Name("bond")
	ironic.Provision(node, "manage", "provide")
	left := ironic.Call(http.MethodPost, "/v1/portgroups", testbed.Object{"node_uuid": node, "name": name}).Text("uuid")
	group := func() testbed.Object { return ironic.Call(http.MethodGet, "/v1/portgroups/"+left, nil) }
	member := portBlock("a", node, ironic.MAC(1), "pxe_enabled = false", "port_group_uuid = ironic_port_group.bond.id")
	w := workspace(t, providerBlock(ironic)+member+portGroupBlock(node, text("name", name), text("address", strings.ToUpper(ironic.MAC(9))),
		`mode = "802.3ad"`, `properties = { miimon = 100 }`, `extra = { rack = "r1" }`, "standalone_ports_supported = false"))

	apply(w)
	holds(t, group(), fields{"address": ironic.MAC(9), "mode": "802.3ad", "properties.miimon": "100", "standalone_ports_supported": "false"})
	holds(t, portWithMAC(t, ironic, ironic.MAC(1)), fields{"portgroup_uuid": left})
	plansNothing(t, w)

	w.Write("main.tf", providerBlock(ironic)+member+portGroupBlock(node, text("name", name)))
	apply(w)
	holds(t, group(), fields{"address": "", "mode": "active-backup", "properties": "{}", "extra": "{}", "standalone_ports_supported": "true"})

	w.Write("main.tf", providerBlock(ironic)+portBlock("a", node, ironic.MAC(1), "pxe_enabled = false", text("port_group_uuid", left)))
	mentions(t, applyFails(t, w), "still has ports", ironic.MAC(1))

	w.Write("main.tf", providerBlock(ironic)+portBlock("a", node, ironic.MAC(1))+portGroupBlock(node, text("name", name)))
	w.Run("state", "rm", "ironic_port_group.bond")
	w.Run("import", "ironic_port_group.bond", name)
	apply(w)
	holds(t, portWithMAC(t, ironic, ironic.MAC(1)), fields{"portgroup_uuid": ""})
	w.Run("destroy", "-auto-approve")
	equal(t, "groups", len(ironic.Call(http.MethodGet, "/v1/portgroups?node="+node, nil).Objects("portgroups")), 0)
	receivedVerbs(t, ironic, node)
}

func TestBadPortAndAllocationArgumentsFailThePlan(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	w := workspace(t, providerBlock(ironic)+portBlock("a", "master-0", "", `local_link_connection = { switch_id = "core-1" }`)+
		portGroupBlock("", `name = "a b"`)+
		allocationBlock("", `traits = ["no spaces"]`, `candidate_nodes = ["a/b"]`, `extra = { terraform_provider_ironic = "x" }`))

	var errors string
	for _, found := range w.PlanErrors() {
		errors += found.Summary + ": " + found.Detail + "\n"
	}
	mentions(t, errors, `"master-0" is not a UUID`, "Invalid address: It is required", `"core-1" is neither`, "Invalid node_uuid: It is required",
		"Invalid name", "Invalid resource_class", "Invalid traits", "Invalid candidate_nodes", "keeps its own notes")
}
