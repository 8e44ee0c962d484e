package acceptance_test

import (
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestOneMemberFoundsItsGroupOnce(t *testing.T) {
	t.Parallel()
	const userData = `user_data = "#cloud-config"`
	g := newGroup(t, testbed.New(t), 3, userData)
	founders := func() (count int) {
		for _, name := range g.names {
			requests := g.ironic.VerbRequests(name)
			drive := testbed.ParseObject(requests[len(requests)-1].Body).Object("configdrive")
			equal(t, "host name", drive.Text("meta_data", "hostname"), name)
			if drive.Text("meta_data", "rollout_founder") == "true" {
				count++
			}
		}
		return count
	}
	equal(t, "founders at first", founders(), 1)
	plansNothing(t, g.w)

	g.configure("two", userData, g.rollout(3))
	g.w.Run("apply", "-auto-approve")
	g.received("rebuild", "rebuild", "rebuild")
	equal(t, "founders after a rebuild", founders(), 0)

	g.w.Run("destroy", "-auto-approve")
	g.w.Run("apply", "-auto-approve")
	equal(t, "founders of the new group", founders(), 1)

	g.configure("two", userData, `metadata = { rollout_founder = "true" }`)
	mentions(t, applyFails(t, g.w), "writes rollout_founder itself")
}
