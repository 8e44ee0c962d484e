package fakeironic

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
)

var (
	conductorGroupName = regexp.MustCompile(`^[a-z0-9_.-]{0,255}$`)
	reservedNodeNames  = []text{"detail", "validate", "maintenance", "management", "states", "vendor_passthru"}
)

func (s *Server) createNode(r *request) (any, error) {
	n := &node{
		record: s.newRecord(), ProvisionState: enroll, Conductor: conductorHost, Traits: []string{},
		DriverInfo: object{}, DriverInternalInfo: object{}, Properties: object{}, InstanceInfo: object{}, NetworkData: object{},
		CleanStep: object{}, DeployStep: object{}, ServiceStep: object{}, RAIDConfig: object{}, TargetRAIDConfig: object{},
		biosSettings: map[string]string{},
	}
	if r.version < 11 {
		n.ProvisionState = available
	}
	if err := nodeSchema.fill(r, n, "driver"); err != nil {
		return nil, err
	}
	if s.options.Bootstrap {
		n.Conductor = "localhost"
		if n.InspectInterface == "" && n.Driver != fakeHardware {
			n.InspectInterface = "agent"
		}
	}
	if err := firstError(s.checkOwnerOnCreate(n), s.checkNode(n, nil)); err != nil {
		return nil, err
	}
	s.nodes = append(s.nodes, n)
	return viewNode(r, n, nodeSchema.names), nil
}

// checkNode normalises and validates n, which is new or else replaces stored.
func (s *Server) checkNode(n, stored *node) error {
	n.ConductorGroup = strings.ToLower(n.ConductorGroup)
	switch {
	case slices.Contains(reservedNodeNames, n.Name):
		return badRequest("The word %q is reserved and can not be used as a node name.", n.Name)
	case !conductorGroupName.MatchString(n.ConductorGroup):
		return badRequest("Expected a valid conductor group name but received %s.", n.ConductorGroup)
	case len(n.ResourceClass) > 80, len(n.Description) > 4096:
		return badRequest("Schema error for node: resource_class or description is too long")
	case n.InstanceUUID != "" && !isUUID(n.InstanceUUID):
		return checkUUID("instance_uuid", n.InstanceUUID)
	}
	if err := firstError(checkUUID("uuid", n.UUID), checkName("node", n.Name),
		s.checkConductor(n, http.StatusBadRequest), settleInterfaces(n)); err != nil {
		return err
	}
	for _, other := range s.nodes {
		switch {
		case other == stored:
		case n.Name != "" && other.Name == n.Name:
			return conflict("A node with name %s already exists.", n.Name)
		case other.UUID == n.UUID:
			return conflict("A node with UUID %s already exists.", n.UUID)
		case n.InstanceUUID != "" && other.InstanceUUID == n.InstanceUUID:
			return conflict("Instance %s is already associated with a node, it cannot be associated with this other node %s", n.InstanceUUID, n.UUID)
		}
	}
	return nil
}

func (s *Server) patchNode(r *request, n *node) (any, error) {
	patch, err := nodeSchema.readPatch(r)
	if err != nil {
		return nil, err
	}
	if err := firstError(s.checkCleaningRemoval(patch), checkPatchable(r, n, patch)); err != nil {
		return nil, err
	}
	changed, err := nodeSchema.patched(n, patch)
	if err != nil {
		return nil, err
	}
	if err := resetInterfaces(r, changed, patch); err != nil {
		return nil, err
	}
	if err := firstError(checkNodeChange(n, changed), s.checkNode(changed, n), n.checkUnlocked()); err != nil {
		return nil, err
	}
	released := n.InstanceUUID != "" && changed.InstanceUUID == ""
	*n = *changed
	n.UpdatedAt = s.stampAfter(n.UpdatedAt)
	if released {
		s.dropAllocationOf(n)
	}
	if !n.Protected {
		n.ProtectedReason = ""
	}
	if !n.Retired {
		n.RetiredReason = ""
	}
	if !n.Maintenance {
		s.endMaintenance(n)
	}
	return viewNode(r, n, nodeSchema.names), nil
}

