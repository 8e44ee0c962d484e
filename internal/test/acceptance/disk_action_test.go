package acceptance_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestDiskActionShowsWhatWarningsCannot(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	h := &runningHost{t: t, ironic: ironic, images: emptyCache(t), name: ironic.Name("host"), w: workspace(t, "")}
	h.w.RequireVersion("1.4.0", "terraform_data resources")
	h.node, h.image = providerBlock(ironic)+availableNodeBlock(h.name), ownImage(h.images, "os.qcow2")
	shows := func(what string, harmless bool, want map[string]string) {
		t.Helper()
		equal(t, "disk actions of "+what, diskActions(h.w), want)
		equal(t, "check-plan passes for "+what, passesCheckPlan(t, h.w), harmless)
	}
	trigger := func(input string) string {
		return block(`resource "terraform_data" "trigger"`, text("input", input)) + h.config(block("lifecycle", "replace_triggered_by = [terraform_data.trigger]"))
	}

	report := reportedPlan(h.w, trigger("one"))
	equal(t, "first warnings", report.wipes, []string{wipeWarning(h.name, "cleaned"), wipeWarning(h.name, "imaged")})
	shows("a first plan", false, map[string]string{"ironic_node.host": "clean", "ironic_deployment.host": "deploy"})
	h.w.Run("apply", "saved")
	reportedPlan(h.w, trigger("one"))
	shows("an empty plan", true, nil)
	reportedPlan(h.w, h.config(`name = "web"`))
	shows("a new label", true, deploymentPlans("none"))
	reportedPlan(h.w, h.config(`user_data = "new"`, `on_change = "rebuild"`))
	shows("a rebuild", false, deploymentPlans("rebuild"))
	reportedPlan(h.w, block(`resource "terraform_data" "later"`, `input = ""`)+h.config("user_data = terraform_data.later.output"))
	shows("an unknown value", false, deploymentPlans("unknown"))
	reportedPlan(h.w, h.node)
	shows("a destroy", false, nil)

	reportedPlan(h.w, trigger("two"))
	shows("replace_triggered_by", false, deploymentPlans("reimage"))
	h.w.Run("apply", "saved")
	h.receivedSince("deleted", "active")
	plansNothing(t, h.w)
	equal(t, "changes without a refresh", readPlanReport(h.w.Run("plan", "-json", "-refresh=false")).actions, nil)
}

func TestDiskActionShowsTheUndeployOfAnUnfinishedDeployment(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t))
	h.ironic.Set(h.name, "/instance_info/terraform_provider_ironic/phase", "deploying")
	h.w.Run("state", "rm", "ironic_deployment.host")
	h.w.Write("main.tf", h.node)

	h.w.Run("plan", "-replace=ironic_node.host", "-out=saved")
	equal(t, "disk actions", diskActions(h.w), nodePlans("reimage"))
	h.w.Run("apply", "saved")
	h.receivedSince("deleted", "manage", "provide")
}

func TestContentThatIsOnlyUnknownIsJudgedAtApply(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		onChange, action, fate string
		verbs                  []string
	}{
		"by default": {"", "update", "may be rebuilt", []string{"rebuild"}},
		"replace":    {replacesOnChange, "replace", "will be reimaged", []string{"deleted", "active"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newRunningHost(t, testbed.New(t), c.onChange)
			config := func(password string) string {
				return providerBlock(h.ironic) + nodeBlock(h.name, fakeHardware, "available = true", `driver_info = { ipmi_password = "`+password+`" }`) +
					block(`data "ironic_node" "host"`, "name = ironic_node.host.name") +
					deploymentBlock(h.image, c.onChange, `metadata = { hostname = data.ironic_node.host.driver }`)
			}
			reportedApply(h.w, config("first"))
			h.receivedSince(c.verbs...)

			report := reportedApply(h.w, config("second"))
			report.shows(t, map[string]string{"ironic_node.host": "update", "ironic_deployment.host": c.action, "data.ironic_node.host": "read"}, "Host "+h.name+" "+c.fate)
			h.receivedSince(c.verbs...)
			plansNothing(t, h.w)
		})
	}
}

