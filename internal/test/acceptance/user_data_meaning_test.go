package acceptance_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestReformattedUserDataTouchesNoHost(t *testing.T) {
	t.Parallel()
	const ignition, cloudConfig = `{"storage": {}, "ignition": {"version": "3.2.0"}}`, "#cloud-config\nbootcmd:\n- |\n  true"
	for name, c := range map[string]struct{ deployed, same, other string }{
		"Ignition":     {ignition, ignition + "\n", `{"ignition": {"version": "3.3.0"}}`},
		"cloud-config": {cloudConfig, "#cloud-config\n# Why.\nbootcmd: ['true']\n", cloudConfig + "\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			userData := func(data string) string { return fmt.Sprintf("user_data = %q", data) }
			h := newRunningHost(t, testbed.New(t), userData(c.deployed))
			var sent string
			for _, request := range h.ironic.RequestsTo(http.MethodPut, "/states/provision") {
				sent += request.Body
			}
			equal(t, "sent as written", strings.Contains(sent, fmt.Sprintf(`"user_data":%q`, c.deployed)), true)

			equal(t, "wipes for other data", len(reportedPlan(h.w, h.config(userData(c.other))).wipes), 1)

			action := block(`output "disk_action"`, "value = ironic_deployment.host.disk_action")
			h.w.Write("main.tf", h.config(userData(c.same))+action)
			mentions(t, h.w.Run("plan"), `disk_action = "none"`)
			reportedApply(h.w, h.config(userData(c.same))).shows(t, deploymentPlans("update"))
			h.receivedSince()
			plansNothing(t, h.w)
		})
	}
}