func checkPatchable(r *request, n *node, patch []patchOperation) error {
	switch {
	case n.Maintenance && len(patch) == 1 && patch[0].Op == "remove" && patch[0].Path == "/instance_uuid":
	case n.ProvisionState == inspecting && r.version >= 39:
		return conflict("Cannot update node %q while it is in state %q.", n.UUID, inspecting)
	case n.TargetProvisionState != "" && states[n.ProvisionState].kind != failed &&
		!n.ProvisionState.in(verifying, inspecting, inspectWait, teardownError, serviceHold):
		return conflict("Node %s can not be updated while a state transition is in progress.", r.PathValue("node"))
	}
	return nil
}

// resetInterfaces serves ?reset_interfaces: those that the patch leaves out return to their defaults.
func resetInterfaces(r *request, n *node, patch []patchOperation) error {
	patches := func(path string) bool {
		return slices.ContainsFunc(patch, func(op patchOperation) bool { return op.Path == path })
	}
	switch {
	case !queryFlag(r, "reset_interfaces"):
		return nil
	case r.version < 45:
		return errTooNew
	case !patches("/driver"):
		return badRequest("The reset_interfaces parameter can only be used when changing the node's driver.")
	}
	for _, kind := range interfaceKinds {
		if !patches("/" + kind + "_interface") {
			n.setInterface(kind, "")
		}
	}
	return nil
}

func checkNodeChange(n, changed *node) error {
	const idleStates = "enroll, inspecting, inspect wait, manageable, available"
	idle := n.ProvisionState.in(enroll, inspecting, inspectWait, manageable, available)
	for _, kind := range interfaceKinds {
		if n.interfaceOf(kind) != changed.interfaceOf(kind) && !idle && !changed.Maintenance {
			return conflict("Node %s can not have %s_interface updated unless it is in one of allowed (%s) states or in maintenance mode.", n.UUID, kind, idleStates)
		}
	}
	switch {
	case changed.Protected && !n.Protected && !n.ProvisionState.in(active, rescue):
		return conflict(`Node %s can only be made protected in provision states "active" or "rescue", the current state is %q`, n.UUID, n.ProvisionState)
	case changed.ProtectedReason != "" && changed.ProtectedReason != n.ProtectedReason && !changed.Protected:
		return badRequest("The protected_reason field can only be set when protected is True")
	case changed.Retired && !n.Retired && n.ProvisionState == available:
		return conflict("Node %s can not have the 'retired' field set in provision state available. Move the node to 'manageable' first.", n.UUID)
	case n.InstanceUUID != "" && changed.InstanceUUID != "" && n.InstanceUUID != changed.InstanceUUID:
		return n.associatedError()
	case n.ResourceClass != "" && n.ResourceClass != changed.ResourceClass && !idle:
		return conflict("Node %s can not have resource_class updated unless it is in one of allowed (%s) states.", n.UUID, idleStates)
	case n.AllocationUUID != "" && changed.InstanceUUID == "" && !idle && !n.Maintenance:
		return conflict("Node %s with an allocation can not have instance_uuid removed unless it is in one of allowed (%s) states or in maintenance mode.", n.UUID, idleStates)
	}
	return nil
}

func (s *Server) deleteNode(_ *request, n *node) (any, error) {
	if err := firstError(s.checkConductor(n, http.StatusBadRequest), n.checkUnlocked()); err != nil {
		return nil, err
	}
	switch {
	case n.InstanceUUID != "" && !n.Maintenance:
		return nil, n.associatedError()
	case n.Protected:
		return nil, n.checkUnprotected()
	case !n.ProvisionState.in(enroll, manageable, available, adoptFailed) && !n.Maintenance:
		return nil, conflict(`Can not delete node %q while it is in provision state %q. Valid provision states to perform deletion are: `+
			`"('manageable', 'enroll', 'adopt failed', 'available')", or set the node into maintenance mode`, n.UUID, n.ProvisionState)
	}
	n.interrupt()
	s.dropAllocationOf(n)
	s.ports = slices.DeleteFunc(s.ports, func(p *port) bool { return p.NodeUUID == n.UUID })
	s.portGroups = slices.DeleteFunc(s.portGroups, func(g *portGroup) bool { return g.NodeUUID == n.UUID })
	s.nodes = slices.DeleteFunc(s.nodes, func(other *node) bool { return other == n })
	return nil, nil
}