func TestNewSignatureOnTheImageIsAnUpdateInPlace(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t))
	plain := h.image
	signed := func(query string) string {
		h.image = strings.Replace(plain, "os.qcow2", "os.qcow2?"+query, 1)
		return h.config()
	}

	for _, query := range []string{"Expires=1&Signature=first", "Expires=2&Signature=second"} {
		report := reportedApply(h.w, signed(query))
		report.shows(t, deploymentPlans("update"))
		mentions(t, report.warnings, "Credentials in instance_info.image_source")
		holds(t, h.ironic.Node(h.name), fields{"instance_info.image_source": h.images.URL + "/os.qcow2?" + query})
	}
	h.receivedSince()
	reportedPlan(h.w, signed("version=2&Signature=second")).shows(t, deploymentPlans("update"), wipeWarning(h.name, "rebuilt"))
}

const createFirst = "lifecycle { create_before_destroy = true }"

func TestCreateBeforeDestroyWorksInTheFolderOfItsPlan(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t), createFirst, replacesOnChange)
	reportedApply(h.w, h.config(createFirst, replacesOnChange, `user_data = "new"`)).shows(t, deploymentPlans("replace"), wipeWarning(h.name, "reimaged"))
	h.receivedSince("deleted", "active")
	h.w.Run("apply", "-auto-approve", "-replace=ironic_deployment.host")
	h.receivedSince("deleted", "active", "deleted", "active")
	plansNothing(t, h.w)
}

func TestCreateBeforeDestroyWithoutTheRecordIsNamedAndNeverASuccess(t *testing.T) {
	t.Parallel()
	failsWithoutTheRecord := func(t *testing.T, h *runningHost, planFlags ...string) {
		t.Helper()
		h.w.Run(append([]string{"plan", "-out=saved"}, planFlags...)...)
		must(t, os.RemoveAll(filepath.Join(h.w.Dir, ".terraform", "ironic")))
		errors := fails(t, h.w, "apply", "saved")
		mentions(t, errors, "apply in the folder where the plan was made", "remove create_before_destroy")
		omits(t, "the error", errors, "moved")
		h.receivedSince()
	}
	t.Run("new content", func(t *testing.T) {
		t.Parallel()
		h := newRunningHost(t, testbed.New(t), createFirst, replacesOnChange)
		h.w.Write("main.tf", h.config(createFirst, replacesOnChange, `user_data = "new"`))
		failsWithoutTheRecord(t, h)

		reportedApply(h.w, h.config(replacesOnChange, `user_data = "new"`))
		h.receivedSince("deleted", "active")
	})
	t.Run("-replace", func(t *testing.T) {
		t.Parallel()
		h := newRunningHost(t, testbed.New(t), createFirst)
		h.w.RequireVersion("1.3.0", "checks of a destroy's plan")
		failsWithoutTheRecord(t, h, "-replace=ironic_deployment.host")
		mentions(t, applyFails(t, h.w), "create_before_destroy", "terraform state rm")

		h.w.Run("state", "rm", "ironic_deployment.host")
		reportedApply(h.w, h.config()).shows(t, deploymentPlans("create"))
		h.receivedSince()
	})
}

func TestRenameOntoAnAliasNeverEndsWipedAndSuccessful(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t))
	h.w.Write("main.tf", h.node+providerBlock(h.ironic, `alias = "other"`)+
		block(`resource "ironic_deployment" "renamed"`, "provider = ironic.other", "node_uuid = ironic_node.host.id", h.image))

	// The two processes race, so either may win; but a success leaves the host as it was.
	if out, err := h.w.Try("apply", "-auto-approve"); err == nil {
		h.receivedSince()
	} else {
		mentions(t, out, h.name)
		omits(t, "the verbs since the first deploy", strings.Join(h.ironic.Verbs(h.name)[3:], " "), "active")
	}
}

