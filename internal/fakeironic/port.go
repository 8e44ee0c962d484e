package fakeironic

import (
	"reflect"
	"slices"
	"strings"
)

type port struct {
	record
	Address             text   `json:"address" write:"create,patch"`
	Name                text   `json:"name" since:"88" write:"create,patch"`
	NodeUUID            text   `json:"node_uuid" write:"create,patch"`
	PortGroupUUID       text   `json:"portgroup_uuid" since:"24" write:"create,patch"`
	LocalLinkConnection object `json:"local_link_connection" since:"19" write:"create,patch"`
	PXEEnabled          bool   `json:"pxe_enabled" since:"19" write:"create,patch"`
	PhysicalNetwork     text   `json:"physical_network" since:"34" write:"create,patch"`
	IsSmartNIC          bool   `json:"is_smartnic" since:"53" write:"create,patch"`
	InternalInfo        object `json:"internal_info" since:"18"`
}

var portSchema = newSchema[port]("port", "uuid", "address")

func (s *Server) newPort() *port {
	return &port{record: s.newRecord(), PXEEnabled: true, LocalLinkConnection: object{}, InternalInfo: object{}}
}

func (s *Server) findPort(r *request) (*port, error) {
	id := text(r.PathValue("port"))
	if p := find(s.ports, func(p *port) bool { return p.UUID == id }); p != nil {
		return p, nil
	}
	return nil, firstError(checkUUID("port_uuid", id), notFound("Port", string(id)))
}

func addressFilter[T any](address func(*T) text) filter[T] {
	return filter[T]{build: func(value string) (func(*T) bool, error) {
		wanted, err := normalizeMAC(text(value))
		return func(record *T) bool { return address(record) == wanted }, err
	}}
}

func (s *Server) listPorts(r *request) (any, error) {
	onNode := onNodeFilter(s, func(p *port) text { return p.NodeUUID })
	return listing[port]{schema: portSchema, records: s.ports, view: portSchema.view, filters: map[string]filter[port]{
		"node": onNode, "node_uuid": onNode,
		"address": addressFilter(func(p *port) text { return p.Address }),
		"portgroup": {since: 24, build: func(ident string) (func(*port) bool, error) {
			group, err := s.findPortGroup(ident)
			return func(p *port) bool { return p.PortGroupUUID == group.UUID }, err
		}},
	}}.page(r, s.options.PageLimit)
}

func (s *Server) getPort(r *request) (any, error) {
	p, err := s.findPort(r)
	if err != nil {
		return nil, err
	}
	return portSchema.show(r, p)
}

func (s *Server) createPort(r *request) (any, error) {
	p := s.newPort()
	if err := portSchema.fill(r, p, "address", "node_uuid"); err != nil {
		return nil, err
	}
	if err := s.checkPort(p, nil); err != nil {
		return nil, err
	}
	s.ports = append(s.ports, p)
	return portSchema.show(r, p)
}

func (s *Server) patchPort(r *request) (any, error) {
	p, err := s.findPort(r)
	if err != nil {
		return nil, err
	}
	changed, err := portSchema.applyPatch(r, p)
	if err != nil {
		return nil, err
	}
	if err := s.checkPort(changed, p); err != nil {
		return nil, err
	}
	*p = *changed
	p.UpdatedAt = s.stampAfter(p.UpdatedAt)
	return portSchema.show(r, p)
}

func (s *Server) deletePort(r *request) (any, error) {
	p, err := s.findPort(r)
	if err != nil {
		return nil, err
	}
	if _, err := s.acquireParent(p.NodeUUID); err != nil {
		return nil, err
	}
	s.ports = slices.DeleteFunc(s.ports, func(other *port) bool { return other == p })
	return nil, nil
}

// acquireParent finds and acquires the node that a port or a group belongs to.
func (s *Server) acquireParent(id text) (*node, error) {
	n, err := s.findNode(string(id))
	if err := firstError(checkUUID("node_uuid", id), err); err != nil {
		return nil, asBadRequest(err)
	}
	return n, s.acquire(n)
}

// checkPort normalises and validates p, which is new or else replaces stored.
func (s *Server) checkPort(p, stored *port) error {
	address, err := normalizeMAC(p.Address)
	if err := firstError(err, checkUUID("uuid", p.UUID), normalizeLocalLink(p)); err != nil {
		return err
	}
	p.Address = address
	n, err := s.acquireParent(p.NodeUUID)
	if err != nil {
		return err
	}
	if err := firstError(checkPortChange(n, stored, p), s.checkMembership(p)); err != nil {
		return err
	}
	for _, other := range s.ports {
		switch {
		case other == stored:
		case other.Address == p.Address:
			return conflict("A port with MAC address %s already exists.", p.Address)
		case other.UUID == p.UUID:
			return conflict("A port with UUID %s already exists.", p.UUID)
		}
	}
	return nil
}

func normalizeLocalLink(p *port) error {
	link := p.LocalLinkConnection
	for key := range link {
		if !slices.Contains([]string{"switch_id", "port_id", "switch_info", "hostname", "network_type"}, key) {
			return badRequest("Schema error for local_link_connection: Additional properties are not allowed ('%s' was unexpected)", key)
		}
	}
	complete := hasValue(link, "port_id") && (hasValue(link, "switch_id") || hasValue(link, "hostname"))
	switch {
	case p.IsSmartNIC && (!hasValue(link, "port_id") || !hasValue(link, "hostname")):
		return badRequest("Smart NIC port must have port_id and hostname in local_link_connection")
	case len(link) > 0 && !complete && link["network_type"] != "unmanaged":
		return badRequest("Schema error for local_link_connection: it needs port_id, and switch_id or hostname")
	}
	if id := stringAt(link, "switch_id"); id != strings.ToLower(id) {
		link["switch_id"] = strings.ToLower(id)
	}
	return nil
}

func (s *Server) checkMembership(p *port) error {
	if p.PortGroupUUID == "" {
		return nil
	}
	group, err := s.findPortGroup(string(p.PortGroupUUID))
	switch {
	case err != nil:
		return asBadRequest(err)
	case group.NodeUUID != p.NodeUUID:
		return badRequest("Port can not be added to a portgroup belonging to a different node.")
	case p.PXEEnabled && !group.StandalonePortsSupported:
		return conflict("Port group %s doesn't support standalone ports. This port cannot be created as a member of that port group "+
			"because either 'extra/vif_port_id' was specified or 'pxe_enabled' was set to True.", group.UUID)
	}
	return nil
}

func checkPortChange(n *node, stored, changed *port) error {
	if stored == nil || n.Maintenance {
		return nil
	}
	if stored.Address != changed.Address && (n.ProvisionState == active || n.InstanceUUID != "") {
		return conflict("Cannot update hardware address for port %s as node %s is active or has instance UUID assigned", stored.UUID, n.UUID)
	}
	rewired := stored.PXEEnabled != changed.PXEEnabled || stored.PortGroupUUID != changed.PortGroupUUID ||
		stored.PhysicalNetwork != changed.PhysicalNetwork || !reflect.DeepEqual(stored.LocalLinkConnection, changed.LocalLinkConnection)
	if rewired && !n.ProvisionState.in(enroll, inspecting, inspectWait, manageable) {
		return conflict("Port %s can not have any connectivity attributes (portgroup_id, pxe_enabled, local_link_connection, physical_network) "+
			"updated unless node %s is in a enroll, inspecting, inspect wait, manageable state or in maintenance mode. The current state is %s.",
			stored.UUID, n.UUID, n.ProvisionState)
	}
	return nil
}
