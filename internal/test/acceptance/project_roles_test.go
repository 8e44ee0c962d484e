package acceptance_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// projects is an Ironic that enforces scopes. Each function gives a workspace for an admin of one project.
type projects struct {
	ironic          *testbed.Ironic
	owner, lessee   func(config string) *testbed.Workspace
	lesseeProjectID string
}

func TestProjectRoles(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, `needs Keystone: "make test-keystone" runs it on the real ones`, fakeironic.Options{})
	as := func(role fakeironic.Role) func(string) *testbed.Workspace {
		w := workspace(t, "")
		return func(config string) *testbed.Workspace {
			ironic.Fake.SetRole(role)
			w.Write("main.tf", providerBlock(ironic)+config)
			return w
		}
	}
	projects{ironic, as(fakeironic.Owner), as(fakeironic.Lessee), "tenant"}.enrolAndLease(t)
}

func TestKeystoneWithScopesEnforced(t *testing.T) {
	t.Parallel()
	keystone, tenantID := testbed.NewScopedKeystone(t)
	region := keystone.NewRegion(t, nil)
	as := func(project string) func(string) *testbed.Workspace {
		w := cloudWorkspace(t, region, "", strings.Replace(keystoneLogin, "project_name: admin", "project_name: "+project, 1))
		return func(config string) *testbed.Workspace {
			w.Write("main.tf", cloudProvider()+config)
			return w
		}
	}
	projects{region.Ironic, as("admin"), as("tenant"), tenantID}.enrolAndLease(t)
}

func (p projects) enrolAndLease(t *testing.T) {
	name, image := p.ironic.Name("host"), ownImage(emptyCache(t), "os.qcow2")
	node := func(more ...string) string {
		return nodeBlock(name, append(more, fakeHardware, "available = true", `ports = [{ address = "`+p.ironic.MAC(0)+`" }]`, `bmc = { address = "redfish://127.0.0.1:1" }`)...)
	}
	refused := func(method, suffix string) bool {
		return slices.ContainsFunc(p.ironic.RequestsTo(method, suffix), func(r testbed.Request) bool {
			return r.Status >= http.StatusForbidden && r.Status != http.StatusConflict
		})
	}
	apply(p.owner(node() + deploymentBlock(image)))
	leased := node(text("lessee", p.lesseeProjectID))
	apply(p.owner(leased))
	plansNothing(t, p.owner(leased))
	equal(t, "the list of drivers was refused", refused(http.MethodGet, "/drivers"), true)

	w := p.lessee(block(`resource "ironic_deployment" "host"`, text("node_uuid", name), image))
	apply(w)
	plansNothing(t, w)
	equal(t, "instance_uuid was refused", refused(http.MethodPatch, ""), true)
	omits(t, "state", w.Read("terraform.tfstate"), "Redacted")
	w.RequireVersion("1.14.0", "actions")
	w.Write("action.tf", powerActionBlock("host", name, "rebooting"))
	mentions(t, w.Run("apply", "-auto-approve", invokePowerAction), `is now "power on"`)
	w.Run("destroy", "-auto-approve")

	p.owner(leased).Run("destroy", "-auto-approve")
	receivedVerbs(t, p.ironic, name, "manage", "provide", "active", "deleted", "active", "deleted")
}
