package acceptance_test

import (
	"net/http"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestNetworkDataFitsTheSchemaThatIronicEnforces(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	h := &runningHost{t: t, ironic: ironic, name: ironic.Name("host"), image: ownImage(emptyCache(t), "os.qcow2"), w: workspace(t, "")}
	h.w.RequireVersion("1.8.0", "provider functions")
	h.node = providerBlock(ironic) + availableNodeBlock(h.name)
	report := reportedApply(h.w, h.config(`network_data = provider::ironic::network_data({
    interfaces = {
      a = { mac = "52:54:00:AB:CD:01" }
      b = { mac = "52:54:00:ab:cd:02" }
      c = { mac = "52:54:00:ab:cd:03", dhcp4 = true, dhcp6 = true }
    }
    bonds = { bond0 = { interfaces = ["a", "b"], mtu = 9000 } }
    vlans = { v = {
      link = "bond0", id = 10, addresses = ["192.0.2.10/24", "2001:db8::10/64"]
      routes = [{ to = "default", via = "192.0.2.1" }, { to = "default", via = "2001:db8::1" }]
    } }
    dns = ["192.0.2.53", "2001:db8::53"]
  })`))
	omits(t, "the plan", report.warnings, "network_data looks like")
	requests := ironic.VerbRequests(h.name)
	sent := testbed.ParseObject(requests[len(requests)-1].Body).Object("configdrive", "network_data")
	equal(t, "links and networks that were sent", []int{len(sent.Objects("links")), len(sent.Objects("networks"))}, []int{5, 4})

	t.Run("as a node's own", func(t *testing.T) {
		if ironic.Fake != nil {
			t.Skip("real only: the schema is Ironic's")
		}
		node := ironic.Enrol(ironic.Name("schema"))
		ironic.Set(node, "/network_data", sent)
		delete(sent.Objects("links")[0], "type")
		status, _, _ := ironic.Try(http.MethodPatch, "/v1/nodes/"+node, []testbed.Object{{"op": "add", "path": "/network_data", "value": sent}})
		equal(t, "status for data that does not fit", status, http.StatusBadRequest)
	})

	mentions(t, reportedPlan(h.w, h.config(`network_data = { network = { version = 2, ethernets = {} } }`)).warnings, "network_data looks like netplan")
	mentions(t, refusedPlan(t, h.w, h.config(`network_data = provider::ironic::network_data({ interfaces = { a = { mac = "x" } } })`)), "interfaces.a")
}
