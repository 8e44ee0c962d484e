package acceptance_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestOnChangeRebuildsOrIgnores(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t), `user_data = "one"`)

	h.image = ownImage(h.images, "next.qcow2")
	report := reportedApply(h.w, h.config(`user_data = "two"`, `on_change = "rebuild"`))
	report.shows(t, deploymentPlans("update"), wipeWarning(h.name, "rebuilt"))
	mentions(t, report.warnings, "instance_info.image_source changes", "user_data changes")
	requests := h.ironic.VerbRequests(h.name)
	mentions(t, requests[len(requests)-1].Body, `"two"`)
	plansNothing(t, h.w)

	h.image = ownImage(h.images, "never.qcow2")
	report = reportedApply(h.w, h.config(`user_data = "three"`, `on_change = "ignore"`))
	report.shows(t, deploymentPlans("update"))
	mentions(t, report.warnings, h.name+" is not reimaged")
	plansNothing(t, h.w)

	holds(t, h.ironic.Node(h.name), fields{"provision_state": "active", "instance_info.image_source": h.images.URL + "/next.qcow2"})
	h.receivedSince("rebuild")
}

func TestDeploymentOnDestroy(t *testing.T) {
	t.Parallel()
	const forget = `on_destroy = "forget"`
	h := newRunningHost(t, testbed.New(t), forget)

	reportedPlan(h.w, h.config(forget, `user_data = "new"`)).shows(t, deploymentPlans("update"), wipeWarning(h.name, "rebuilt"))
	for _, undeploys := range []string{reimagesInPlace, replacesOnChange} {
		mentions(t, refusedPlan(t, h.w, h.config(forget, undeploys, `user_data = "new"`)), h.name, "leave on_change unset")
	}
	mentions(t, refusedPlan(t, h.w, h.config(`on_destroy = "undeploy"`, replacesOnChange, `user_data = "new"`)), h.name, "Cannot change on_destroy within a replacement")
	h.w.Write("main.tf", h.config(forget))
	out, _ := h.w.Try("plan", "-replace=ironic_deployment.host")
	mentions(t, out, "Error: Cannot replace a deployment that is never undeployed")
	reportedApply(h.w, h.node).shows(t, deploymentPlans("delete"))
	h.receivedSince()

	// The same settings take the forgotten host back as it is.
	reportedApply(h.w, h.config(`on_destroy = "undeploy"`))
	h.receivedSince()
	mentions(t, refusedPlan(t, h.w, h.config(forget, replacesOnChange, `user_data = "new"`)), "Cannot change on_destroy within a replacement")
	reportedApply(h.w, h.node).shows(t, deploymentPlans("delete"), wipeWarning(h.name, "undeployed"))
	h.receivedSince("deleted")
}

func TestNodeOnDestroyNeverUndeploysARunningHost(t *testing.T) {
	t.Parallel()
	for _, onDestroy := range []string{"delete", "forget", "unregister"} {
		t.Run(onDestroy, func(t *testing.T) {
			t.Parallel()
			ironic := testbed.New(t)
			name := ironic.Name("host")
			w := workspace(t, providerBlock(ironic)+nodeBlock(name, fakeHardware, "available = true", text("on_destroy", onDestroy)))
			apply(w)
			ironic.Provision(name, "active")

			w.Write("main.tf", providerBlock(ironic))
			if onDestroy == "delete" {
				mentions(t, applyFails(t, w), name, "on_destroy")
			} else {
				reportedApply(w, providerBlock(ironic)).shows(t, nodePlans("delete"))
			}
			if onDestroy == "unregister" {
				nodesAreGone(t, ironic, name)
			} else {
				holds(t, ironic.Node(name), fields{"provision_state": "active", "maintenance": "false"})
			}
			receivedVerbs(t, ironic, name, "manage", "provide")
			equal(t, "power requests", ironic.RequestsTo(http.MethodPut, "/states/power"), nil)
		})
	}
}

