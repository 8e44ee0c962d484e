package plan

import (
	"cmp"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
)

// KnownNode is a node that Ironic has.
type KnownNode struct {
	UUID, Label string
	Machine     hardware.Machine
	Deployed    bool
	// Simulated is as in NodeSettings.
	Simulated bool
}

// CheckNewMachine refuses a node whose new BMC or MACs are those of another
// node. Removing a host from the middle of a counted list does that. Nodes that run nothing may exchange MACs.
func CheckNewMachine(have Enrolled, want NodeSettings, fleet []KnownNode) (notices Notices) {
	added := want.Machine.Without(have.Machine)
	for _, other := range fleet {
		sharesBMC := !want.Simulated && !other.Simulated && added.BMC.Is(other.Machine.BMC)
		if shared := added.Shared(other.Machine); shared != "" && other.UUID != have.UUID && (sharesBMC || other.Deployed || have.State.Deployed()) {
			notices.Fail("", "Node "+have.Label+" would point at another machine",
				"Node %s stands for the machine with %s. This plan gives it %s, which belongs to node %s (%s).\n\n"+
					"If a host was removed from a list under count, the later ones have moved up: switch to for_each, with a moved block for each host that stays. "+
					"If a part did move between the machines, or their addresses were mixed up, take it off node %s in an apply of its own.",
				have.Label, have.Machine, shared, other.Label, other.Machine, other.Label)
			break
		}
	}
	return notices
}

// CheckNewNode refuses a second node for a machine that Ironic knows. The cleaning or deploy of one would wipe the other's system.
// own is the UUID of the node that the create replaces or resumes, if any.
func CheckNewNode(want NodeSettings, own string, other KnownNode) (notices Notices) {
	switch shared := reachable(want.Machine, want.Simulated).Shared(reachable(other.Machine, other.Simulated)); {
	case shared == "" || other.UUID == own:
	case other.Label == want.Name: // A node of the same name is resumed, or fails the create with its own advice.
	case other.Deployed:
		notices.Fail("", "Node "+want.Label+" is a machine that already runs",
			"Its %s is that of node %s, which is deployed. Enrolling the machine twice would wipe it.\n\n"+
				"If the resource or its key was renamed, add a moved block. Otherwise correct the address, or import node %[2]s.", shared, other.Label)
	default:
		notices.Fail("", "Node "+want.Label+" is a machine that Ironic already has",
			"Its %s is that of node %s (%s). With two nodes for one machine, the cleaning or deploy of one would wipe the other's system.\n\n"+
				"If this node's address is wrong, correct it. If that node's is, correct it first, in an apply of its own. "+
				"If both are right, import node %[2]s, or delete it from Ironic.", shared, other.Label, other.UUID)
	}
	return notices
}

// reachable leaves out the BMC of a simulated node, which leads to no machine.
func reachable(machine hardware.Machine, simulated bool) hardware.Machine {
	if simulated {
		machine.BMC = hardware.BMCLocation{}
	}
	return machine
}

// Machines holds the machine that each node of one plan will stand for.
type Machines struct{ nodes []plannedMachine }

type plannedMachine struct {
	uuid, label string
	// added is the part of machine that the plan gives the node.
	machine, added hardware.Machine
}

// Add refuses a node that shares its BMC or a MAC with one that was added earlier. have is zero for a new node. Two nodes
// that have shared a machine before this plan are let through, so that they can still be destroyed.
func (m *Machines) Add(have Enrolled, want NodeSettings) (notices Notices) {
	if have.Taken {
		return nil
	}
	machine := reachable(want.Machine, want.Simulated)
	node := plannedMachine{uuid: have.UUID, label: want.Label, machine: machine, added: machine.Without(have.Machine)}
	for _, other := range m.nodes {
		if shared := cmp.Or(node.added.Shared(other.machine), other.added.Shared(machine)); shared != "" && (node.uuid == "" || node.uuid != other.uuid) {
			notices.Fail("", "Nodes "+min(node.label, other.label)+" and "+max(node.label, other.label)+" are one machine",
				"Both have the %s. The cleaning or deploy of one would wipe the other's system.\n\n"+
					"Correct the address of one, or remove it. Machines behind one BMC each need their own Redfish system, "+
					"as in redfish://192.0.2.10/redfish/v1/Systems/2, or their own IPMI port.", shared)
			break
		}
	}
	m.nodes = append(m.nodes, node)
	return notices
}

// SameMachine returns what a node in state and a new one have in common, or "".
func SameMachine(have Enrolled, want NodeSettings) string {
	if shared := reachable(want.Machine, want.Simulated).Shared(have.Machine); shared != "" || want.Name == "" || want.Name != have.Name {
		return shared
	}
	return "the name " + want.Name
}

// RefuseRename is the error for a plan that destroys and creates the same machine.
func RefuseRename(resource, host, shared string) (notices Notices) {
	notices.Fail("", "Resource renamed without a moved block",
		"This plan destroys one %s and creates another for the same host, %s: both have %s. That would wipe it.\n\n"+
			"If the resource or its key was renamed, add a moved block, and one for each other resource that was renamed with it:\n\n"+
			"  moved {\n    from = %[1]s.OLD\n    to   = %[1]s.NEW\n  }\n\n"+
			"If the host is meant to be wiped, destroy the old resource in one apply and create the new one in the next.",
		resource, host, shared)
	if resource == "ironic_deployment" {
		notices[0].Detail += "\n\nIf the plan shows a deposed object, it is from a replacement under create_before_destroy that was cut short. " +
			"Run \"terraform state rm\" on this resource, and apply again. That takes the host back as it runs."
	}
	return notices
}

// RefuseNodeInUse is the error for a plan that destroys a node before a deployment has left it, or while one stays on it.
func RefuseNodeInUse(host string) (notices Notices) {
	notices.Fail("", "Node "+host+" is destroyed while a deployment is on it",
		"This plan destroys the node, but not the deployment that runs on it, so the node could not be deleted. "+
			"If the deployments are counted and get their nodes from allocations, the one that this plan destroys is on another host.\n\n"+
			"Remove the deployment that is on %s together with its node, with for_each and moved blocks if need be. If the deployment moves to another node, apply that first.", host)
	return notices
}

// RefuseSecondDeployment is the error for a new deployment on a host that another one keeps.
func RefuseSecondDeployment(host string) (notices Notices) {
	notices.Fail("node_uuid", "Two deployments for host "+host, "Another ironic_deployment in this configuration also targets node %s. Remove one of them.", host)
	return notices
}
