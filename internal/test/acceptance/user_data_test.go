package acceptance_test

import (
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestPackedUserDataArrivesAsTextWithTheNodesName(t *testing.T) {
	t.Parallel()
	const packed = `user_data = base64gzip("#cloud-config\nruncmd: [a]\n")`
	h := newRunningHost(t, testbed.New(t), packed)
	holds(t, configDrive(t, h.ironic, h.name), fields{"user_data": "#cloud-config\nruncmd: [a]\n", "meta_data.hostname": h.name})
	plansNothing(t, h.w)

	for _, same := range []string{`user_data = "#cloud-config\nruncmd: [a]"`, `user_data = base64encode("#cloud-config\nruncmd: [a]")`} {
		equal(t, "wipes for the same data", len(reportedPlan(h.w, h.config(same)).wipes), 0)
	}
	mentions(t, reportedPlan(h.w, h.config(`user_data = "---\n#cloud-config\n"`)).warnings, "will not read all of its user_data")
	failure := refusedPlan(t, h.w, h.config(`user_data = base64gzip("#cloud-config\npassword: *hunter2\n")`))
	mentions(t, failure, "Invalid user_data", "does not parse")
	omits(t, "the error", failure, "hunter2")

	h.name = h.ironic.Name("renamed")
	h.node = providerBlock(h.ironic) + availableNodeBlock(h.name)
	equal(t, "wipes for a rename", len(reportedApply(h.w, h.config(packed)).wipes), 0)
	equal(t, "wipes after a rename", len(reportedApply(h.w, h.config(packed)).wipes), 0)
}
