package planner

import (
	"cmp"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// Terraform shows the provider a replacement as an update and then a create. Of a tainted
// deployment it shows the refresh and the create, and of a removed block only the refresh.
func TestCreateFindsTheDeploymentThatItReplaces(t *testing.T) {
	const unidentified = "Host a was not undeployed"
	comesBack := func(handOn marker.HandOn) plan.Removal { return plan.Removal{Way: plan.ComesBack, HandOn: handOn} }
	w := newWorld(t)
	for name, c := range map[string]struct {
		noRefresh, updateFirst bool
		// node and image are those of the create, if they are not host a's.
		node, image string
		action      plan.DiskAction
		removal     plan.Removal
		refusal     string
	}{
		"taint":                    {action: plan.Reimage, removal: comesBack(marker.ReimageAlways)},
		"taint, by name":           {node: "a", action: plan.Reimage, removal: comesBack(marker.ReimageAlways)},
		"taint and a new image":    {image: "two", action: plan.Reimage, removal: comesBack(marker.ReimageIfChanged)},
		"taint and another node":   {node: "spare", action: plan.Deploy, refusal: unidentified},
		"taint without a refresh":  {noRefresh: true, action: plan.Deploy, refusal: unidentified},
		"-replace":                 {updateFirst: true, action: plan.Reimage, removal: comesBack(marker.ReimageAlways)},
		"-replace with no refresh": {updateFirst: true, noRefresh: true, action: plan.Reimage, removal: comesBack(marker.ReimageAlways)},
		"a new image":              {updateFirst: true, image: "two", action: plan.Reimage, removal: comesBack(marker.ReimageIfChanged)},
		"another node":             {updateFirst: true, node: "spare", action: plan.Deploy, removal: plan.Removal{Way: plan.Replaced}},
	} {
		w.dataDir = t.TempDir()
		p, have, want, memo := w.run(), w.deployed("a"), w.wanted("a"), DeploymentMemo{}
		want.Node, want.InstanceInfo, want.OnChange = cmp.Or(c.node, want.Node), w.image(cmp.Or(c.image, "one")), plan.ChangeReplace
		if !c.noRefresh {
			have = w.refreshed(p, have)
		}
		if c.updateFirst {
			memo = DeploymentMemo{Prior: have.Key(), Method: w.update(p, have, want).Method}
		}
		decision, memo := p.CreateDeployment(t.Context(), want, memo)
		if decision.Action != c.action || (decision.Notices.HasError() && c.refusal == "") {
			t.Errorf("%s: the create is %+v, want %q", name, decision, c.action)
		}
		_, removal, refused, err := w.run().Removal(t.Context(), have, memo)
		if err != nil || removal != c.removal || strings.Join(refusals(refused), "; ") != c.refusal {
			t.Errorf("%s: the destroy is %+v, with %v and %v", name, removal, refused, err)
		}
	}
}

func TestRemovedBlockBesideACreateIsNoReplacement(t *testing.T) {
	w := newWorld(t)
	p, removed := w.run(), w.deployed("a")
	removed.Protected = true
	w.refreshed(p, removed)

	decision, memo := p.CreateDeployment(t.Context(), w.wanted("spare"), DeploymentMemo{})
	if decision.Action != plan.Deploy || len(memo.Removes) > 0 || len(decision.Notices) != 1 || decision.Notices[0].Summary != "Host spare will be imaged" {
		t.Errorf("got %+v and %+v", decision, memo)
	}
}
