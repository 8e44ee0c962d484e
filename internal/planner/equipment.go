package planner

import (
	"context"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// equipment returns as much as Ironic can tell now. Apply asks again, and reports any failure. id is empty for a new node.
func (p *Planner) equipment(ctx context.Context, id string, lacking plan.Hardware) plan.Equipment {
	if lacking.IsEmpty() || !p.Reaches(ctx) {
		return plan.Equipment{}
	}
	var node *ironic.Node
	if id != "" {
		node, _ = p.lookUp(ctx, id)
	}
	equipment, _ := provision.EquipmentOf(ctx, p.Client.ForRefresh(), node, lacking)
	return equipment
}

// checkNewHardware is for a create. old is the node that it replaces, if any.
func (p *Planner) checkNewHardware(ctx context.Context, old *plan.Enrolled, want plan.NodeSettings) plan.Notices {
	var before plan.NodeSettings
	if old != nil {
		before = old.NodeSettings
	}
	wanted := want.Lifecycle.Wanted()
	return p.equipment(ctx, "", wanted).CheckHardware(before, want, wanted)
}

// checkHardware is for an update.
func (p *Planner) checkHardware(ctx context.Context, have plan.Enrolled, want plan.NodeSettings, progress plan.Progress) plan.Notices {
	id, lacking := have.UUID, want.Lifecycle.Wanted().Lacking(progress)
	if have.Machine.BMC.Differs(want.Machine.BMC) {
		id = "" // What Ironic has read may be of another machine.
	}
	return p.equipment(ctx, id, lacking).CheckHardware(have.NodeSettings, want, lacking)
}