func TestTakeoverOutlastsAPatchThatUndoesItsClaim(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t))
	node := h.ironic.Node(h.name)
	second := workspace(t, providerBlock(h.ironic)+block(`resource "ironic_deployment" "renamed"`, text("node_uuid", node.Text("uuid")), h.image))
	apply(second)

	// The first one's destroy may write back the marker that it had read.
	h.ironic.Set(h.name, "/instance_info/terraform_provider_ironic", node.Get("instance_info", "terraform_provider_ironic"))
	h.w.Write("main.tf", h.node)
	apply(h.w)
	h.receivedSince()
}

func TestAdoptNeverCleansWhatThePlanDidNotShow(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := ironic.Name("host")
	apply(workspace(t, providerBlock(ironic)+availableNodeBlock(name)))

	w := workspace(t, providerBlock(ironic, "allow_wipe = false")+nodeBlock(name, fakeHardware,
		"available = true", "adopt = true", "clean = true", `bios_settings = jsonencode([{ name = "Turbo", value = "On" }])`))
	mentions(t, applyFails(t, w), name, "the plan showed no cleaning", "Remove adopt = true")
	receivedVerbs(t, ironic, name, "manage", "provide")
}

func TestBlankHostThatIsAdoptedIsAnnouncedAndHasAWayOut(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name, image := ironic.Name("host"), ownImage(emptyCache(t), "os.qcow2")
	w := workspace(t, providerBlock(ironic)+nodeBlock(name, fakeHardware, "adopt = true")+deploymentBlock(image))

	mentions(t, w.Run("plan"), name+" will be adopted", "If the host is blank, remove adopt")
	mentions(t, applyFails(t, w), "remove adopt = true", "baremetal node undeploy "+name)

	ironic.Provision(name, "deleted")
	reportedApply(w, providerBlock(ironic)+nodeBlock(name, fakeHardware)+deploymentBlock(image))
	receivedVerbs(t, ironic, name, "manage", "adopt", "active")
}

func TestRefusedRebuildIsStillOwedAfterARescue(t *testing.T) {
	t.Parallel()
	const rebuilds = `on_change = "rebuild"`
	h := newRunningHost(t, testbed.New(t), rebuilds)
	h.image = ownImage(h.images, "next.qcow2")
	h.w.Write("main.tf", h.config(rebuilds))
	h.ironic.Inject(testbed.Fault{Method: http.MethodPut, PathSuffix: "/states/provision", Status: http.StatusBadRequest, Message: "No such image.", Times: 1})
	mentions(t, applyFails(t, h.w), "No such image")
	holds(t, h.ironic.Node(h.name), fields{"instance_info.image_source": h.images.URL + "/os.qcow2"})

	h.ironic.Call(http.MethodPut, "/v1/nodes/"+h.name+"/states/provision", testbed.Object{"target": "rescue", "rescue_password": "rescue-secret"})
	equal(t, "error of the rescue", h.ironic.AwaitTarget(h.name), nil)
	h.ironic.Provision(h.name, "unrescue")

	apply(h.w)
	h.receivedSince("rebuild")
}

func TestAutodetectedDeployInterfaceIsNoDrift(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, "needs the deploy interface autodetect, from Ironic 35", fakeironic.Options{})
	config := func(description string) string {
		return providerBlock(ironic) + deploymentBlock(ownImage(emptyCache(t), "os.qcow2")) + nodeBlock("host", `deploy_interface = "autodetect"`,
			`bmc = { address = "redfish://bmc.invalid/redfish/v1/Systems/1", username = "admin", password = "bmc-secret" }`, text("description", description),
			`driver_info = { deploy_kernel = "file:///kernel", deploy_ramdisk = "file:///ramdisk" }`, `ports = [{ address = "52:54:00:00:00:01" }]`)
	}
	w := workspace(t, config("old"))
	apply(w)
	plansNothing(t, w)

	reportedApply(w, config("new"))
	holds(t, ironic.Node("host"), fields{"deploy_interface": "direct", "driver_internal_info.original_deploy_interface": "autodetect"})
}