func TestProtectedHostIsNeitherReimagedNorDestroyed(t *testing.T) {
	t.Parallel()
	const protected = "protected = true"
	h := newRunningHost(t, testbed.New(t), protected)
	h.w.RequireVersion("1.3.0", "checks of a destroy's plan")
	holds(t, h.ironic.Node(h.name), fields{"protected": "true"})

	for _, config := range []string{
		h.node,
		h.config(protected, `user_data = "new"`),
		h.config("protected = false", `user_data = "new"`),
		h.config("protected = false", `user_data = "new"`, reimagesInPlace),
		h.config("protected = false", `user_data = "new"`, replacesOnChange),
		h.config(protected, `user_data = "new"`, `on_change = "rebuild"`),
	} {
		mentions(t, refusedPlan(t, h.w, config), h.name+" is protected", "protected = false")
	}

	h.ironic.Set(h.name, "/protected", false)
	reportedApply(h.w, h.config(protected)).shows(t, deploymentPlans("update"))
	holds(t, h.ironic.Node(h.name), fields{"protected": "true"})
	h.receivedSince()
}

func TestAllowWipeFalseRefusesEveryPlanThatTouchesADisk(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t))
	h.w.RequireVersion("1.3.0", "checks of a destroy's plan")
	locked := providerBlock(h.ironic, "allow_wipe = false")
	h.node = locked + availableNodeBlock(h.name)
	other := func(arguments ...string) string {
		return h.config() + block(`resource "ironic_node" "other"`, append(arguments, text("name", h.name+"-other"), fakeHardware)...)
	}

	for says, config := range map[string]string{
		" will be reimaged":                                h.config(`user_data = "new"`, reimagesInPlace),
		" will be reimaged, because":                       h.config(`user_data = "new"`, replacesOnChange),
		" will be rebuilt":                                 h.config(`user_data = "new"`),
		" will be undeployed":                              h.node,
		"-other will be cleaned, because it is made":       other("available = true"),
		"-other will be cleaned, because cleaning applies": other("clean = true", `bios_settings = jsonencode([{ name = "Turbo", value = "On" }])`),
	} {
		mentions(t, refusedPlan(t, h.w, config), h.name+says, "allow_wipe = false")
	}

	h.w.Write("main.tf", h.config())
	out, err := h.w.Try("apply", "-auto-approve", "-replace=ironic_deployment.host")
	equal(t, "-replace failed", err != nil, true)
	mentions(t, out, "allow_wipe = false")

	reportedApply(h.w, h.config(`name = "web"`)).shows(t, deploymentPlans("update"))
	h.receivedSince()
}

func TestCauseThatIsUnknownUntilApplyIsAnnounced(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t), `user_data = "one"`)
	h.w.RequireVersion("1.4.0", "terraform_data resources")
	later := block(`resource "terraform_data" "later"`, `input = "one"`)
	unknown := `user_data = terraform_data.later.output`

	report := reportedPlan(h.w, later+h.config(unknown, reimagesInPlace)+block(`resource "ironic_node" "other"`,
		text("name", h.name+"-other"), fakeHardware, `available = terraform_data.later.output == "one"`))
	equal(t, "wipe warnings", report.wipes, []string{"Host " + h.name + " may be reimaged", "Host " + h.name + "-other may be cleaned"})
	mentions(t, report.warnings, "user_data is not known until apply", "available is not known until apply")

	// The value turns out to be the old one, so there is nothing to rebuild.
	report = reportedApply(h.w, later+h.config(unknown))
	equal(t, "wipe warnings", report.wipes, []string{"Host " + h.name + " may be rebuilt"})
	h.receivedSince()
	plansNothing(t, h.w)
}

