package acceptance_test

import (
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestTypoInTheImagesURLFailsThePlan(t *testing.T) {
	t.Parallel()
	eachOwnedFill(t, func(t *testing.T, server cacheServer, fill string) {
		ironic, mirror := testbed.New(t), emptyCache(t)
		name := ironic.Name("host")
		mirror.AddAgent()
		mirror.Add("/one.raw", disk("one"))
		mirror.Add("/two.raw", disk("two"))
		config := func(file, kernel string) string {
			return providerBlock(ironic, `bootstrap_provisioning_ip = "127.0.0.1"`, "bootstrap_http_port = "+server.port) +
				cacheBlock("os", mirror.URL+file, fill) + deploymentBlock("instance_info = ironic_image_cache.os.instance_info") +
				nodeBlock(name, fakeHardware, "available = true",
					"driver_info = {", text("deploy_kernel", mirror.URL+kernel), text("deploy_ramdisk", mirror.URL+testbed.RamdiskPath), "}")
		}
		w := workspace(t, config("/one.raw", testbed.KernelPath))
		w.Env = append(w.Env, "IRONIC_CACHE_TOKEN="+cacheServerToken)
		apply(w)

		mentions(t, refusedPlan(t, w, config("/tow.raw", testbed.KernelPath)), name+" would not come back", "It keeps running", "/tow.raw", "404")
		mentions(t, refusedPlan(t, w, config("/two.raw", "/kernle")), name+" would not come back", "/kernle", "404")
		receivedVerbs(t, ironic, name, "manage", "provide", "active")

		report := reportedApply(w, config("/two.raw", testbed.KernelPath))
		equal(t, "wipes", report.wipes, []string{wipeWarning(name, "rebuilt")})
		receivedVerbs(t, ironic, name, "manage", "provide", "active", "rebuild")
		plansNothing(t, w)
	})
}

func TestEveryKindOfReplacementChecksItsImage(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t))
	h.images.Remove("/os.qcow2")
	refusal := h.name + " would not come back"

	for _, onChange := range []string{"", reimagesInPlace, replacesOnChange} {
		mentions(t, refusedPlan(t, h.w, h.config(onChange, `user_data = "new"`)), refusal, "/os.qcow2")
	}
	h.w.Write("main.tf", h.config())
	mentions(t, fails(t, h.w, "plan", "-replace=ironic_deployment.host"), refusal)
	mentions(t, fails(t, h.w, "plan", "-replace=ironic_node.host"), refusal)
	h.w.Run("taint", "ironic_deployment.host")
	mentions(t, fails(t, h.w, "plan"), refusal)
	h.receivedSince()
}

func TestTaintedDeploymentGetsTheChecksAndWordsOfAReplacement(t *testing.T) {
	t.Parallel()
	t.Run("dead user_data_url", func(t *testing.T) {
		t.Parallel()
		server := emptyCache(t)
		server.Add("/ignition", "{}")
		url := text("user_data_url", server.URL+"/ignition")
		h := newRunningHost(t, testbed.New(t), url)
		h.w.Run("taint", "ironic_deployment.host")
		server.Clear()
		mentions(t, refusedPlan(t, h.w, h.config(url)), h.name+" is not undeployed", "404")

		server.Add("/ignition", "{}")
		reportedApply(h.w, h.config(url)).shows(t, deploymentPlans("replace"), wipeWarning(h.name, "reimaged"))
		h.receivedSince("deleted", "active")
	})
	t.Run("forget", func(t *testing.T) {
		t.Parallel()
		h := newRunningHost(t, testbed.New(t), `on_destroy = "forget"`)
		h.w.Run("taint", "ironic_deployment.host")
		mentions(t, applyFails(t, h.w), "Cannot replace a deployment that is never undeployed", h.name)
		h.receivedSince()
	})
	t.Run("another node", func(t *testing.T) {
		t.Parallel()
		h := newRunningHost(t, testbed.New(t))
		other := h.ironic.Name("other")
		h.w.Write("other.tf", block(`resource "ironic_node" "other"`, text("name", other), fakeHardware, "available = true"))
		apply(h.w)
		h.w.Run("taint", "ironic_deployment.host")

		moved := h.node + block(`resource "ironic_deployment" "host"`, "node_uuid = ironic_node.other.id", h.image)
		h.w.Write("main.tf", moved)
		mentions(t, applyFails(t, h.w), h.name+" was not undeployed", "terraform untaint")
		h.receivedSince()

		h.w.Run("untaint", "ironic_deployment.host")
		reportedApply(h.w, moved).shows(t, deploymentPlans("update"), wipeWarning(h.name, "undeployed"), wipeWarning(other, "imaged"))
		h.receivedSince("deleted")
		receivedVerbs(t, h.ironic, other, "manage", "provide", "active")
	})
}
