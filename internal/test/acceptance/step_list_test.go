package acceptance_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func customTrait(ironic *testbed.Ironic, base string) string {
	return "CUSTOM_" + strings.ToUpper(strings.ReplaceAll(ironic.Name(base), "-", "_"))
}

func TestRunbookAndDeployTemplateThroughTheirLife(t *testing.T) {
	t.Parallel()
	for kind, c := range map[string]struct {
		since    int
		priority string
	}{"runbook": {92, ""}, "deploy_template": {55, ", priority = 10"}} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			ironic := testbed.New(t)
			ironic.Require(c.since, kind+"s")
			name, address := customTrait(ironic, "list"), "ironic_"+kind+".it"
			route := "/v1/" + kind + "s/" + name
			config := func(label, password string) string {
				return providerBlock(ironic) + block(fmt.Sprintf(`resource "ironic_%s" %q`, kind, label), text("name", strings.ToLower(name)), fmt.Sprintf(
					`steps = [{ interface = "management", step = "log", args = { password = %q, times = 2 }%s }, { interface = "bios", step = "factory_reset"%[2]s }]`, password, c.priority))
			}
			w := workspace(t, config("it", "one"))
			apply(w)
			plansNothing(t, w)
			id := ironic.Call(http.MethodGet, route, nil).Text("uuid")

			reportedApply(w, config("it", "two")).shows(t, map[string]string{address: "update"})
			mentions(t, ironic.RequestsTo(http.MethodPatch, id)[0].Body, `"password":"two"`)

			theirs := testbed.Object{"interface": "bios", "step": "other", "args": testbed.Object{}, map[bool]string{true: "order", false: "priority"}[kind == "runbook"]: 1}
			ironic.Call(http.MethodPatch, route, []testbed.Object{{"op": "add", "path": "/steps", "value": []testbed.Object{theirs}}})
			mentions(t, apply(w), "~ steps", "1 changed")
			equal(t, "steps", len(ironic.Call(http.MethodGet, route, nil).Objects("steps")), 2)

			w.Run("state", "rm", address)
			w.Run("import", address, strings.ToLower(name))
			apply(w)
			reportedApply(w, config("renamed", "two"))
			plansNothing(t, w)
			equal(t, "steps after a rename", len(ironic.Call(http.MethodGet, route, nil).Objects("steps")), 2)

			w.Run("destroy", "-auto-approve")
			status, _, _ := ironic.Try(http.MethodGet, route, nil)
			equal(t, "status after the destroy", status, http.StatusNotFound)
		})
	}
}

func TestEachFeatureNamesTheVersionThatItNeeds(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := ironic.Name("host")
	ironic.Enrol(name)
	for version, config := range map[string]string{
		"1.92": block(`resource "ironic_runbook" "it"`, `name = "CUSTOM_A"`, logStep),
		"1.86": block(`data "ironic_firmware" "it"`, text("node_uuid", name)),
		"1.78": block(`data "ironic_node_history" "it"`, text("node_uuid", name)),
		"1.82": nodeBlock(name+"-shard", fakeHardware, `shard = "a"`),
	} {
		mentions(t, applyFails(t, workspace(t, providerBlock(ironic, `microversion = "1.70"`)+config)), "needs API version "+version)
	}
}
