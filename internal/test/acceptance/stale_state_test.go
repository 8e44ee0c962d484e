package acceptance_test

import (
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func importedHost(t *testing.T) *runningHost {
	t.Helper()
	h := &runningHost{t: t, ironic: testbed.New(t), images: emptyCache(t)}
	h.name = h.ironic.Name("host")
	id := h.ironic.Enrol(h.name)
	h.ironic.Provision(id, "manage", "provide")
	h.ironic.Set(id, "/instance_info", testbed.Object{"image_source": h.images.URL + "/os.qcow2", "image_checksum": h.images.AddImage("/os.qcow2", "os.qcow2")})
	h.ironic.Provision(id, "active")
	h.node, h.image = providerBlock(h.ironic)+block("locals", text("node", id)), ownImage(h.images, "os.qcow2")
	h.w = workspace(t, h.byUUID())
	h.w.Run("import", "ironic_deployment.host", id)
	return h
}

func (h *runningHost) byUUID() string {
	return h.node + block(`resource "ironic_deployment" "host"`, "node_uuid = local.node", h.image)
}

func TestSavedDestroySparesASystemThatWasDeployedSince(t *testing.T) {
	t.Parallel()
	h := importedHost(t)
	h.w.Run("plan", "-destroy", "-out=saved")
	h.ironic.Provision(h.name, "deleted", "active")

	mentions(t, fails(t, h.w, "apply", "saved"), h.name, "its state has changed since the plan was made")
	equal(t, "writes", h.ironic.Writes(), nil)
}

func TestStateFromBeforeARebuildCannotWipeTheHost(t *testing.T) {
	t.Parallel()
	const rebuilds = `on_change = "rebuild"`
	h := newRunningHost(t, testbed.New(t), rebuilds)
	oldState := h.w.Read("terraform.tfstate")
	reportedApply(h.w, h.config(rebuilds, `user_data = "new"`))
	h.w.Write("terraform.tfstate", oldState)

	mentions(t, fails(t, h.w, "destroy", "-auto-approve"), "State is older than host "+h.name)
	mentions(t, refusedPlan(t, h.w, h.config(rebuilds, `user_data = "newer"`)), "State is older than host "+h.name)
	reportedApply(h.w, h.config(rebuilds, `user_data = "new"`)).shows(t, deploymentPlans("update"))
	h.receivedSince("rebuild")

	h.w.Run("destroy", "-auto-approve")
	h.receivedSince("rebuild", "deleted")
}

func TestNewImageAfterAnExactImportIsDeployed(t *testing.T) {
	t.Parallel()
	h := importedHost(t)
	plansNothing(t, h.w)

	h.image = ownImage(h.images, "next.qcow2")
	reportedApply(h.w, h.byUUID()).shows(t, deploymentPlans("update"), wipeWarning(h.name, "rebuilt"))
	receivedVerbs(t, h.ironic, h.ironic.Node(h.name).Text("uuid"), "rebuild")
}
