package acceptance_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const (
	reimagesInPlace  = `on_change = "reimage"`
	replacesOnChange = `on_change = "replace"`
)

func TestReimageKeepsTheAllocation(t *testing.T) {
	t.Parallel()
	ironic, images := testbed.New(t), emptyCache(t)
	name := ironic.Name("host")
	config := func(image string) string {
		return providerBlock(ironic) + nodeBlock(name, fakeHardware, "available = true", text("resource_class", name), `target_power_state = "power on"`) +
			block(`resource "ironic_allocation" "host"`, text("name", name), "resource_class = ironic_node.host.resource_class") +
			block(`resource "ironic_deployment" "host"`, "node_uuid = ironic_allocation.host.node_uuid", ownImage(images, image), reimagesInPlace)
	}
	w := workspace(t, config("one"))
	apply(w)
	before := ironic.Allocation(name)

	reportedApply(w, config("two")).shows(t, deploymentPlans("update"), wipeWarning(name, "reimaged"))
	holds(t, ironic.Allocation(name), fields{"uuid": before.Text("uuid"), "node_uuid": before.Text("node_uuid"), "state": "active"})
	receivedVerbs(t, ironic, name, "manage", "provide", "active", "deleted", "active")
	plansNothing(t, w)
}

func TestReimageIsCheckedWhileTheHostStillRuns(t *testing.T) {
	t.Parallel()
	t.Run("the image goes after the plan", func(t *testing.T) {
		t.Parallel()
		h := newRunningHost(t, testbed.New(t), reimagesInPlace)
		reportedPlan(h.w, h.config(reimagesInPlace, `user_data = "new"`))
		h.images.Clear()
		mentions(t, fails(t, h.w, "apply", "saved"), h.name, "/os.qcow2")
		h.receivedSince()
	})
	t.Run("the node is not valid", func(t *testing.T) {
		t.Parallel()
		h := newRunningHost(t, testbed.New(t), reimagesInPlace)
		h.node = providerBlock(h.ironic) + nodeBlock(h.name, `driver = "ipmi"`, "available = true")
		h.w.Write("main.tf", h.config(reimagesInPlace, `user_data = "new"`))
		mentions(t, applyFails(t, h.w), h.name+" was left as it is", "its power interface is not valid", "ipmi_address")
		h.receivedSince()
	})
	t.Run("the BMC is dead", func(t *testing.T) {
		t.Parallel()
		h := newRunningHost(t, testbed.New(t), reimagesInPlace)
		h.images.AddAgent()
		h.node = providerBlock(h.ironic, bootstrapHost(h.images)) + nodeBlock(h.name, "available = true", `ports = [{ address = "`+h.ironic.MAC(1)+`" }]`,
			`bmc = { address = "redfish+`+h.images.URL+`/redfish/v1/Systems/1", username = "admin", password = "bmc-secret" }`)
		if h.ironic.Fake != nil { // It asks no BMC, so it is told what a real Ironic finds.
			h.ironic.Inject(testbed.Fault{PathSuffix: "/boot_device", Status: http.StatusInternalServerError, Message: "Redfish exception occurred."})
		}
		h.w.Write("main.tf", h.config(reimagesInPlace, `user_data = "new"`))
		mentions(t, applyFails(t, h.w), h.name+" was left as it is", "its BMC does not answer")
		h.receivedSince()
	})
}

func TestFirstDeployThatIsNotReadyIsLeftDeployedAndUntainted(t *testing.T) {
	t.Parallel()
	start := func(t *testing.T) (*runningHost, string) {
		t.Helper()
		h := &runningHost{t: t, ironic: testbed.New(t), images: emptyCache(t)}
		h.name = h.ironic.Name("host")
		h.node, h.image = providerBlock(h.ironic)+availableNodeBlock(h.name), ownImage(h.images, "os.qcow2")
		ready := `ready = { url = "` + h.images.URL + `/health", timeout = "2s" }`
		h.w = workspace(t, h.config(ready))
		mentions(t, applyFails(t, h.w), h.name+" is deployed, but was not ready", "404 Not Found", "quorum", "had 1 deploying at once", "-parallelism")
		omits(t, "the state", h.w.Read("terraform.tfstate"), "tainted")
		h.images.Add("/health", "ok")
		return h, ready
	}
	t.Run("the same content is waited for", func(t *testing.T) {
		t.Parallel()
		h, ready := start(t)
		reportedApply(h.w, h.config(ready)).shows(t, deploymentPlans("create"))
		h.receivedSince()
		plansNothing(t, h.w)
	})
	t.Run("other content reimages", func(t *testing.T) {
		t.Parallel()
		h, ready := start(t)
		reportedApply(h.w, h.config(ready, `user_data = "mended"`)).shows(t, deploymentPlans("create"), wipeWarning(h.name, "reimaged"))
		h.receivedSince("deleted", "active")
		plansNothing(t, h.w)
	})
	t.Run("a destroy removes it", func(t *testing.T) {
		t.Parallel()
		h, _ := start(t)
		h.w.Run("destroy", "-auto-approve")
		nodesAreGone(t, h.ironic, h.name)
	})
}

func TestBadReadyOrRolloutFailsThePlanOnItsAttribute(t *testing.T) {
	t.Parallel()
	wanted := map[string]string{
		`ready = { url = "192.0.2.1:2381/health" }`:            "Invalid ready.url",
		`ready = { tcp = "192.0.2.1" }`:                        "Invalid ready.tcp",
		`ready = { command = [] }`:                             "Invalid ready.command",
		`ready = { tcp = "host:22", timeout = "20" }`:          "Invalid ready.timeout",
		`ready = { timeout = "1m" }`:                           "exactly one of",
		`ready = { tcp = "host:22", url = "http://host" }`:     "exactly one of",
		`ready = { tcp = "host:22", insecure = true }`:         "are for an https url",
		`ready = { url = "https://host", ca_cert = "ca.pem" }`: "no PEM certificate",
		`rollout = { group = "" }`:                             "Invalid rollout.group",
		`rollout = { group = "a", max_unavailable = 0 }`:       "Invalid rollout.max_unavailable",
		`rollout = { group = "a", before = [""] }`:             "Invalid rollout.before",
		`rollout = { group = "a", after = [""] }`:              "Invalid rollout.after",
		`rollout = { before = ["true"] }`:                      "group",
	}
	config := providerBlock(testbed.New(t))
	for i, argument := range slices.Sorted(maps.Keys(wanted)) {
		config += block(fmt.Sprintf(`resource "ironic_deployment" "d%d"`, i), `node_uuid = "host"`, argument)
	}
	found := workspace(t, config).PlanErrors()
	for argument, want := range wanted {
		if !slices.ContainsFunc(found, func(d testbed.Diagnostic) bool {
			return strings.Contains(d.Snippet.Code, argument) && strings.Contains(d.Summary+d.Detail, want)
		}) {
			t.Errorf("no error on %s has %q: %v", argument, want, found)
		}
	}
}
