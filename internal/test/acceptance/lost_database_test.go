package acceptance_test

import (
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/test/realironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestDatabaseRestoredFromBeforeTheDeployHasLostItsHosts(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ refreshed, prepared bool }{
		// Until a refresh, the state of a node does not show that it has been deployed.
		"state as the deploy left it":           {},
		"state after a refresh":                 {refreshed: true},
		"a backup of a deploy about to be sent": {prepared: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var ironic *testbed.Ironic
			if realironic.Wanted() {
				ironic = testbed.NewReal(t, "") // The shared one holds the nodes of other tests too.
			} else {
				ironic = testbed.New(t)
			}
			images := filledCache(t)
			config := mastersConfig(ironic, images)
			w := workspace(t, config)
			w.Run("apply", "-auto-approve", "-target=ironic_node.master")
			restore := ironic.Backup()
			apply(w)
			if c.refreshed {
				w.Run("apply", "-auto-approve", "-refresh-only")
			}
			first := masterNames(ironic)[0]
			mark := ironic.Node(first).Object("instance_info", marker.Key)
			restore()
			if c.prepared {
				mark["phase"] = marker.Deploying
				delete(mark, "finished_at")
				ironic.Set(first, "/instance_info/"+marker.Key, mark)
			}
			before, writes := wipesAndReboots(ironic), len(ironic.Writes())
			holds(t, ironic.Node(first), fields{"provision_state": "available"})

			mentions(t, refusedPlan(t, w, config), "Ironic does not know host", "restored from a backup", `on_lost_host = "adopt"`)
			mentions(t, fails(t, w, "destroy", "-auto-approve"), "on_lost_host")
			equal(t, "writes after the refusals", ironic.Writes()[writes:], nil)

			report := reportedApply(w, withProvider(config, `on_lost_host = "adopt"`))
			equal(t, "wipes", report.wipes, nil)
			for _, name := range masterNames(ironic) {
				mentions(t, report.warnings, name+" will be adopted again")
				holds(t, ironic.Node(name), fields{"provision_state": "active", "instance_info.image_source": images.URL + imagePath})
			}
			equal(t, "wipes and reboots", wipesAndReboots(ironic), before)
			w.Write("main.tf", config)
			plansNothing(t, w)
		})
	}
}

func TestLostDatabaseIsRefusedUnderATargetOfTheNodesAlone(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	w := workspace(t, mastersConfig(ironic, filledCache(t)))
	apply(w)
	writes := len(ironic.Writes())
	ironic.LoseDatabase()

	mentions(t, fails(t, w, "apply", "-auto-approve", "-target=ironic_node.master"), "Ironic does not know host", "on_lost_host")
	equal(t, "writes", ironic.Writes()[writes:], nil)
}
