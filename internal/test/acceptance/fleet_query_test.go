package acceptance_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func fleetListBlock(typeName, name, settings string, filters ...string) string {
	return block(`list "`+typeName+`" "`+name+`"`, "provider = ironic", settings, block("config", filters...))
}

// queriedFleet has two running hosts and a spare one of a class, and a host of no class.
func queriedFleet(t *testing.T) (ironic *testbed.Ironic, w *testbed.Workspace, class string) {
	t.Helper()
	ironic = testbed.New(t)
	w = workspace(t, providerBlock(ironic))
	w.RequireVersion("1.14.0", "list resources")

	class, _ = hostRunningByHand(ironic, emptyCache(t))
	second, spare := ironic.Enrol(ironic.Name("second"), ironic.MAC(3), ironic.MAC(2)), ironic.Enrol(ironic.Name("spare"))
	ironic.Set(second, "/resource_class", class)
	ironic.Set(spare, "/resource_class", class)
	ironic.Provision(second, "manage", "provide", "active")
	ironic.Provision(spare, "manage", "provide")
	ironic.Enrol(ironic.Name("other"))
	return ironic, w, class
}

func TestQueryBringsAFleetUnderTerraformUntouched(t *testing.T) {
	t.Parallel()
	ironic, w, class := queriedFleet(t)
	w.Write("fleet.tfquery.hcl", fleetListBlock("ironic_node", "fleet", "", text("resource_class", class))+
		fleetListBlock("ironic_deployment", "fleet", "", text("resource_class", class)))

	w.Run("query", "-generate-config-out=fleet.tf")
	generated := w.Read("fleet.tf")
	mentions(t, generated, "/os.qcow2", "CUSTOM_MASTER", ironic.MAC(1), ironic.MAC(2), ironic.MAC(3))
	omits(t, "the configuration", generated, "******", "bmc-secret", ironic.Name("other"))
	mentions(t, apply(w), "5 imported, 0 added, 0 changed, 0 destroyed")
	plansNothing(t, w)

	// The guide advises this edit.
	literal := text("node_uuid", ironic.Node(class).Text("uuid"))
	var lines []string
	for line := range strings.Lines(generated) {
		if unwrapped(line) == literal {
			line = "node_uuid = ironic_node.fleet_0.id\n"
		}
		lines = append(lines, line)
	}
	w.Write("fleet.tf", strings.Join(lines, ""))
	mentions(t, w.Read("fleet.tf"), "node_uuid = ironic_node.fleet_0.id")
	plansNothing(t, w)
	equal(t, "writes, provision verbs among them", ironic.Writes(), nil)
}

func TestQueryHonoursFiltersLimitAndIncludeResource(t *testing.T) {
	t.Parallel()
	ironic, w, class := queriedFleet(t)
	ofClass := text("resource_class", class)
	w.Write("fleet.tfquery.hcl", fleetListBlock("ironic_node", "limited", "limit = 2", ofClass)+
		fleetListBlock("ironic_node", "trait", "", ofClass, `traits = ["CUSTOM_MASTER"]`)+
		fleetListBlock("ironic_node", "none", "", ofClass, "maintenance = true")+
		fleetListBlock("ironic_node_v1", "spare", "", ofClass, `provision_state = " Available "`)+
		fleetListBlock("ironic_deployment", "whole", "include_resource = true\nlimit = 2", ofClass)+
		block(`list "ironic_deployment" "unfiltered"`, "provider = ironic", "limit = 10000"))

	out, found := w.Run("query", "-json"), map[string][]string{}
	for line := range strings.Lines(out) {
		if result := testbed.ParseObject(line).Object("list_resource_found"); result != nil {
			address := result.Text("address")
			found[address] = append(found[address], result.Text("display_name"))
			if address == "list.ironic_deployment.whole" {
				equal(t, "node_name", result.Text("resource_object", "node_name"), result.Text("display_name"))
			}
		}
	}
	second := ironic.Name("second")
	// The real Ironic holds other tests' hosts too.
	mentions(t, strings.Join(found["list.ironic_deployment.unfiltered"], " "), class, second)
	delete(found, "list.ironic_deployment.unfiltered")
	equal(t, "results", found, map[string][]string{
		"list.ironic_node.limited":     {class, second},
		"list.ironic_node.trait":       {class},
		"list.ironic_node_v1.spare":    {ironic.Name("spare")},
		"list.ironic_deployment.whole": {class, second},
	})
	mentions(t, out, "3 hosts match, but the limit is 2")
	omits(t, "the output", out, "List of ironic_deployment is cut short")
	equal(t, "requests for ports", len(ironic.RequestsTo(http.MethodGet, "/ports"))+len(ironic.RequestsTo(http.MethodGet, "/ports/detail")), 0)
}

func TestQuerySaysWhyItFailed(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	w := workspace(t, providerBlock(ironic))
	w.RequireVersion("1.14.0", "list resources")

	w.Write("fleet.tfquery.hcl", fleetListBlock("ironic_node", "fleet", "", `traits = ["not a trait!"]`))
	out, _ := w.Try("validate", "-query")
	mentions(t, out, "Invalid traits")

	ironic.Inject(testbed.Fault{When: func(r testbed.Request) bool { return strings.Contains(r.Path, "/nodes") }, Status: http.StatusForbidden, Message: "policy forbids it"})
	w.Write("fleet.tfquery.hcl", fleetListBlock("ironic_node", "fleet", ""))
	out, _ = w.Try("query")
	mentions(t, out, "Could not list the nodes", "Policy forbids it")
}
