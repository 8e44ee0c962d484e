package acceptance_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func biosStep(name, value, more string) string {
	return fmt.Sprintf(`[{ interface = "bios", step = "apply_configuration", args = { settings = [{ name = %q, value = %s }] }%s }]`, name, value, more)
}

func TestPlansHideABIOSPassword(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	config := func(password string) string {
		return providerBlock(ironic) + nodeBlock(ironic.Name("host"), fakeHardware, "clean = true", biosSetting("SetupPassword", password))
	}
	w := workspace(t, config("hunter2"))
	out := apply(w)
	plansNothing(t, w)
	w.Write("main.tf", config("hunter3"))
	out += w.Run("plan") + w.Run("plan", "-destroy")
	mentions(t, out, "~ bios_settings")
	omits(t, "the output", out, "hunter")
}

func TestStoredStepsRefuseABIOSPassword(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	for kind, priority := range map[string]string{"runbook": "", "deploy_template": ", priority = 10"} {
		w := workspace(t, providerBlock(ironic)+block(`resource "ironic_`+kind+`" "it"`, `name = "CUSTOM_A"`, "steps = "+biosStep("SetupPassword", `"hunter2"`, priority)))
		out := fails(t, w, "plan")
		mentions(t, out, `bios.apply_configuration of CUSTOM_A sets "SetupPassword"`, "bios_settings = jsonencode")
		omits(t, "the refusal", out, "hunter2")
	}
}

func TestABIOSPasswordThatIsKnownOnlyAtApplyIsNotStored(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := customTrait(ironic, "late")
	w := workspace(t, providerBlock(ironic)+block(`resource "terraform_data" "password"`)+
		block(`resource "ironic_deploy_template" "it"`, text("name", name), "steps = "+biosStep("SetupPassword", "terraform_data.password.id", ", priority = 10")))
	mentions(t, applyFails(t, w), "Secret in stored steps")
	status, _, _ := ironic.Try(http.MethodGet, "/v1/deploy_templates/"+name, nil)
	equal(t, "status of the template", status, http.StatusNotFound)
}

// The refusal rests on which arguments Ironic masks, so this runs against a real one too.
func TestABIOSPasswordThatIsStoredAlreadyCanBeRemovedUnseen(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := customTrait(ironic, "stored")
	route := "/v1/deploy_templates/" + name
	ironic.Call(http.MethodPost, "/v1/deploy_templates", testbed.Object{"name": name, "steps": []testbed.Object{{
		"interface": "bios", "step": "apply_configuration", "priority": 10,
		"args": testbed.Object{"password": "masked", "settings": []testbed.Object{{"name": "SetupPassword", "value": "hunter2"}}},
	}}})
	shown := func() string { return fmt.Sprint(ironic.Call(http.MethodGet, route, nil)) }
	mentions(t, shown(), "hunter2", "password:******")

	w := workspace(t, providerBlock(ironic)+block(`resource "ironic_deploy_template" "it"`, text("name", name), "steps = "+biosStep("Turbo", `"On"`, ", priority = 10")))
	w.Run("import", "ironic_deploy_template.it", name)
	omits(t, "the output or Ironic", apply(w)+shown(), "hunter2")
	plansNothing(t, w)
}

func TestPlansHideABIOSPasswordInTheStepsOfADeployOrAnAction(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	w, name := powerActionWorkspace(t, ironic), ironic.Name("host")
	ironic.Enrol(name)
	out := w.Run(operate(w, "clean", name, "steps = "+biosStep("SetupPassword", `"hunter2"`, ""))...)
	w.Write("action.tf", block(`resource "ironic_deployment" "host"`, text("node_uuid", name), ownImage(emptyCache(t), "os.qcow2"),
		"deploy_steps = jsonencode("+biosStep("SetupPassword", `"hunter2"`, ", priority = 10")+")"))
	out += w.Run("plan")
	mentions(t, out, "+ deploy_steps", `is now "manageable"`)
	omits(t, "the output", out, "hunter2")
}