func TestHostThatIsDeployedBetweenPlanAndApplyIsLeftAlone(t *testing.T) {
	t.Parallel()
	for planned, config := range map[string]func(name, image string) string{
		"cleaned": func(name, _ string) string {
			return nodeBlock(name, fakeHardware, "available = true", "clean = true", `bios_settings = jsonencode([{ name = "Turbo", value = "On" }])`)
		},
		"imaged": func(name, image string) string { return availableNodeBlock(name) + deploymentBlock(image) },
	} {
		t.Run(planned, func(t *testing.T) {
			t.Parallel()
			ironic := testbed.New(t)
			name := ironic.Name("host")
			w := workspace(t, providerBlock(ironic)+availableNodeBlock(name))
			apply(w)
			w.Write("main.tf", providerBlock(ironic)+config(name, ownImage(emptyCache(t), "os.qcow2")))
			mentions(t, w.Run("plan", "-out=saved"), wipeWarning(name, planned))
			ironic.Provision(name, "active")
			writes := len(ironic.Writes())

			out, err := w.Try("apply", "saved")
			equal(t, "apply failed", err != nil, true)
			mentions(t, out, name, "left as it is")
			equal(t, "writes since the plan", ironic.Writes()[writes:], nil)
		})
	}
}

func TestHostThatIsRedeployedAfterThePlanIsNotReimaged(t *testing.T) {
	t.Parallel()
	for _, onChange := range []string{"replace", "reimage", "rebuild"} {
		t.Run(onChange, func(t *testing.T) {
			t.Parallel()
			h := newRunningHost(t, testbed.New(t))
			h.w.Write("main.tf", h.config(`user_data = "new"`, text("on_change", onChange)))
			h.w.Run("plan", "-out=saved")
			h.ironic.Provision(h.name, "deleted", "active")

			out, err := h.w.Try("apply", "saved")
			equal(t, "apply failed", err != nil, true)
			mentions(t, out, h.name)
			h.receivedSince()
		})
	}
}

func TestMovingToAndFromWriteOnlyUserDataRebuildsOnlyForOtherData(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t), `user_data = "secret-one"`)
	h.w.RequireVersion("1.11.0", "write-only arguments")
	rebuilt := wipeWarning(h.name, "rebuilt")

	reportedPlan(h.w, h.config(`user_data_wo = "secret-two"`)).shows(t, deploymentPlans("update"), rebuilt)
	reportedApply(h.w, h.config(`user_data_wo = "secret-one"`)).shows(t, deploymentPlans("update"))
	omits(t, "the state", h.w.Read("terraform.tfstate"), "secret-one")
	plansNothing(t, h.w)

	reportedPlan(h.w, h.config()).shows(t, deploymentPlans("update"), rebuilt)
	reportedPlan(h.w, h.config(`user_data = "secret-two"`)).shows(t, deploymentPlans("update"), rebuilt)

	// With no new version, the host keeps the old data, and an unrelated update must not forget that.
	reportedApply(h.w, h.config(`user_data_wo = "secret-two"`, `name = "web"`)).shows(t, deploymentPlans("update"))
	reportedPlan(h.w, h.config(`user_data = "secret-two"`)).shows(t, deploymentPlans("update"), rebuilt)

	reportedApply(h.w, h.config(`user_data = "secret-one"`)).shows(t, deploymentPlans("update"))
	h.receivedSince()
}

func TestWipeWarningNamesAHostOnASlowIronicAndNeedsNoIronic(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := ironic.Name("host")
	id := ironic.Enrol(name)
	config := providerBlock(ironic) + block(`resource "ironic_deployment" "host"`, text("node_uuid", id), ownImage(emptyCache(t), "os.qcow2"))
	w := workspace(t, config)

	ironic.Inject(testbed.Fault{Method: http.MethodGet, PathSuffix: id, Times: 1, Before: func() { time.Sleep(1500 * time.Millisecond) }})
	equal(t, "warnings", reportedPlan(w, config).wipes, []string{wipeWarning(name, "imaged")})

	ironic.Inject(testbed.Fault{Status: http.StatusBadGateway, Foreign: true})
	equal(t, "warnings while Ironic is down", reportedPlan(w, config).wipes, []string{wipeWarning(id, "imaged")})
}
